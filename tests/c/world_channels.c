/* Each channel keeps its own order and backlog, and a client may send on any before it is connected. */
#include "support/post.h"

/* A message's type is its number within its channel. */
static void check_in_order(Way way, const uint32_t sent[NR_CHANNEL_COUNT]) {
    uint32_t heard[NR_CHANNEL_COUNT] = {0};
    for (int i = 0; i < post.counts[way]; i++) {
        const nr_event *event = &post.letters[way][i].event;
        if (event->kind == NR_EVENT_MESSAGE) CHECK_EQ(event->message_type, heard[event->channel]++);
    }
    for (uint32_t channel = 0; channel < NR_CHANNEL_COUNT; channel++) CHECK_EQ(heard[channel], sent[channel]);
}

static void each_channel_keeps_its_order_on_a_rough_link(void) {
    uint64_t seed = 1;
    EACH_WAY(way) {
        Setup setup = post_setup(MIB);
        uint32_t sent[NR_CHANNEL_COUNT] = {0};
        setup.link.loss = setup.link.reorder = setup.link.duplicate = 0.2, setup.link.jitter_s = 0.03;
        post_start(&setup);
        for (int i = 0; i < 600; i++) {
            const uint32_t channel = random_bits(&seed) % NR_CHANNEL_COUNT, longest = i % 40 ? 300 : 9000;
            OK(post_send(way, channel, sent[channel]++, random_bits(&seed) % longest));
            post_frame();
        }
        post_await(way, NR_EVENT_MESSAGE, 600, 30);
        post_run(3);
        check_in_order(way, sent);
        CHECK_EQ(post_waiting(way), 0);
    }
}

/* The first message is too long to be repeated before it is known to be lost. */
static void a_loss_holds_up_only_its_own_channel(void) {
    EACH_WAY(way) {
        const Setup setup = game_setup();
        post_start(&setup);
        game_set_loss(post_link(way), 1);
        OK(post_send(way, 1, 0, 400));
        for (const uint64_t before = post_bytes_sent(way); post_bytes_sent(way) < before + 400;) post_frame();
        game_set_loss(post_link(way), 0);
        OK(post_send(way, 1, 1, 10));
        OK(post_send(way, 2, 0, 10));
        post_await(way, NR_EVENT_MESSAGE, 3, 2);
        CHECK_EQ(post.letters[way][0].event.channel, 2);
        CHECK(post.letters[way][0].at < post.letters[way][1].at);
        check_in_order(way, (const uint32_t[]){0, 2, 1, 0});
    }
}

static void a_full_backlog_refuses_only_its_own_channel(void) {
    EACH_WAY(way) {
        Setup setup = game_setup();
        setup.server.max_messages = setup.client.max_messages = 3;
        post_start(&setup);
        for (uint32_t channel = 0; channel < NR_CHANNEL_COUNT; channel++) {
            for (uint32_t number = 0; number < 3; number++) OK(post_send(way, channel, number, 20));
            CHECK_ERROR(post_send(way, channel, 3, 20), NR_ERROR_LIMIT, "backlog");
        }
        post_run(2);
        check_in_order(way, (const uint32_t[]){3, 3, 3, 3});
    }
}

static void a_game_that_takes_no_events_for_a_while_loses_no_reliable_message(void) {
    EACH_WAY(way) {
        Setup setup = game_setup();
        uint32_t sent[NR_CHANNEL_COUNT] = {0};
        setup.server.max_messages = setup.client.max_messages = 4;
        post_start(&setup);
        post.is_deaf[way] = 1;
        for (int frame = 0; frame < 180; frame++, post_frame()) sent[3] += post_send(way, 3, sent[3], 100) == NR_OK;
        CHECK_EQ(sent[3], 8);
        post.is_deaf[way] = 0;
        post_run(2);
        check_in_order(way, sent);
        CHECK_EQ(post_waiting(way), 0);
    }
}

