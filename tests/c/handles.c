/* Handles of every kind: null, stale, of another kind or made up, each gets a status and a message. */
#include "support/check.h"

#define INVALID(call, words) CHECK_ERROR(call, NR_ERROR_INVALID_HANDLE, words)

typedef struct {
    float position;
} Dot;

static const nr_field dot_field = {NR_FIELD(Dot, position, NR_KIND_F32)};
static nr_schema schema;
static nr_manifest manifest;

/* Gives each kind the same three functions, over a bare id. `creation` and `use` name the handle `it`. */
#define KIND(kind, creation, use)                                                      \
    static uint64_t create_##kind(void) {                                              \
        nr_##kind it;                                                                  \
        OK(creation);                                                                  \
        return it.id;                                                                  \
    }                                                                                  \
    static int32_t use_##kind(uint64_t id) {                                           \
        nr_##kind it = {id};                                                           \
        return use;                                                                    \
    }                                                                                  \
    static int32_t destroy_##kind(uint64_t id) { return nr_##kind##_destroy((nr_##kind){id}); }
#define STATS(kind) nr_##kind##_get_stats(it, &(nr_##kind##_stats){0}, sizeof(nr_##kind##_stats))
#define ENTRY(kind, name) {name, create_##kind, use_##kind, destroy_##kind}

KIND(packet, nr_packet_create(8, &it), nr_packet_clear(it))
KIND(schema, nr_schema_create("Dot", sizeof(Dot), &dot_field, 1, &it), nr_schema_get_hash(it, &(uint64_t){0}))
KIND(clock, nr_clock_create(NULL, &it), STATS(clock))
KIND(link, nr_link_create(NULL, &it), STATS(link))
KIND(entity, nr_entity_create(schema, sizeof(Dot), 0, NULL, &it), STATS(entity))
KIND(predictor, nr_predictor_create(schema, schema, sizeof(Dot), NULL, &it), STATS(predictor))
KIND(interpolator, nr_interpolator_create(schema, NULL, &it), STATS(interpolator))
KIND(input_sender, nr_input_sender_create(schema, NULL, &it), STATS(input_sender))
KIND(input_queue, nr_input_queue_create(schema, NULL, &it), STATS(input_queue))
KIND(history, nr_history_create(schema, NULL, &it), STATS(history))
KIND(manifest, nr_manifest_create(schema, NULL, &it), nr_manifest_add_type(it, schema, NULL, NULL, 0, NULL))
KIND(server, nr_server_create(manifest, NULL, &it), STATS(server))
KIND(client, nr_client_create(manifest, NULL, &it), STATS(client))

static const struct {
    const char *name;
    uint64_t (*create)(void);
    int32_t (*use)(uint64_t id), (*destroy)(uint64_t id);
} kinds[] = {
    ENTRY(packet, "packet"),
    ENTRY(schema, "schema"),
    ENTRY(clock, "clock"),
    ENTRY(link, "link"),
    ENTRY(entity, "entity"),
    ENTRY(predictor, "predictor"),
    ENTRY(interpolator, "interpolator"),
    ENTRY(input_sender, "input sender"),
    ENTRY(input_queue, "input queue"),
    ENTRY(history, "history"),
    ENTRY(manifest, "manifest"),
    ENTRY(server, "server"),
    ENTRY(client, "client"),
};

static void the_parts_of_other_objects_are_made(void) {
    schema.id = create_schema();
    manifest.id = create_manifest();
    OK(use_manifest(manifest.id));
}

static void null_is_refused_by_all_but_destroy(void) {
    for (size_t i = 0; i < COUNT(kinds); i++) {
        INVALID(kinds[i].use(0), "handle is null");
        INVALID(kinds[i].use(0), kinds[i].name);
        OK(kinds[i].destroy(0));
    }
}

static void a_destroyed_handle_never_reaches_the_next_object_in_its_place(void) {
    for (size_t i = 0; i < COUNT(kinds); i++) {
        uint64_t stale = kinds[i].create();
        OK(kinds[i].destroy(stale));
        INVALID(kinds[i].use(stale), "was destroyed");
        INVALID(kinds[i].destroy(stale), "was destroyed");
        uint64_t fresh = kinds[i].create();
        INVALID(kinds[i].use(stale), "was destroyed");
        INVALID(kinds[i].destroy(stale), "was destroyed");
        OK(kinds[i].use(fresh));
        OK(kinds[i].destroy(fresh));
    }
}

