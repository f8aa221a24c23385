/* Start-up, buffers and transfers for the test programs, which use only StarPU's public interface.
 * A program's first line gives its number of ranks, which backend.t reads, and what must hold. */
#ifndef RAMIFY_TESTS_CASE_H
#define RAMIFY_TESTS_CASE_H

#include <stdatomic.h>
#include <string.h>

#include <starpu_mpi.h>

#include "support/expect.h"

#define SINCE_1_4 (STARPU_MINOR_VERSION >= 4)

enum {
    SIGNAL_TAG = 1000000
}; /* reserved for notify() and await() */

static int idle_hook;

/* Idle workers would otherwise spin and starve the other ranks. */
static inline unsigned doze(void *unused)
{
    (void)unused;
    usleep(500);
    return 1;
}

static inline void start_starpu_on(MPI_Comm comm)
{
    OK(starpu_mpi_init_conf(NULL, NULL, 0, comm, NULL));
    idle_hook = starpu_idle_hook_register(doze, NULL);
}

static inline void start_starpu(void)
{
    start_starpu_on(MPI_COMM_WORLD);
}

/* Newer StarPUs must be told of every communicator but the initial one. */
static inline void introduce(MPI_Comm comm)
{
#if SINCE_1_4
    OK(starpu_mpi_comm_register(comm));
#else
    (void)comm;
#endif
}

static inline void stop_starpu(void)
{
    starpu_idle_hook_deregister(idle_hook);
    OK(starpu_mpi_shutdown());
}

/* The last rank is LAST_RANK_DELAY milliseconds late, if that is set. */
static inline void start(int needed_ranks)
{
    const char *delay = getenv("LAST_RANK_DELAY");

    start_mpi(needed_ranks, MPI_THREAD_MULTIPLE);
    if (delay != NULL && rank == ranks - 1)
        nap((unsigned)strtoul(delay, NULL, 10));
    start_starpu();
}

static inline int finish(void)
{
    stop_starpu();
    OK(MPI_Finalize());
    return EXIT_SUCCESS;
}

/* Buffers: registered byte vectors, initially zero. */

struct buffer {
    starpu_data_handle_t handle;
    unsigned char *bytes;
    size_t size;
};

static inline struct buffer buffer_new(size_t size)
{
    struct buffer buffer = { .bytes = allocate(size), .size = size };

    starpu_vector_data_register(&buffer.handle, STARPU_MAIN_RAM, (uintptr_t)buffer.bytes, size, 1);
    return buffer; /* NOLINT(clang-analyzer-unix.Malloc): the bytes are in the result */
}

/* This and the next three wait for the buffer's earlier transfers. */
static inline void buffer_free(struct buffer buffer)
{
    starpu_data_unregister(buffer.handle);
    free(buffer.bytes);
}

/* Fill and keep busy: sends posted before starpu_data_release() form one multicast. */
static inline void buffer_hold(struct buffer buffer, int value)
{
    OK(starpu_data_acquire(buffer.handle, STARPU_W));
    fill(buffer.bytes, buffer.size, value);
}

static inline void buffer_fill(struct buffer buffer, int value)
{
    buffer_hold(buffer, value);
    starpu_data_release(buffer.handle);
}

static inline void buffer_verify(struct buffer buffer, int value)
{
    OK(starpu_data_acquire(buffer.handle, STARPU_R));
    verify(buffer.bytes, buffer.size, value);
    starpu_data_release(buffer.handle);
}

/* Transfers, on MPI_COMM_WORLD unless a communicator is given. */

static atomic_int callbacks;

static inline void count_callback(void *unused)
{
    (void)unused;
    callbacks++;
}

static inline void post_send(starpu_data_handle_t handle, int to, starpu_mpi_tag_t tag)
{
    OK(starpu_mpi_isend_detached(handle, to, tag, MPI_COMM_WORLD, NULL, NULL));
}

static inline void post_receive(starpu_data_handle_t handle, int from, starpu_mpi_tag_t tag)
{
    OK(starpu_mpi_irecv_detached(handle, from, tag, MPI_COMM_WORLD, NULL, NULL));
}

static inline void receive(starpu_data_handle_t handle, int from, starpu_mpi_tag_t tag)
{
    OK(starpu_mpi_recv(handle, from, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
}

/* Send to every other rank, holding the handle so that the sends are grouped. */
static inline void multicast(starpu_data_handle_t handle, starpu_mpi_tag_t tag, MPI_Comm comm)
{
    int self, size;

    OK(starpu_mpi_comm_rank(comm, &self));
    OK(starpu_mpi_comm_size(comm, &size));
    OK(starpu_data_acquire(handle, STARPU_RW));
    for (int to = 0; to < size; to++)
        if (to != self)
            OK(starpu_mpi_isend_detached(handle, to, tag, comm, NULL, NULL));
    starpu_data_release(handle);
}

/* Wait until every transfer posted on the handle has let go of it. */
static inline void settle(starpu_data_handle_t handle)
{
    OK(starpu_data_acquire(handle, STARPU_RW));
    starpu_data_release(handle);
}

/* Signals go through StarPU-MPI, so a rank in await() must accept early data. */
static inline void notify(int to)
{
    struct buffer token = buffer_new(1);

    post_send(token.handle, to, SIGNAL_TAG);
    buffer_free(token);
}

static inline void await(int from)
{
    struct buffer token = buffer_new(1);

    post_receive(token.handle, from, SIGNAL_TAG);
    buffer_free(token);
}

/*
 * Collective: multicast from rank 0. Ranks for which late() is true post
 * their receive after the sends have completed, the others before they start.
 */
static inline void broadcast(starpu_data_handle_t handle, bool (*late)(int rank))
{
    if (rank == 0) {
        for (int peer = 1; peer < ranks; peer++)
            if (!late(peer))
                await(peer);
        multicast(handle, TAG, MPI_COMM_WORLD);
        settle(handle);
        for (int peer = 1; peer < ranks; peer++)
            if (late(peer))
                notify(peer);
    } else if (late(rank)) {
        await(0);
        post_receive(handle, 0, TAG);
    } else {
        post_receive(handle, 0, TAG);
        notify(0);
    }
    settle(handle);
}

static inline bool nobody(int peer)
{
    (void)peer;
    return false;
}

static inline bool odd_ranks(int peer)
{
    return peer % 2 == 1;
}

static inline bool even_ranks(int peer)
{
    return peer % 2 == 0;
}

#endif
