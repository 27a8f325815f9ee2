/* Messages that are longer than a datagram: their progress, their limits, and giving them up. */
#include "support/pattern.h"
#include "support/post.h"
#include "support/swarm.h"

/* A sender can give a message up at each multiple of this. */
enum { CHUNK = 4096 };

static void start(uint64_t max_message_bytes) {
    const Setup setup = post_setup(max_message_bytes);
    post_start(&setup);
}

static void check_letter(Way way, int index, uint32_t kind, uint32_t message_type, size_t length) {
    CHECK(index < post.counts[way]);
    const nr_event *event = &post.letters[way][index].event;
    CHECK_EQ(event->kind, kind);
    CHECK_EQ(event->message_type, message_type);
    CHECK_EQ(event->length, length);
}

static void check_idle(Way way, uint32_t channel) {
    nr_transfer transfer;
    post_run(1);
    CHECK_STATUS(post_transfer(way, channel, NR_DIRECTION_OUTGOING, &transfer), NR_EMPTY);
    CHECK_STATUS(post_transfer(way, channel, NR_DIRECTION_INCOMING, &transfer), NR_EMPTY);
    CHECK_EQ(post_waiting(way), 0);
}

static void lengths_at_each_edge_arrive_in_order(void) {
    const size_t lengths[] = {LONGEST_SMALL + 1, LONGEST_SMALL, MATCH_MTU, MATCH_MTU + 1, CHUNK - 1, 0, CHUNK, CHUNK + 1, 2 * CHUNK, 64 * CHUNK, 1};
    EACH_WAY(way) {
        start(64 * CHUNK);
        for (uint32_t i = 0; i < COUNT(lengths); i++) OK(post_send(way, 2, i, lengths[i]));
        post_await(way, NR_EVENT_MESSAGE, COUNT(lengths), 20);
        for (uint32_t i = 0; i < COUNT(lengths); i++) check_letter(way, (int)i, NR_EVENT_MESSAGE, i, lengths[i]);
        check_idle(way, 2);
    }
}

/* Past 16 MiB, a channel's offsets have gone all the way round. */
static void a_huge_message_arrives(void) {
    const size_t length = brief() ? MIB : 17 * MIB;
    EACH_WAY(way) {
        Setup setup = post_setup(64 * MIB);
        setup.server.bytes_per_second = setup.client.bytes_per_second = 1e6;
        post_start(&setup);
        OK(post_send(way, 1, 5, length));
        CHECK_EQ(post_await(way, NR_EVENT_MESSAGE, 1, 120)->event.length, length);
        check_idle(way, 1);
    }
}

static void a_host_passes_a_huge_message_in_moments(void) {
    const size_t length = brief() ? MIB : 16 * MIB;
    EACH_WAY(way) {
        const Setup setup = post_setup(length);
        post_open(&setup);
        post.is_hosted = 1;
        post_await(DOWN, NR_EVENT_CONNECTED, 1, 1);
        OK(post_send(way, 1, 5, length));
        CHECK_EQ(post_await(way, NR_EVENT_MESSAGE, 1, 30)->event.length, length);
    }
}

static void progress_only_rises_on_a_rough_link_and_the_sender_never_overstates_it(void) {
    enum { LENGTH = 300000 };
    EACH_WAY(way) {
        Setup setup = post_setup(LENGTH);
        uint64_t done[2] = {0}, rises[2] = {0};
        setup.link.loss = 0.15, setup.link.reorder = setup.link.duplicate = 0.1, setup.link.jitter_s = 0.02;
        post_start(&setup);
        OK(post_send(way, 3, 9, LENGTH));
        for (int frame = 0; post.counts[way] == 0; frame++, post_frame()) {
            CHECK_AT_MOST(frame, 60 * 60);
            for (uint32_t direction = 0; direction < 2; direction++) {
                nr_transfer transfer;
                CHECK_STATUS(post_transfer(way, 0, direction, &transfer), NR_EMPTY);
                if (!MORE(post_transfer(way, 3, direction, &transfer))) continue;
                CHECK(transfer.message_type == 9 && transfer.length == LENGTH);
                CHECK(done[direction] <= transfer.delivered_bytes && transfer.delivered_bytes <= LENGTH);
                rises[direction] += transfer.delivered_bytes > done[direction], done[direction] = transfer.delivered_bytes;
            }
            CHECK(done[NR_DIRECTION_OUTGOING] <= done[NR_DIRECTION_INCOMING]);
        }
        CHECK(rises[0] >= 5 && rises[1] >= 5);
        check_letter(way, 0, NR_EVENT_MESSAGE, 9, LENGTH);
        check_idle(way, 3);
    }
}

