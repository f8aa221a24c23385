/* ranks: 3. Rank 0 sends rank 1 more than its early limit, which gives way only to a deadlock. */
#include <sys/resource.h>

#include "backend/case.h"

enum {
    SIZE = 4 << 20,
    COUNT = 48,
    SMALL_COUNT = 4000,
    BLOCKING_SIZE = 24 << 20,
    PAUSE_MS = 500, /* far longer than the search for a deadlock takes */
    CHAT_TAG = SIGNAL_TAG + 1,
};

static struct buffer data;
static starpu_data_handle_t views[SMALL_COUNT];
static int view_count;

static void post_flood(int count, size_t size)
{
    for (; rank == 0 && view_count < count; view_count++) {
        starpu_vector_data_register(&views[view_count], STARPU_MAIN_RAM, (uintptr_t)data.bytes,
                                    size, 1);
        post_send(views[view_count], 1, TAG);
    }
}

static void await_flood(void)
{
    for (int i = 0; i < view_count; i++)
        starpu_data_unregister(views[i]);
    view_count = 0;
}

static void take_flood(int count, size_t size)
{
    struct buffer target = buffer_new(size);

    for (int i = 0; rank == 1 && i < count; i++) {
        receive(target.handle, 0, TAG);
        verify(target.bytes, size, 1);
    }
    buffer_free(target);
    await_flood();
}

/* No deadlocks. */

static void receiver_computes(void)
{
    post_flood(COUNT, SIZE);
    await_flood();
    nap(PAUSE_MS);
    take_flood(COUNT, SIZE);
}

static void receiver_computes_under_headers(void)
{
    post_flood(SMALL_COUNT, 8);
    await_flood();
    nap(PAUSE_MS);
    take_flood(SMALL_COUNT, 8);
}

static void third_rank_computes(void)
{
    for (int i = 0; rank == 0 && i < COUNT; i++)
        OK(starpu_mpi_send(data.handle, 1, TAG, MPI_COMM_WORLD));
    if (rank == 1)
        await(2);
    if (rank == 2) {
        nap(PAUSE_MS);
        notify(1);
    }
    take_flood(COUNT, SIZE);
}

static void receiver_computes_with_a_receive_posted(void)
{
    struct buffer token = buffer_new(1);

    if (rank == 1)
        post_receive(token.handle, 0, SIGNAL_TAG);
    receiver_computes();
    if (rank == 0)
        notify(1);
    buffer_free(token);
}

static void sender_computes(void)
{
    post_flood(COUNT, SIZE);
    if (rank == 0) {
        nap(PAUSE_MS);
        notify(1);
    }
    if (rank == 1)
        await(0);
    take_flood(COUNT, SIZE);
}

static void compute(void *buffers[], void *unused)
{
    (void)buffers, (void)unused;
    nap(PAUSE_MS);
}

/* The sender's next tasks would wait for the sends, but it gets to its signal without them. */
static void sender_runs_a_task(void)
{
    static struct starpu_codelet codelet = { .cpu_funcs = { compute },
                                             .nbuffers = 1,
                                             .modes = { STARPU_W } };
    struct buffer token = buffer_new(1);

    if (rank == 0) {
        OK(starpu_task_insert(&codelet, STARPU_W, token.handle, 0));
        post_send(token.handle, 1, SIGNAL_TAG);
    }
    post_flood(COUNT, SIZE);
    await_flood();
    if (rank == 1)
        await(0);
    take_flood(COUNT, SIZE);
    buffer_free(token);
}

static void memory_runs_out(void)
{
    FILE *file = fopen("/proc/self/statm", "r");
    char line[256];
    struct rlimit limit;

    EXPECT(file != NULL && fgets(line, sizeof(line), file) != NULL, "cannot read /proc/self/statm");
    fclose(file);
    OK(getrlimit(RLIMIT_AS, &limit));
    limit.rlim_cur =
        strtoul(line, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE) + (size_t)SIZE * COUNT * 3 / 2;
    if (rank == 1)
        OK(setrlimit(RLIMIT_AS, &limit));
    OK(MPI_Barrier(MPI_COMM_WORLD));
    post_flood(4 * COUNT, SIZE);
    nap(2 * PAUSE_MS);
    take_flood(4 * COUNT, SIZE);
}

/* Deadlocks, in which the flood has no part. */

