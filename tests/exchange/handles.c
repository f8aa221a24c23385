/* Exchanges of handles on 4 ranks. With an argument, under MPI_THREAD_SERIALIZED. */
#include "exchange/tasks.h"

enum {
    ROUNDS = 20
};

static int next, previous;

static ramify_starpu_exchange *create(MPI_Comm comm, ramify_starpu_maker maker, void *argument)
{
    ramify_starpu_exchange *exchange;

    OK(ramify_starpu_exchange_create(comm, maker, argument, &exchange));
    return exchange;
}

static void run(ramify_starpu_exchange *exchange, ramify_status status, size_t count)
{
    OK(ramify_starpu_exchange_start(exchange, NULL, NULL));
    RETURNS(status, ramify_starpu_exchange_wait(exchange));
    RETURNS(status, ramify_starpu_exchange_test(exchange));
    EXPECT(ramify_starpu_exchange_count(exchange) == count, "%zu handles came, not %zu",
           ramify_starpu_exchange_count(exchange), count);
}

/* Each label is the value that its handle should have. */
static void check_and_free(ramify_starpu_exchange *exchange, ramify_status status, void *unused)
{
    const ramify_starpu_message *message;

    (void)status, (void)unused;
    for (size_t i = 0; (message = ramify_starpu_exchange_message(exchange, i)) != NULL; i++) {
        submit_check(message->handle, (int)message->label);
        starpu_data_unregister_submit(message->handle);
    }
    ramify_starpu_exchange_free(exchange);
}

/* Every exchange completes while the first producer is still held back. */
static void versions_follow_submission_order(void)
{
    struct buffer buffer = buffer_new(LARGE);

    buffer_hold(buffer, 0);
    for (int round = 0; round < ROUNDS; round++) {
        ramify_starpu_exchange *exchange = create(MPI_COMM_WORLD, NULL, NULL);
        int value = round * ranks + rank;

        submit_fill(buffer.handle, value);
        for (int to = 0; to < ranks; to++)
            OK(ramify_starpu_exchange_add(exchange, to, buffer.handle, (uint64_t)value, to));
        run(exchange, RAMIFY_OK, (size_t)ranks);
        for (int from = 0; from < ranks; from++) {
            const ramify_starpu_message *message =
                ramify_starpu_exchange_message(exchange, (size_t)from);

            EXPECT(message->source == from && message->size == LARGE &&
                       message->label == (uint64_t)(round * ranks + from),
                   "handle %d is not rank %d's", from, from);
        }
        check_and_free(exchange, RAMIFY_OK, NULL);
    }
    starpu_data_release(buffer.handle);
    buffer_free(buffer);
    OK(starpu_task_wait_for_all());
}

static void shapes_are_kept(void)
{
    static int cells[4][5][6];
    starpu_data_handle_t sent[4], got[4];
    ramify_starpu_exchange *exchange = create(MPI_COMM_WORLD, NULL, NULL);

    cells[0][0][0] = 100 + rank;
    cells[0][2][3] = cells[1][2][3] = rank;
    starpu_void_data_register(&sent[0]);
    starpu_variable_data_register(&sent[1], STARPU_MAIN_RAM, (uintptr_t)cells, sizeof(int));
    starpu_matrix_data_register(&sent[2], STARPU_MAIN_RAM, (uintptr_t)cells, 6, 4, 3, sizeof(int));
    starpu_block_data_register(&sent[3], STARPU_MAIN_RAM, (uintptr_t)cells, 6, 30, 4, 3, 2,
                               sizeof(int));
    for (int i = 0; i < 4; i++)
        OK(ramify_starpu_exchange_add(exchange, next, sent[i], 0, 0));
    run(exchange, RAMIFY_OK, 4);
    for (size_t i = 0; i < 4; i++) {
        got[i] = ramify_starpu_exchange_message(exchange, i)->handle;
        OK(starpu_data_acquire(got[i], STARPU_R));
    }
    EXPECT(*(int *)starpu_variable_get_local_ptr(got[1]) == 100 + previous &&
               starpu_matrix_get_nx(got[2]) == 4 && starpu_matrix_get_ny(got[2]) == 3 &&
               ((int *)starpu_matrix_get_local_ptr(got[2]))[11] == previous &&
               starpu_block_get_nz(got[3]) == 2 &&
               ((int *)starpu_block_get_local_ptr(got[3]))[23] == previous,
           "a handle came in another shape");
    for (int i = 0; i < 4; i++) {
        starpu_data_release(got[i]);
        starpu_data_unregister(got[i]);
        starpu_data_unregister(sent[i]);
    }
    ramify_starpu_exchange_free(exchange);
}

static starpu_data_handle_t supply(const ramify_starpu_message *message, void *buffer)
{
    return message->label == 1 ? ((struct buffer *)buffer)->handle : NULL;
}