static void other_channels_and_entities_go_on_beside_it_and_its_own_channel_waits(void) {
    EACH_WAY(way) {
        start(MIB);
        swarm_spawn(20);
        post_run(1);
        OK(post_send(way, 0, 100, MIB));
        OK(post_send(way, 0, 101, 10));
        for (int i = 0; i < 5; i++) {
            OK(post_send(way, 1, (uint32_t)i, 50));
            CHECK_EQ(post_await(way, NR_EVENT_MESSAGE, i + 1, 0.5)->event.channel, 1);
            CHECK_AT_MOST(swarm_stalest_s(), 0.3);
        }
        post_await(way, NR_EVENT_MESSAGE, 7, 60);
        check_letter(way, 5, NR_EVENT_MESSAGE, 100, MIB);
        check_letter(way, 6, NR_EVENT_MESSAGE, 101, 10);
    }
}

static void every_channel_carries_one_at_once_both_ways(void) {
    start(MIB);
    EACH_WAY(way) {
        for (uint32_t channel = 0; channel < NR_CHANNEL_COUNT; channel++) OK(post_send(way, channel, channel, 100000));
    }
    post_run(1);
    EACH_WAY(way) {
        for (uint32_t channel = 0; channel < NR_CHANNEL_COUNT; channel++) {
            nr_transfer transfer;
            OK(post_transfer(way, channel, NR_DIRECTION_INCOMING, &transfer));
            CHECK(transfer.message_type == channel && transfer.delivered_bytes > 0);
        }
    }
    EACH_WAY(way) post_await(way, NR_EVENT_MESSAGE, NR_CHANNEL_COUNT, 30);
}

static void a_path_that_drops_large_datagrams_still_carries_it(void) {
    EACH_WAY(way) {
        Setup setup = post_setup(MIB);
        setup.link.max_datagram_bytes = 600;
        post_start(&setup);
        OK(post_send(way, 0, 1, 100000));
        post_await(way, NR_EVENT_MESSAGE, 1, 30);
        CHECK_AT_MOST(way == UP ? client_stats().path_mtu : connection_stats(0).path_mtu, 600);
    }
}

static void it_goes_on_after_an_outage_either_way(void) {
    EACH_WAY(way) EACH_WAY(cut) {
        start(MIB);
        OK(post_send(way, 0, 1, 400000));
        post_run(0.5);
        game_set_loss(post_link(cut), 1);
        post_run(10);
        game_set_loss(post_link(cut), 0);
        post_await(way, NR_EVENT_MESSAGE, 1, 40);
        check_idle(way, 0);
    }
}

/* Without early copies of the resends, one in five would. */
static void its_end_seldom_waits_for_two_resends(void) {
    Setup setup = post_setup(MIB);
    int slow = 0;
    setup.link.delay_s = 0.25, setup.link.loss = 0.2;
    post_start(&setup);
    post_run(5);
    for (int i = 0; i < 100; i++) {
        const double sent_at = game_now();
        post_forget();
        OK(post_send(DOWN, 3, 7, 4000));
        slow += post_await(DOWN, NR_EVENT_MESSAGE, 1, 10)->at - sent_at > 1.3;
        post_run(2);
    }
    CHECK_AT_MOST(slow, 10);
}

static void cancelling_stops_the_bytes_and_frees_the_channel(void) {
    EACH_WAY(way) {
        for (int frames = 0; frames <= 60; frames += 20) {
            Setup setup = post_setup(MIB);
            nr_transfer transfer;
            setup.link.loss = 0.1;
            post_start(&setup);
            OK(post_send(way, 1, 7, MIB));
            OK(post_send(way, 1, 8, 5000));
            post_run(frames / 60.0);
            const uint64_t before = post_bytes_sent(way);
            OK(post_cancel(way, 1, 7));
            CHECK_STATUS(post_cancel(way, 1, 7), NR_LATE);
            OK(post_transfer(way, 1, NR_DIRECTION_OUTGOING, &transfer));
            CHECK(transfer.message_type == 8 && transfer.delivered_bytes == 0);
            post_await(way, NR_EVENT_MESSAGE, 1, 5);
            check_letter(way, 0, NR_EVENT_MESSAGE_CANCELLED, 7, 0);
            CHECK_EQ(post.letters[way][0].event.channel, 1);
            check_letter(way, 1, NR_EVENT_MESSAGE, 8, 5000);
            check_idle(way, 1);
            CHECK_AT_MOST(post_bytes_sent(way) - before, MIB / 10);
        }
    }
}