static void a_handle_of_another_kind_is_named_and_unharmed(void) {
    for (size_t given = 0; given < COUNT(kinds); given++) {
        char words[64];
        uint64_t id = kinds[given].create();
        snprintf(words, sizeof words, "another kind: %s", kinds[given].name);
        for (size_t wanted = 0; wanted < COUNT(kinds); wanted++) {
            if (wanted == given) continue;
            INVALID(kinds[wanted].use(id), words);
            INVALID(kinds[wanted].destroy(id), words);
        }
        OK(kinds[given].use(id));
        OK(kinds[given].destroy(id));
    }
}

static void a_made_up_handle_is_refused(void) {
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT(kinds); i++) {
        uint64_t real = kinds[i].create();
        for (int bit = 0; bit < 64; bit++) {
            uint64_t high = random_bits(&seed);
            const uint64_t made_up[] = {real ^ (uint64_t)1 << bit, high << 32 | random_bits(&seed), UINT64_MAX >> bit};
            for (size_t j = 0; j < COUNT(made_up); j++) {
                INVALID(kinds[i].use(made_up[j]), kinds[i].name);
                INVALID(kinds[i].destroy(made_up[j]), kinds[i].name);
            }
        }
        OK(kinds[i].use(real));
        OK(kinds[i].destroy(real));
    }
}

static void a_bad_handle_as_a_second_argument_leaves_the_first_usable(void) {
    nr_packet stale = {create_packet()};
    nr_client client = {create_client()};
    nr_interpolator interpolator = {7};
    Dot dot = {0};
    OK(nr_packet_destroy(stale));
    INVALID(nr_schema_write(schema, stale, NR_SCOPE_EVERYONE, &dot, sizeof dot), "packet");
    INVALID(nr_client_exchange(client, 0, (nr_server){client.id}, 0), "another kind: client");
    INVALID(nr_interpolator_create((nr_schema){stale.id}, NULL, &interpolator), "schema");
    CHECK_EQ(interpolator.id, 7);
    OK(use_schema(schema.id));
    OK(nr_client_destroy(client));
}

static void thousands_of_objects_stay_apart(void) {
    static nr_packet packets[3000];
    for (uint32_t i = 0; i < COUNT(packets); i++) {
        OK(nr_packet_create(4, &packets[i]));
        OK(nr_packet_write_u32(packets[i], i));
    }
    for (uint32_t i = 0, value; i < COUNT(packets); i++) {
        OK(nr_packet_read_u32(packets[i], &value));
        CHECK_EQ(value, i);
        OK(nr_packet_destroy(packets[i]));
    }
}

static void objects_outlive_what_they_were_made_from(void) {
    nr_interpolator interpolator = {create_interpolator()};
    nr_server server = {create_server()};
    Dot dot = {3}, back = {0};
    OK(nr_manifest_destroy(manifest));
    OK(nr_schema_destroy(schema));
    OK(nr_interpolator_push(interpolator, 0, 0, 1, &dot, sizeof dot));
    OK(nr_server_spawn(server, 0, 1, NR_NO_CLIENT, &dot, sizeof dot));
    OK(nr_server_get_state(server, 1, &back, sizeof back));
    CHECK(back.position == 3);
    OK(nr_interpolator_destroy(interpolator));
    OK(nr_server_destroy(server));
}

int main(void) {
    RUN(the_parts_of_other_objects_are_made);
    RUN(null_is_refused_by_all_but_destroy);
    RUN(a_destroyed_handle_never_reaches_the_next_object_in_its_place);
    RUN(a_handle_of_another_kind_is_named_and_unharmed);
    RUN(a_made_up_handle_is_refused);
    RUN(a_bad_handle_as_a_second_argument_leaves_the_first_usable);
    RUN(thousands_of_objects_stay_apart);
    RUN(objects_outlive_what_they_were_made_from);
    return finish("handles");
}
