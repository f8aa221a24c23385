/* Sparse fetch on 6 ranks. With "ready", only one handle is fetched, by all but its owner. With
 * "disagree", that owner starts an exchange instead. */
#include "exchange/tasks.h"

enum {
    ROUNDS = 30,
    OWNED = 3,
    MOST_NEEDS = 5,
};

static starpu_data_handle_t owned[OWNED];

static uint32_t size_of(starpu_mpi_tag_t tag)
{
    static const uint32_t sizes[OWNED] = { 8, 5000, LARGE };

    return sizes[tag % OWNED];
}

static int value_of(starpu_mpi_tag_t tag, int round)
{
    return (int)tag * ROUNDS + round;
}

static void produce(int round)
{
    for (int i = 0; i < OWNED; i++)
        submit_fill(owned[i], value_of(rank * OWNED + i, round));
}

static void consume(const ramify_starpu_need *need, int round)
{
    OK(need->status);
    submit_check(need->handle, value_of(need->tag, round));
    starpu_data_unregister_submit(need->handle);
}

static void fetch_at_random(int round)
{
    uint64_t seed = scramble((uint64_t)round * (uint64_t)ranks + (uint64_t)rank + 1);
    ramify_starpu_need needs[MOST_NEEDS];
    int count = draw(&seed, MOST_NEEDS + 1);

    produce(round);
    for (int i = 0; i < count; i++) {
        int tag = draw(&seed, ranks * OWNED);

        needs[i] = (ramify_starpu_need){ tag / OWNED, tag, .priority = draw(&seed, 3) };
        if (draw(&seed, 2) == 0)
            needs[i].handle = vector_without_value(size_of(tag));
    }
    OK(ramify_starpu_fetch(MPI_COMM_WORLD, needs, (size_t)count));
    for (int i = 0; i < count; i++)
        consume(&needs[i], round);
}

static void mistakes(void)
{
    struct buffer theirs = buffer_new(8), small = buffer_new(7);
    starpu_data_handle_t unwritten = vector_without_value(8);
    ramify_starpu_need needs[] = {
        { 2, .tag = 12345 },
        { 2, .tag = 1000 },
        { 2, .tag = 1001 },
        { 1, 1000, .handle = theirs.handle },
        { 1, 1001, .handle = unwritten },
        { ranks, .tag = 6 },
        { 2, 6, .handle = small.handle },
        { 1, OWNED, .handle = owned[0] },
        { 2, .tag = 2 * OWNED + 2 },
    };
    const ramify_status expected[] = { RAMIFY_ERR_NOT_FOUND,
                                       RAMIFY_ERR_NOT_FOUND,
                                       RAMIFY_ERR_NOT_FOUND,
                                       RAMIFY_ERR_NOT_FOUND,
                                       RAMIFY_ERR_NOT_FOUND,
                                       RAMIFY_ERR_INVALID,
                                       RAMIFY_ERR_MISMATCH,
                                       RAMIFY_OK,
                                       RAMIFY_OK };

    starpu_mpi_data_register(theirs.handle, 1000, 3);
    starpu_mpi_data_register(unwritten, 1001, rank);
    produce(0);
    RETURNS(rank == 1   ? RAMIFY_ERR_NOT_FOUND
            : rank == 4 ? RAMIFY_ERR_INVALID
                        : RAMIFY_OK,
            ramify_starpu_fetch(MPI_COMM_WORLD, rank == 1 ? needs : NULL,
                                rank == 1 || rank == 4 ? COUNT(needs) : 0));
    for (int i = 0; rank == 1 && i < COUNT(needs); i++)
        RETURNS(expected[i], needs[i].status);
    if (rank == 1)
        consume(&needs[COUNT(needs) - 1], 0);
    starpu_data_unregister(unwritten);
    buffer_free(theirs);
    buffer_free(small);
}

static struct starpu_data_filter halving = { .filter_func = starpu_vector_filter_block,
                                             .nchildren = 2 };