static void cancelling_takes_only_large_messages_of_its_type_and_channel(void) {
    EACH_WAY(way) {
        start(MIB);
        OK(post_send(way, 0, 1, 20000));
        OK(post_send(way, 0, 2, 20000));
        OK(post_send(way, 0, 2, 10));
        OK(post_send(way, 0, 2, 30000));
        OK(post_send(way, 0, 3, 20000));
        CHECK_STATUS(post_cancel(way, 1, 2), NR_LATE);
        CHECK_STATUS(post_cancel(way, 0, 4), NR_LATE);
        OK(post_cancel(way, 0, 2));
        post_await(way, NR_EVENT_MESSAGE, 3, 5);
        check_idle(way, 0);
        CHECK_EQ(post.counts[way], 3);
        check_letter(way, 0, NR_EVENT_MESSAGE, 1, 20000);
        check_letter(way, 1, NR_EVENT_MESSAGE, 2, 10);
        check_letter(way, 2, NR_EVENT_MESSAGE, 3, 20000);
    }
}

static void the_status_of_a_cancel_says_whether_the_message_arrives(void) {
    EACH_WAY(way) {
        int late = 0, frames = 0;
        start(MIB);
        for (; late < 3; frames++) {
            post_forget();
            OK(post_send(way, 0, 1, 5 * CHUNK));
            post_run(frames / 60.0);
            const int32_t status = post_cancel(way, 0, 1);
            CHECK(status == NR_OK || status == NR_LATE);
            late += status == NR_LATE;
            check_idle(way, 0);
            CHECK_EQ(post.counts[way], 1);
            CHECK_EQ(post.letters[way][0].event.kind, status == NR_OK ? NR_EVENT_MESSAGE_CANCELLED : NR_EVENT_MESSAGE);
        }
        CHECK(frames > late);
    }
}

static void the_receivers_limit_is_the_one_that_holds(void) {
    const uint64_t limits[] = {0, 10, LONGEST_SMALL + 1, 50000};
    EACH_WAY(way) {
        for (size_t i = 0; i < COUNT(limits); i++) {
            Setup setup = post_setup(MIB);
            const size_t longest = limits[i] < LONGEST_SMALL ? LONGEST_SMALL : (size_t)limits[i];
            *(way == UP ? &setup.server.max_message_bytes : &setup.client.max_message_bytes) = limits[i];
            post_start(&setup);
            CHECK_EQ(way == UP ? client_stats().peer_max_message_bytes : connection_stats(0).peer_max_message_bytes, longest);
            CHECK_ERROR(post_send(way, 0, 1, longest + 1), NR_ERROR_LIMIT, "max_message_bytes");
            CHECK_EQ(post_waiting(way), 0);
            OK(post_send(way, 0, 2, longest));
            post_await(way, NR_EVENT_MESSAGE, 1, 5);
            check_letter(way, 0, NR_EVENT_MESSAGE, 2, longest);
        }
    }
}

static void it_must_be_reliable_and_for_one_client(void) {
    static const uint8_t bytes[LONGEST_SMALL + 1];
    start(MIB);
    CHECK_ERROR(nr_server_send_message(SERVER, NR_ALL_CLIENTS, 1, NR_DELIVERY_RELIABLE, bytes, sizeof bytes), NR_ERROR_LIMIT, "several clients");
    EACH_WAY(way) CHECK_ERROR(post_send_as(way, 0, 1, NR_DELIVERY_UNRELIABLE, sizeof bytes), NR_ERROR_LIMIT, "unreliable");
    post_run(1);
    CHECK(post.counts[DOWN] == 0 && post.counts[UP] == 0);
}