static void block_behind_flood(void (*meet)(void), bool waits_for_handle)
{
    struct buffer blocking = buffer_new(BLOCKING_SIZE);

    post_flood(COUNT, SIZE);
    if (rank == 0) {
        buffer_fill(blocking, 2);
        if (waits_for_handle)
            post_send(blocking.handle, 1, TAG + 1);
        else
            OK(starpu_mpi_send(blocking.handle, 1, TAG + 1, MPI_COMM_WORLD));
        settle(blocking.handle);
    }
    meet();
    if (rank == 1) {
        receive(blocking.handle, 0, TAG + 1);
        buffer_verify(blocking, 2);
    }
    take_flood(COUNT, SIZE);
    buffer_free(blocking);
}

static void meet_through_third_rank(void)
{
    if (rank > 0)
        await((rank + 1) % ranks);
    if (rank != 1)
        notify((rank + ranks - 1) % ranks);
}

static void meet_while_chatting(void)
{
    struct buffer token = buffer_new(1), word = buffer_new(1);

    if (rank == 0)
        notify(1);
    if (rank == 1)
        OK(starpu_mpi_irecv_detached(token.handle, 0, SIGNAL_TAG, MPI_COMM_WORLD, count_callback,
                                     NULL));
    while (rank > 0 && word.bytes[0] == 0) {
        if (rank == 1) {
            word.bytes[0] = callbacks > 0;
            OK(starpu_mpi_issend_detached(word.handle, 2, CHAT_TAG, MPI_COMM_WORLD, NULL, NULL));
            settle(word.handle);
        } else {
            receive(word.handle, 1, CHAT_TAG);
        }
    }
    buffer_free(token);
    buffer_free(word);
}

static void meet_in_mpi(void)
{
    OK(MPI_Barrier(MPI_COMM_WORLD));
}

/* No wait lasts. */
static void meet_by_polling(void)
{
    MPI_Request request;

    OK(MPI_Ibarrier(MPI_COMM_WORLD, &request));
    for (int is_done = false; !is_done; nap(200))
        OK(MPI_Test(&request, &is_done, MPI_STATUS_IGNORE));
}

static void run_until_signalled(void *buffers[], void *unused)
{
    (void)buffers, (void)unused;
    while (callbacks == 0)
        nap(1);
}

static void meet_in_a_task(void)
{
    static struct starpu_codelet codelet = { .cpu_funcs = { run_until_signalled } };
    struct buffer token = buffer_new(1);

    if (rank == 0)
        notify(1);
    if (rank == 1) {
        OK(starpu_mpi_irecv_detached(token.handle, 0, SIGNAL_TAG, MPI_COMM_WORLD, count_callback,
                                     NULL));
        OK(starpu_task_insert(&codelet, 0));
        OK(starpu_task_wait_for_all());
    }
    buffer_free(token);
}

static void sender_blocks_on_each(void)
{
    struct buffer small = buffer_new(8);

    buffer_fill(small, 1);
    for (int i = 0; rank == 0 && i < SMALL_COUNT; i++)
        OK(starpu_mpi_send(small.handle, 1, TAG, MPI_COMM_WORLD));
    meet_through_third_rank();
    take_flood(SMALL_COUNT, 8);
    buffer_free(small);
}

int main(int argc, char **argv)
{
    static const struct scenario {
        const char *name;
        void (*run)(void), (*meet)(void);
        bool waits_for_handle;
    } scenarios[] = {
        { "receiver", .run = receiver_computes },
        { "headers", .run = receiver_computes_under_headers },
        { "posted", .run = receiver_computes_with_a_receive_posted },
        { "third", .run = third_rank_computes },
        { "sender", .run = sender_computes },
        { "task", .run = sender_runs_a_task },
        { "memory", .run = memory_runs_out },
        { "each", .run = sender_blocks_on_each },
        { "chat", .meet = meet_while_chatting },
        { "cycle", .meet = meet_through_third_rank },
        { "handle", .meet = meet_through_third_rank, .waits_for_handle = true },
        { "mpi", .meet = meet_in_mpi },
        { "polling", .meet = meet_by_polling },
        { "endless", .meet = meet_in_a_task, .waits_for_handle = true },
        { 0 },
    };
    const struct scenario *scenario = scenarios;

    start(3);
    while (scenario->name != NULL && (argc < 2 || strcmp(scenario->name, argv[1]) != 0))
        scenario++;
    EXPECT(scenario->name != NULL, "no such scenario");
    data = buffer_new(SIZE);
    buffer_fill(data, 1);
    if (scenario->run != NULL)
        scenario->run();
    else
        block_behind_flood(scenario->meet, scenario->waits_for_handle);
    buffer_free(data);
    return finish();
}
