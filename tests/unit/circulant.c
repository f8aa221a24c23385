/* The circulant schedule, played round by round. */
#include "schedule/circulant.h"

#include <stdlib.h>

#include "support/unit.h"
#include "util/memory.h"

struct game {
    struct circulant graph;
    uint64_t segments, rounds;
    uint64_t *arrivals; /* by seat and segment: 1 + the round in which it came */
};

static void receive_stripe(struct game *game, uint32_t seat, uint32_t round)
{
    struct stripe stripe = circulant_stripe(&game->graph, seat, round, game->segments);
    uint64_t carried = 0;

    for (uint64_t step = 0; step < stripe.count; step++) {
        uint64_t *arrival = &game->arrivals[seat * game->segments + stripe_segment(&stripe, step)];

        assert_true(stripe_carries(&stripe, stripe_segment(&stripe, step)));
        assert_int_equal(*arrival, 0);
        *arrival = 1 + stripe_round(&stripe, step);
        assert_in_range(*arrival, 1, game->rounds);
        /* All seats are at the same place in the phase, so each sends and receives once a round. */
        assert_int_equal((game->rounds - *arrival + round + 1) % game->graph.rounds, 0);
    }
    for (uint64_t segment = 0; segment < game->segments; segment++)
        carried += stripe_carries(&stripe, segment);
    assert_int_equal(carried, stripe.count);
}

static void check_sender(const struct game *game, uint32_t sender, uint32_t round)
{
    uint32_t seat = circulant_next(&game->graph, sender, round);

    if (seat == 0)
        return;

    struct stripe stripe = circulant_stripe(&game->graph, seat, round, game->segments);

    for (uint64_t step = 0; step < stripe.count; step++)
        assert_in_range(game->arrivals[sender * game->segments + stripe_segment(&stripe, step)], 1,
                        stripe_round(&stripe, step));
}

static void play(uint32_t seats, uint64_t segments)
{
    struct game game = { .graph = circulant_of(seats),
                         .segments = segments,
                         .arrivals = allocate_zeroed(seats * segments, sizeof(uint64_t)) };

    assert_in_range(seats, (UINT64_C(1) << game.graph.rounds) / 2 + 1,
                    UINT64_C(1) << game.graph.rounds);
    game.rounds = segments - 1 + game.graph.rounds;
    for (uint32_t seat = 1; seat < seats; seat++)
        for (uint32_t round = 0; round < game.graph.rounds; round++)
            receive_stripe(&game, seat, round);
    for (uint64_t i = segments; i < seats * segments; i++)
        assert_int_not_equal(game.arrivals[i], 0);
    for (uint32_t sender = 1; sender < seats; sender++)
        for (uint32_t round = 0; round < game.graph.rounds; round++)
            check_sender(&game, sender, round);
    free(game.arrivals);
}

static void few_seats_with_any_number_of_segments(void **state)
{
    (void)state;
    for (uint32_t seats = 2; seats <= 70; seats++)
        for (uint64_t segments = 1; segments <= 24; segments++)
            play(seats, segments);
}

static void every_size_to_a_thousand(void **state)
{
    (void)state;
    for (uint32_t seats = 71; seats <= 1030; seats++)
        play(seats, 23 + seats % 11);
}

static void some_large_sizes(void **state)
{
    static const uint32_t sizes[] = { 4095, 4097, 10007, 32769, 65536, 100003 };

    (void)state;
    for (int i = 0; i < COUNT(sizes); i++)
        play(sizes[i], 36);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(few_seats_with_any_number_of_segments),
        cmocka_unit_test(every_size_to_a_thousand),
        cmocka_unit_test(some_large_sizes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