static void it_waits_for_a_buffer_with_room(void) {
    enum { LENGTH = 5000 };
    EACH_WAY(way) {
        uint8_t buffer[LENGTH + 1] = {0};
        nr_event event;
        start(MIB);
        post.is_deaf[way] = 1;
        OK(post_send(way, 2, 6, LENGTH));
        OK(post_send(way, 2, 7, 3));
        for (int tries = 0; tries < 2; tries++) {
            post_run(1);
            CHECK_ERROR(post_next_event(way, &event, buffer, LENGTH - 1), NR_ERROR_BUFFER_TOO_SMALL, "5000");
            CHECK(event.kind == NR_EVENT_MESSAGE && event.channel == 2 && event.message_type == 6 && event.length == LENGTH);
        }
        OK(post_next_event(way, &event, buffer, LENGTH));
        CHECK(event.length == LENGTH && pattern_matches(6, buffer, LENGTH) && buffer[LENGTH] == 0);
        OK(post_next_event(way, &event, buffer, MATCH_MTU));
        CHECK_EQ(event.message_type, 7);
        CHECK_STATUS(post_next_event(way, &event, buffer, MATCH_MTU), NR_EMPTY);
    }
}

static void half_of_one_does_not_hold_up_a_goodbye(void) {
    EACH_WAY(way) {
        start(MIB);
        OK(post_send(way, 0, 1, MIB));
        post_run(1);
        OK(way == UP ? nr_client_disconnect(CLIENT) : nr_server_disconnect(SERVER, 0));
        post_await(way, NR_EVENT_DISCONNECTED, 1, 0.5);
        CHECK_EQ(post.counts[way], 1);
    }
}

static void a_client_whose_connection_has_ended_has_no_transfer(void) {
    nr_transfer transfer;
    start(MIB);
    EACH_WAY(way) OK(post_send(way, 0, 1, MIB));
    post_run(1);
    OK(nr_client_disconnect(CLIENT));
    CHECK_STATUS(post_transfer(UP, 0, NR_DIRECTION_OUTGOING, &transfer), NR_ERROR_DISCONNECTED);
    CHECK_STATUS(post_transfer(DOWN, 0, NR_DIRECTION_INCOMING, &transfer), NR_ERROR_DISCONNECTED);
    CHECK_STATUS(post_cancel(UP, 0, 1), NR_ERROR_DISCONNECTED);
}

static void inputs_stay_on_time_beside_an_upload_that_fills_the_link(void) {
    const Setup setup = post_setup(MIB);
    nr_link_config uplink = setup.link;
    uplink.bytes_per_second = 16000, uplink.bottleneck_queue_bytes = 128000;
    post_start(&setup);
    OK(nr_link_configure(post_link(UP), &uplink));
    OK(post_send(UP, 1, 5, MIB));
    post_run(8);
    const uint64_t missing = connection_stats(0).missing_inputs, sent = post_bytes_sent(UP);
    post_run(10);
    CHECK_AT_MOST(connection_stats(0).missing_inputs - missing, 0.01 * 10 * 60);
    CHECK_AT_MOST(0.6 * 10 * uplink.bytes_per_second, post_bytes_sent(UP) - sent);
}

int main(void) {
    RUN(lengths_at_each_edge_arrive_in_order);
    RUN(a_huge_message_arrives);
    RUN(a_host_passes_a_huge_message_in_moments);
    RUN(progress_only_rises_on_a_rough_link_and_the_sender_never_overstates_it);
    RUN(other_channels_and_entities_go_on_beside_it_and_its_own_channel_waits);
    RUN(every_channel_carries_one_at_once_both_ways);
    RUN(a_path_that_drops_large_datagrams_still_carries_it);
    RUN(it_goes_on_after_an_outage_either_way);
    RUN(its_end_seldom_waits_for_two_resends);
    RUN(cancelling_stops_the_bytes_and_frees_the_channel);
    RUN(cancelling_takes_only_large_messages_of_its_type_and_channel);
    RUN(the_status_of_a_cancel_says_whether_the_message_arrives);
    RUN(the_receivers_limit_is_the_one_that_holds);
    RUN(it_must_be_reliable_and_for_one_client);
    RUN(it_waits_for_a_buffer_with_room);
    RUN(half_of_one_does_not_hold_up_a_goodbye);
    RUN(a_client_whose_connection_has_ended_has_no_transfer);
    RUN(inputs_stay_on_time_beside_an_upload_that_fills_the_link);
    game_stop();
    return finish("world_large_messages");
}