/* Each is fetched while the value lies in the other: first a half, and then the whole. */
static void fetch_through_a_plan(void)
{
    int next = (rank + 1) % ranks;
    struct buffer buffer = buffer_new(16);
    starpu_data_handle_t whole = buffer.handle, halves[2];
    ramify_starpu_need half_need = { next, .tag = 2001 }, whole_need = { next, .tag = 2000 };

    starpu_data_invalidate(whole);
    starpu_data_partition_plan(whole, &halving, halves);
    starpu_mpi_data_register(whole, 2000, rank);
    starpu_mpi_data_register(halves[0], 2001, rank);
    submit_fill(whole, rank);
    OK(ramify_starpu_fetch(MPI_COMM_WORLD, &half_need, 1));
    submit_check(half_need.handle, next);
    submit_fill(halves[1], ranks + rank);
    OK(ramify_starpu_fetch(MPI_COMM_WORLD, &whole_need, 1));
    OK(starpu_data_acquire(whole_need.handle, STARPU_R));

    const unsigned char *bytes = starpu_data_get_local_ptr(whole_need.handle);

    verify(bytes, 8, next);
    verify(bytes + 8, 8, ranks + next);
    starpu_data_release(whole_need.handle);
    starpu_data_unregister(whole_need.handle);
    starpu_data_unregister(half_need.handle);
    starpu_data_partition_clean(whole, 2, halves);
    buffer_free(buffer);
}

static void ask_for_a_partitioned_handle(void)
{
    struct buffer buffer = buffer_new(16);
    ramify_starpu_need need = { 0, .tag = 3000 };

    starpu_mpi_data_register(buffer.handle, 3000, rank);
    starpu_data_partition(buffer.handle, &halving);
    RETURNS(rank == 1 ? RAMIFY_ERR_NOT_FOUND : RAMIFY_OK,
            ramify_starpu_fetch(MPI_COMM_WORLD, &need, rank == 1));
    starpu_data_unpartition(buffer.handle, STARPU_MAIN_RAM);
    buffer_free(buffer);
}

static void fetch_ready_handle(void)
{
    ramify_starpu_need need = { 0, .tag = OWNED - 1 };

    produce(0);
    submit_check(owned[0], value_of((starpu_mpi_tag_t)rank * OWNED, 0));
    OK(starpu_task_wait_for_all());
    OK(ramify_starpu_fetch(MPI_COMM_WORLD, &need, rank > 0));
    if (rank > 0)
        consume(&need, 0);
}

static void disagree(void)
{
    ramify_starpu_exchange *exchange;

    if (rank > 0) {
        fetch_ready_handle();
        return;
    }
    OK(ramify_starpu_exchange_create(MPI_COMM_WORLD, NULL, NULL, &exchange));
    OK(ramify_starpu_exchange_start(exchange, NULL, NULL));
    OK(ramify_starpu_exchange_wait(exchange));
    EXPECT(false, "orders were taken for %zu handles", ramify_starpu_exchange_count(exchange));
}

int main(int argc, char *argv[])
{
    start(6);
    for (int i = 0; i < OWNED; i++) {
        owned[i] = vector_without_value(size_of(i));
        starpu_mpi_data_register(owned[i], rank * OWNED + i, rank);
    }
    if (argc > 1 && strcmp(argv[1], "disagree") == 0) {
        disagree();
    } else if (argc > 1) {
        fetch_ready_handle();
    } else {
        /* A fetch that waited for the tasks on this handle would hang. */
        OK(starpu_data_acquire(owned[0], STARPU_W));
        for (int round = 0; round < ROUNDS; round++)
            fetch_at_random(round);
        starpu_data_release(owned[0]);
        mistakes();
        fetch_through_a_plan();
        ask_for_a_partitioned_handle();
    }
    for (int i = 0; i < OWNED; i++)
        starpu_data_unregister(owned[i]);
    return finish_checks();
}
