/* ranks: 4. Starting StarPU-MPI is local. Ranks 0 and 1 start and communicate while the others wait
 * for them. Messages keep their order once those have come too, and trees work. */
#include <sys/stat.h>

#include "backend/case.h"

enum {
    RANKS = 4,
    EARLY_RANKS = 2,
    RUN = 6, /* messages with one tag, half of them before all have started */
    TAG_UNEXPECTED = TAG + 1,
    TAG_POSTED,
    TAG_SYNCHRONOUS,
    TAG_ABSENT,
};

static struct buffer unexpected[RUN], posted[RUN], synchronous, for_absent;

static size_t size_of(int message)
{
    return message % 2 == 0 ? 64 : LARGE;
}

static void send_value(struct buffer *buffer, size_t size, int value, int to, starpu_mpi_tag_t tag)
{
    *buffer = buffer_new(size);
    buffer_fill(*buffer, value);
    post_send(buffer->handle, to, tag);
}

static void send_part(int first)
{
    for (int i = first; i < first + RUN / 2; i++) {
        send_value(&unexpected[i], size_of(i), i, 1, TAG_UNEXPECTED);
        send_value(&posted[i], size_of(i), RUN + i, 1, TAG_POSTED);
    }
}

static void before_the_others(void)
{
    if (rank == 0) {
        await(1);
        send_part(0);
        synchronous = buffer_new(LARGE);
        buffer_fill(synchronous, 1);
        OK(starpu_mpi_issend_detached(synchronous.handle, 1, TAG_SYNCHRONOUS, MPI_COMM_WORLD,
                                      count_callback, NULL));
        send_value(&for_absent, LARGE, 2, RANKS - 1, TAG_ABSENT);
        return;
    }
    for (int i = 0; i < RUN; i++) {
        posted[i] = buffer_new(size_of(i));
        post_receive(posted[i].handle, 0, TAG_POSTED);
    }
    notify(0);
    buffer_verify(posted[RUN / 2 - 1], RUN + RUN / 2 - 1);
}

static void expect_value(size_t size, int value, starpu_mpi_tag_t tag)
{
    struct buffer buffer = buffer_new(size);

    receive(buffer.handle, 0, tag);
    buffer_verify(buffer, value);
    buffer_free(buffer);
}

static void with_the_others(void)
{
    if (rank == 0) {
        send_part(RUN / 2);
        EXPECT(callbacks == 0, "a synchronous send has completed without its receive");
        notify(1);
        for (int i = 0; i < RUN; i++) {
            buffer_free(unexpected[i]);
            buffer_free(posted[i]);
        }
        buffer_free(synchronous);
        buffer_free(for_absent);
    } else if (rank == 1) {
        await(0);
        for (int i = 0; i < RUN; i++) {
            expect_value(size_of(i), i, TAG_UNEXPECTED);
            buffer_verify(posted[i], RUN + i);
            buffer_free(posted[i]);
        }
        expect_value(LARGE, 1, TAG_SYNCHRONOUS);
    } else if (rank == RANKS - 1) {
        expect_value(LARGE, 2, TAG_ABSENT);
    }
}

/* Not through MPI, which a rank with unfinished requests may be unable to call. */
static const char go_ahead[] = "the-others-may-start";

static void communicate_before_all_start(void)
{
    while (rank >= EARLY_RANKS && access(go_ahead, F_OK) != 0)
        nap(10);
    start_starpu();
    if (rank < EARLY_RANKS)
        before_the_others();
    if (rank == 1)
        OK(mkdir(go_ahead, S_IRWXU));
    if (rank == 0)
        await(RANKS - 1); /* which has its trees, if it is to have any */
    else if (rank == RANKS - 1)
        notify(0);
    with_the_others();
}

/* Stock sends only on the communicator of a transfer, so a wildcard receive on another takes only
 * the program's messages. */
static void start_around_a_wildcard(void)
{
    MPI_Request wildcard;
    MPI_Status status;
    MPI_Comm twin;
    struct buffer early;
    int value = 0;

    OK(MPI_Comm_dup(MPI_COMM_WORLD, &twin));
    OK(MPI_Irecv(&value, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &wildcard));
    if (rank == 0) {
        start_starpu();
        introduce(twin);
        early = buffer_new(LARGE);
        buffer_fill(early, 1);
        OK(starpu_mpi_isend_detached(early.handle, 1, TAG, twin, NULL, NULL));
        nap(100);
    }
    OK(MPI_Barrier(MPI_COMM_WORLD));
    if (rank != 0) {
        start_starpu();
        introduce(twin);
        early = buffer_new(LARGE);
    }
    if (rank == 1) {
        OK(starpu_mpi_recv(early.handle, 0, TAG, twin, MPI_STATUS_IGNORE));
        buffer_verify(early, 1);
    }
    OK(starpu_mpi_barrier(MPI_COMM_WORLD));

    /* One of these recipients has been sent to before, and the others have not. */
    if (rank == 0) {
        buffer_fill(early, 2);
        multicast(early.handle, TAG, twin);
    } else {
        OK(starpu_mpi_recv(early.handle, 0, TAG, twin, MPI_STATUS_IGNORE));
        buffer_verify(early, 2);
    }
    buffer_free(early);
    OK(MPI_Send(&ranks, 1, MPI_INT, (rank + 1) % RANKS, TAG, MPI_COMM_WORLD));
    OK(MPI_Wait(&wildcard, &status));
    EXPECT(status.MPI_TAG == TAG && value == RANKS, "the wildcard took tag %d", status.MPI_TAG);
    OK(starpu_mpi_barrier(twin));
    OK(MPI_Comm_free(&twin));
}

static void wait_for_rank_1(void *unused)
{
    (void)unused;
    OK(MPI_Recv(NULL, 0, MPI_BYTE, 1, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
}

/* Rank 0's callback lasts until a message has passed between two others that have their trees. */
static void start_during_a_callback(void)
{
    if (rank >= EARLY_RANKS)
        OK(MPI_Recv(NULL, 0, MPI_BYTE, 1, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    start_starpu();

    struct buffer token = buffer_new(1);

    if (rank == 0) {
        OK(starpu_mpi_irecv_detached(token.handle, 1, TAG, MPI_COMM_WORLD, wait_for_rank_1, NULL));
    } else if (rank == 1) {
        OK(starpu_mpi_send(token.handle, 0, TAG, MPI_COMM_WORLD));
        nap(100);
        for (int late = EARLY_RANKS; late < RANKS; late++)
            OK(MPI_Send(NULL, 0, MPI_BYTE, late, TAG, MPI_COMM_WORLD));
        await(2);
        OK(MPI_Send(NULL, 0, MPI_BYTE, 0, TAG, MPI_COMM_WORLD));
    } else if (rank == 2) {
        notify(1);
    }
    buffer_free(token);
}

int main(int argc, char **argv)
{
    EXPECT(argc == 3, "usage: staggered_start traffic|callback|wildcard multiple|serialized");
    start_mpi(RANKS,
              strcmp(argv[2], "multiple") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SERIALIZED);
    if (strcmp(argv[1], "traffic") == 0)
        communicate_before_all_start();
    else if (strcmp(argv[1], "callback") == 0)
        start_during_a_callback();
    else
        start_around_a_wildcard();

    struct buffer data = buffer_new(LARGE);

    if (rank == 0)
        buffer_fill(data, 3);
    broadcast(data.handle, nobody);
    buffer_verify(data, 3);
    buffer_free(data);
    return finish();
}
