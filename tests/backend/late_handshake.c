/* ranks: 2. A barrier and a shutdown complete their messages, though traffic on a duplicate of the
 * initial communicator is far slower than that on others, as MPI allows. With `finalize`,
 * MPI_Finalize() takes the place of the shutdown. With `long`, the delay is of many seconds. */
#include <pthread.h>

#include "backend/case.h"

enum {
    DELAY = 500, /* milliseconds */
    LONG_DELAY = 11000,
};

static MPI_Comm slow_comm = MPI_COMM_NULL;
static unsigned delay = DELAY;

static struct {
    pthread_t thread;
    atomic_bool is_held;
    uint64_t number;
    int rank, tag;
} handshake;

static void *pass_on(void *unused)
{
    nap(delay);
    OK(PMPI_Send(&handshake.number, 1, MPI_UINT64_T, handshake.rank, handshake.tag, slow_comm));
    return unused;
}

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    if (comm != slow_comm)
        return NEXT(MPI_Isend)(buf, count, datatype, dest, tag, comm, request);
    EXPECT(datatype == MPI_UINT64_T && count == 1 && !handshake.is_held, "that is no handshake");
    handshake.number = *(const uint64_t *)buf;
    handshake.rank = dest;
    handshake.tag = tag;
    OK(pthread_create(&handshake.thread, NULL, pass_on, NULL));
    handshake.is_held = true;
    return NEXT(MPI_Isend)(NULL, 0, MPI_BYTE, MPI_PROC_NULL, tag, comm, request);
}

/* The handle goes when its transfer has ended, so that nothing here has to wait for that. */
static void post_transfer(unsigned char bytes[], int value, bool is_consistent)
{
    starpu_data_handle_t handle;

    introduce(slow_comm);
    starpu_vector_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)bytes, LARGE, 1);
    if (!is_consistent) /* which would make a task of the transfer, and those are awaited anyway */
        starpu_data_set_sequential_consistency_flag(handle, 0);
    if (rank == 0) {
        fill(bytes, LARGE, value);
        OK(starpu_mpi_isend_detached(handle, 1, TAG, slow_comm, count_callback, NULL));
    } else {
        OK(starpu_mpi_irecv_detached(handle, 0, TAG, slow_comm, count_callback, NULL));
    }
    starpu_data_unregister_submit(handle);
}

static void check_transfer(const unsigned char bytes[], int value)
{
    EXPECT(callbacks == value, "transfer %d has not completed", value);
    verify(bytes, LARGE, value);
    if (rank == 0) {
        EXPECT(atomic_exchange(&handshake.is_held, false), "no handshake was held back");
        OK(pthread_join(handshake.thread, NULL));
    }
}

static void finalize_without_shutdown(unsigned char bytes[])
{
    OK(MPI_Comm_dup(MPI_COMM_WORLD, &slow_comm));
    start_starpu();
    post_transfer(bytes, 1, false);
    OK(MPI_Finalize());
    check_transfer(bytes, 1);
    if (SINCE_1_4) /* the older one calls MPI itself here */
        stop_starpu();
}

int main(int argc, char **argv)
{
    static unsigned char bytes[LARGE];
    const char *mode = argc > 1 ? argv[1] : "";

    start_mpi(2, MPI_THREAD_MULTIPLE);
    if (strcmp(mode, "finalize") == 0) {
        finalize_without_shutdown(bytes);
        return EXIT_SUCCESS;
    }
    for (int value = 1; value <= 2; value++) {
        OK(MPI_Comm_dup(MPI_COMM_WORLD, &slow_comm));
        start_starpu();
        if (value == 2 && strcmp(mode, "long") == 0)
            delay = LONG_DELAY;
        post_transfer(bytes, value, argc == 1);
        if (value == 1) {
            OK(starpu_mpi_wait_for_all(slow_comm));
            check_transfer(bytes, value);
        }
        stop_starpu();
        if (value == 2)
            check_transfer(bytes, value);
        OK(MPI_Comm_free(&slow_comm));
    }
    OK(MPI_Finalize());
    return EXIT_SUCCESS;
}