static void mistakes(void)
{
    struct buffer sent = buffer_new(LARGE), own = buffer_new(rank == 2 ? 99 : LARGE);
    starpu_data_handle_t unwritten = vector_without_value(8);
    ramify_starpu_exchange *exchange = create(MPI_COMM_WORLD, supply, &own);

    buffer_fill(sent, 1);
    buffer_fill(own, 2);
    OK(ramify_starpu_exchange_add(exchange, next, sent.handle, 1, 0));
    RETURNS(RAMIFY_ERR_INVALID, ramify_starpu_exchange_wait(exchange));
    run(exchange, rank == 2 ? RAMIFY_ERR_MISMATCH : RAMIFY_OK, rank != 2);
    RETURNS(RAMIFY_ERR_INVALID, ramify_starpu_exchange_start(exchange, NULL, NULL));
    buffer_verify(own, rank == 2 ? 2 : 1);
    ramify_starpu_exchange_free(exchange);

    exchange = create(MPI_COMM_WORLD, NULL, NULL);
    OK(ramify_starpu_exchange_add(exchange, next, sent.handle, 1, 0));
    if (rank == 0) {
        RETURNS(RAMIFY_ERR_INVALID, ramify_starpu_exchange_add(exchange, ranks, sent.handle, 1, 0));
        RETURNS(RAMIFY_ERR_INVALID, ramify_starpu_exchange_add(exchange, 1, NULL, 1, 0));
        OK(ramify_starpu_exchange_add(exchange, 2, unwritten, 1, 0));
    }
    run(exchange, rank == 0 ? RAMIFY_ERR_INVALID : rank < 3 ? RAMIFY_ERR_PEER : RAMIFY_OK, 1);
    check_and_free(exchange, RAMIFY_OK, NULL);
    RETURNS(RAMIFY_ERR_INVALID,
            ramify_starpu_exchange_create(MPI_COMM_NULL, NULL, NULL, &exchange));
    starpu_data_unregister(unwritten);
    buffer_free(sent);
    buffer_free(own);
    OK(starpu_task_wait_for_all());
}

/* A first exchange sends nothing that the program could receive, and keeps its place among the
 * program's collectives. */
static void the_communicator_stays_the_programs(void)
{
    MPI_Comm comm;
    MPI_Request wildcard;
    uint64_t received, sent = (uint64_t)rank, sum;
    int matched;

    OK(MPI_Comm_dup(MPI_COMM_WORLD, &comm));
    OK(MPI_Irecv(&received, 1, MPI_UINT64_T, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &wildcard));

    ramify_starpu_exchange *exchange = create(comm, NULL, NULL);

    OK(ramify_starpu_exchange_start(exchange, NULL, NULL));
    OK(MPI_Allreduce(&sent, &sum, 1, MPI_UINT64_T, MPI_SUM, comm));
    OK(ramify_starpu_exchange_wait(exchange));
    ramify_starpu_exchange_free(exchange);
    OK(MPI_Test(&wildcard, &matched, MPI_STATUS_IGNORE));
    EXPECT(!matched, "the program received a message of the exchange");
    OK(MPI_Barrier(comm));
    OK(MPI_Send(&sent, 1, MPI_UINT64_T, next, 0, comm));
    OK(MPI_Wait(&wildcard, MPI_STATUS_IGNORE));
    OK(MPI_Comm_free(&comm));
}

/* The communicator, whose ranks are reversed, is freed before the handle has a value. */
static void transfers_outlive_the_communicator(void)
{
    struct buffer buffer = buffer_new(LARGE);
    MPI_Comm comm;

    OK(MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &comm));
    introduce(comm);

    ramify_starpu_exchange *exchange = create(comm, NULL, NULL);

    buffer_hold(buffer, rank);
    OK(ramify_starpu_exchange_add(exchange, ranks - 1 - next, buffer.handle, 0, 0));
    OK(ramify_starpu_exchange_add(exchange, ranks - 1 - previous, buffer.handle, 0, 0));
    run(exchange, RAMIFY_OK, 2);
    OK(MPI_Comm_free(&comm));
    starpu_data_release(buffer.handle);
    for (size_t i = 0; i < 2; i++) {
        const ramify_starpu_message *message = ramify_starpu_exchange_message(exchange, i);

        submit_check(message->handle, ranks - 1 - message->source);
        starpu_data_unregister(message->handle);
    }
    ramify_starpu_exchange_free(exchange);
    buffer_free(buffer);
}

/* Ranks start on the two in opposite orders, and nobody waits before the shutdown. */
static void leave_to_callbacks(const MPI_Comm comms[2])
{
    starpu_data_handle_t handle = vector_without_value(5000);

    for (int round = 0; round < ROUNDS; round++) {
        int which = (round + rank) % 2, value = 1000 + round * ranks + rank;
        ramify_starpu_exchange *exchange = create(comms[which], NULL, NULL);

        submit_fill(handle, value);
        OK(ramify_starpu_exchange_add(exchange, which == 0 ? next : ranks - 1 - next, handle,
                                      (uint64_t)value, 0));
        OK(ramify_starpu_exchange_start(exchange, check_and_free, NULL));
    }
    starpu_data_unregister_submit(handle);
}

int main(int argc, char *argv[])
{
    MPI_Comm comms[2];

    (void)argv;
    start_mpi(4, argc > 1 ? MPI_THREAD_SERIALIZED : MPI_THREAD_MULTIPLE);
    OK(MPI_Comm_dup(MPI_COMM_WORLD, &comms[0]));
    OK(MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &comms[1]));
    start_starpu();
    introduce(comms[0]);
    introduce(comms[1]);
    next = (rank + 1) % ranks;
    previous = (rank + ranks - 1) % ranks;
    versions_follow_submission_order();
    shapes_are_kept();
    mistakes();
    if (argc == 1) { /* these call MPI while transfers may be under way */
        the_communicator_stays_the_programs();
        transfers_outlive_the_communicator();
    }
    leave_to_callbacks(comms);
    finish_checks();
    EXPECT(checks_run == ROUNDS * ranks + 1 + (argc == 1 ? 2 : 0) + ROUNDS, "%d checks ran",
           checks_run);
    return EXIT_SUCCESS;
}
