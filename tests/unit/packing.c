/* Payloads that only their interface can pack, and that it never packs to the same bytes twice. */
#include <stdlib.h>
#include <string.h>

#include "support/cluster.h"
#include "support/unit.h"
#include "util/memory.h"

enum {
    RANKS = 9,
    LENGTH = 256 << 10,
    SEEDS = 100,
};

static struct arrival {
    struct engine_receive receive;
    unsigned char bytes[LENGTH];
    bool is_complete;
} arrivals[RANKS];

static int packs, copies, most_copies;

static void *pack(void *data)
{
    (void)data;
    if (++copies > most_copies)
        most_copies = copies;
    return memset(allocate(LENGTH), ++packs, LENGTH);
}

static void discard(void *data, void *packed)
{
    (void)data;
    copies--;
    free(packed);
}

static void *place(struct engine_receive *receive, uint64_t length)
{
    assert_int_equal(length, LENGTH);
    return CONTAINER_OF(receive, struct arrival, receive)->bytes;
}

static void check_one_copy(void *argument)
{
    struct arrival *arrival = argument;

    assert_memory_equal(arrival->bytes, arrival->bytes + 1, LENGTH - 1);
    arrival->is_complete = true;
}

static void receive(struct cluster *cluster, int rank)
{
    arrivals[rank].is_complete = false;
    arrivals[rank].receive =
        (struct engine_receive){ .place = place, .done = { check_one_copy, &arrivals[rank] } };
    engine_receive(cluster->nodes[rank].engine, &arrivals[rank].receive);
}

static void post(struct cluster *cluster, const struct engine_recipient recipients[],
                 uint32_t count, struct plan wish)
{
    static const struct datatype opaque = { .pack = pack, .discard = discard };

    cluster_send(cluster, 0,
                 (struct engine_message){ .datatype = &opaque,
                                          .length = LENGTH,
                                          .recipients = recipients,
                                          .recipient_count = count,
                                          .wish = wish },
                 0);
}

static void send_to(struct cluster *cluster, int first, uint32_t count, struct plan wish)
{
    struct engine_recipient all[RANKS];

    for (int rank = 0; rank < RANKS; rank++)
        all[rank] = (struct engine_recipient){ .rank = rank };
    post(cluster, &all[first], count, wish);
    cluster_settle(cluster);
}

/* Nobody has credit, and there is room for one packed copy. */
static struct cluster *start(uint64_t seed)
{
    packs = most_copies = 0;
    return cluster_create(
        RANKS, seed,
        (struct engine_setup){ .peers_listen = true, .early_limit = 1, .relay_limit = LENGTH });
}

static void each_recipient_gets_one_copy_though_another_declines(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct cluster *cluster = start(seed);

        network_roughen(cluster->network);
        for (int rank = 2; rank < RANKS; rank++)
            receive(cluster, rank);
        send_to(cluster, 1, RANKS - 1, (struct plan){ RAMIFY_TREE_CIRCULANT, 16 << 10 });
        receive(cluster, 1);
        cluster_settle(cluster);
        for (int rank = 1; rank < RANKS; rank++)
            assert_true(arrivals[rank].is_complete);
        cluster_destroy(cluster);
    }
}

static void race_with_a_silent_peer(bool needs_the_room)
{
    struct cluster *cluster = start(1);

    cluster->nodes[2].deaf = true;
    receive(cluster, 1);
    receive(cluster, 2);
    send_to(cluster, 1, 2, (struct plan){ RAMIFY_TREE_FLAT, 0 });
    if (needs_the_room) {
        receive(cluster, 3);
        send_to(cluster, 3, 1, (struct plan){ 0 });
        assert_true(arrivals[3].is_complete);
    }
    cluster->nodes[2].deaf = false;
    cluster_settle(cluster);
    assert_true(arrivals[1].is_complete && arrivals[2].is_complete);
    cluster_destroy(cluster);
}

static void a_copy_is_kept_for_a_late_answer(void **state)
{
    (void)state;
    race_with_a_silent_peer(false);
    assert_int_equal(packs, 1);
}

static void but_not_if_another_send_needs_the_room(void **state)
{
    (void)state;
    race_with_a_silent_peer(true);
    assert_int_equal(packs, 3);
}

static void send_with_priority(struct cluster *cluster, int rank, int priority)
{
    receive(cluster, rank);
    post(cluster, &(struct engine_recipient){ .rank = rank, .priority = priority }, 1,
         (struct plan){ 0 });
}

/* The multicast's copy stays until all its recipients have reported. Its second relay is less
 * urgent than a send that waits for the same room. */
static void a_copy_serves_all_its_recipients_once_it_is_made(void **state)
{
    struct engine_recipient recipients[RANKS - 3];

    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct cluster *cluster = start(seed);

        send_with_priority(cluster, 1, 4);
        send_with_priority(cluster, 2, 2);
        for (int rank = 3; rank < RANKS; rank++) {
            receive(cluster, rank);
            recipients[rank - 3] =
                (struct engine_recipient){ .rank = rank, .priority = rank == 3 ? 3 : 1 };
        }
        post(cluster, recipients, RANKS - 3, (struct plan){ RAMIFY_TREE_BINARY, 0 });
        cluster_settle(cluster);
        for (int rank = 1; rank < RANKS; rank++)
            assert_true(arrivals[rank].is_complete);
        assert_int_equal(packs, 3);
        assert_int_equal(most_copies, 1);
        cluster_destroy(cluster);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_recipient_gets_one_copy_though_another_declines),
        cmocka_unit_test(a_copy_is_kept_for_a_late_answer),
        cmocka_unit_test(but_not_if_another_send_needs_the_room),
        cmocka_unit_test(a_copy_serves_all_its_recipients_once_it_is_made),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