static void an_unreliable_message_of_any_small_length_names_its_channel(void) {
    EACH_WAY(way) {
        const Setup setup = game_setup();
        post_start(&setup);
        for (uint32_t channel = 0; channel < NR_CHANNEL_COUNT; channel++) {
            const size_t length = LONGEST_SMALL * channel / (NR_CHANNEL_COUNT - 1);
            OK(post_send_as(way, channel, UINT32_MAX - channel, NR_DELIVERY_UNRELIABLE, length));
            const nr_event *event = &post_await(way, NR_EVENT_MESSAGE, (int)channel + 1, 1)->event;
            CHECK(event->channel == channel && event->message_type == UINT32_MAX - channel && event->length == length);
        }
    }
}

static void a_message_to_everyone_goes_on_its_channel(void) {
    const Setup setup = game_setup();
    game_start(&setup, 2);
    OK(nr_server_send_on_channel(SERVER, NR_ALL_CLIENTS, 3, 7, NR_DELIVERY_RELIABLE, NULL, 0));
    CHECK(connection_stats(0).waiting_messages == 1 && connection_stats(1).waiting_messages == 1);
    game_run(1);
    CHECK_EQ(count_heard(game.client_heard, game.client_heard_count, NR_EVENT_MESSAGE), 1);
    CHECK_EQ(game.client_heard[game.client_heard_count - 1].event.channel, 3);
}

/* Inputs go whatever the budget, and these take more than all of it. */
static void a_client_whose_inputs_use_up_its_budget_still_gets_small_messages_out(void) {
    Setup setup = game_setup();
    uint64_t seed = 1;
    setup.client.bytes_per_second = 500;
    post_start(&setup);
    for (int second = 0; second < 30; second++) {
        const uint64_t before = post_bytes_sent(UP);
        if (second % 5 == 0) OK(post_send(UP, 0, (uint32_t)second / 5, 100));
        for (int frame = 0; frame < 60; frame++, post_frame()) game.order.push = (float)random_unit(&seed);
        CHECK(post_bytes_sent(UP) > before + 500);
    }
    check_in_order(UP, (const uint32_t[]){6, 0, 0, 0});
}

/* Sends on each channel in turn in every frame, until a second after the client has connected. */
static void check_sending_while_connecting(void (*on_frame)(int frame)) {
    uint32_t sent[NR_CHANNEL_COUNT] = {0};
    for (int frame = 0, frames_left = 60; frames_left > 0; frame++) {
        CHECK_AT_MOST(frame, 900);
        OK(post_send(UP, frame % NR_CHANNEL_COUNT, sent[frame % NR_CHANNEL_COUNT]++, (size_t)frame % 50));
        if (on_frame) on_frame(frame);
        post_frame();
        frames_left -= client_stats().state == NR_CLIENT_CONNECTED;
    }
    EACH_WAY(way) game_set_loss(post_link(way), 0);
    post_run(5);
    CHECK_EQ(post.letters[UP][0].event.kind, NR_EVENT_CONNECTED);
    CHECK_EQ(post_count(UP, NR_EVENT_CONNECTED), 1);
    check_in_order(UP, sent);
}

static void what_is_sent_while_connecting_arrives_once_and_in_order(void) {
    Setup setup = game_setup();
    for (setup.link.seed = 0; setup.link.seed < (brief() ? 4 : 60); setup.link.seed++) {
        post_open(&setup);
        check_sending_while_connecting(NULL);
        setup.link.loss = setup.link.duplicate = setup.link.reorder = 0.4, setup.link.reorder_delay_s = 0.3;
    }
}

static Way cut_way;
static int cut_frames;

/* By frame 5 the first welcome is on its way, and the client has yet to use it. */
static void cut_after_the_welcome(int frame) {
    game_set_loss(post_link(cut_way), frame >= 5 && frame < 5 + cut_frames);
}

/* The client says hello again, whether or not the server has had its messages. */
static void silence_after_the_welcome_repeats_no_message(void) {
    const Setup setup = game_setup();
    for (cut_way = DOWN; cut_way <= UP; cut_way++) {
        for (cut_frames = 20; cut_frames < 400; cut_frames *= 2) {
            post_open(&setup);
            check_sending_while_connecting(cut_after_the_welcome);
        }
    }
}

static void lose_nearly_all_after_the_welcome(int frame) { game_set_loss(post_link(UP), frame >= 5 ? 0.9 : 0); }

/* Now and then a second hello is the first to get through, and the packet after it still has the first session. */
static void a_second_hello_that_crosses_the_first_packet_repeats_no_message(void) {
    Setup setup = game_setup();
    for (setup.link.seed = 0; setup.link.seed < (brief() ? 4 : 400); setup.link.seed++) {
        post_open(&setup);
        check_sending_while_connecting(lose_nearly_all_after_the_welcome);
    }
}

static void restart_the_server_after_the_welcome(int frame) {
    if (frame != 6) return;
    CHECK_EQ(post.counts[UP], 0);
    OK(nr_server_destroy(SERVER));
    OK(nr_server_create(game.match.manifest, NULL, &SERVER));
}

static void a_second_welcome_is_given_every_message(void) {
    const Setup setup = game_setup();
    post_open(&setup);
    check_sending_while_connecting(restart_the_server_after_the_welcome);
}

/* The channels share one backlog until then, since the server may turn out to have only one. */
static void a_client_that_is_connecting_takes_only_small_messages_within_its_backlog(void) {
    Setup setup = post_setup(MIB);
    setup.client.max_messages = NR_CHANNEL_COUNT;
    post_open(&setup);
    CHECK_ERROR(post_send(UP, 0, 0, LONGEST_SMALL + 1), NR_ERROR_LIMIT, "until the client is connected");
    for (uint32_t channel = 0; channel < NR_CHANNEL_COUNT; channel++) OK(post_send(UP, channel, 0, LONGEST_SMALL));
    CHECK_ERROR(post_send(UP, 0, 1, 0), NR_ERROR_LIMIT, "backlog");
    post_run(2);
    check_in_order(UP, (const uint32_t[]){1, 1, 1, 1});
}

static void a_host_may_send_before_its_first_exchange(void) {
    const Setup setup = game_setup();
    post_open(&setup);
    post.is_hosted = 1;
    check_sending_while_connecting(NULL);
}

static void a_flood_of_messages_waits_and_holds_up_no_other_client(void) {
    Setup setup = game_setup();
    setup.server.max_message_rate = 20;
    game_start(&setup, 2);
    for (uint32_t i = 0; i < 200; i++) OK(nr_client_send_message(CLIENT, i, NR_DELIVERY_RELIABLE, NULL, 0));
    game.server_heard_count = 0;
    game_run(2);
    CHECK_NEAR(game.server_heard_count, 20 + 2 * 20, 4);

    OK(nr_client_send_message(game.match.seats[1].client, 999, NR_DELIVERY_RELIABLE, NULL, 0));
    game_run(8);
    CHECK_EQ(game.server_heard_count, 201);
    for (int i = 0, next = 0; i < 201; i++) {
        const nr_event *event = &game.server_heard[i].event;
        CHECK(event->client == 1 ? i < 65 : event->message_type == (uint32_t)next++);
    }
}

int main(void) {
    RUN(a_flood_of_messages_waits_and_holds_up_no_other_client);
    RUN(each_channel_keeps_its_order_on_a_rough_link);
    RUN(a_loss_holds_up_only_its_own_channel);
    RUN(a_full_backlog_refuses_only_its_own_channel);
    RUN(a_game_that_takes_no_events_for_a_while_loses_no_reliable_message);
    RUN(an_unreliable_message_of_any_small_length_names_its_channel);
    RUN(a_message_to_everyone_goes_on_its_channel);
    RUN(a_client_whose_inputs_use_up_its_budget_still_gets_small_messages_out);
    RUN(what_is_sent_while_connecting_arrives_once_and_in_order);
    RUN(silence_after_the_welcome_repeats_no_message);
    RUN(a_second_hello_that_crosses_the_first_packet_repeats_no_message);
    RUN(a_second_welcome_is_given_every_message);
    RUN(a_client_that_is_connecting_takes_only_small_messages_within_its_backlog);
    RUN(a_host_may_send_before_its_first_exchange);
    game_stop();
    return finish("world_channels");
}
