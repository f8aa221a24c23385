/* Transfers through StarPU-MPI's public interface. */
#include <starpu_mpi.h>

#include "link/mpi_check.h"
#include "tools/bench/job.h"
#include "tools/bench/layer.h"
#include "tools/bench/starpu_check.h"

static const double idle_nap = 500e-6;

static int idle_hook;

/* Ranks that all calibrate into one fresh STARPU_HOME can abort, so one on each host goes first. */
static void calibrate(void)
{
    MPI_Comm host;
    int rank, ranks;

    CHECK_MPI(MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host));
    CHECK_MPI(MPI_Comm_rank(host, &rank));
    CHECK_MPI(MPI_Comm_size(host, &ranks));
    if (rank == 0 && ranks > 1) {
        CHECK_STARPU(starpu_init(NULL));
        starpu_shutdown();
    }
    CHECK_MPI(MPI_Barrier(host));
    CHECK_MPI(MPI_Comm_free(&host));
}

/* Idle workers spin, and would take the cores from the communication that is being measured. */
static void start(void)
{
    static bool calibrated;

    if (!calibrated)
        calibrate();
    calibrated = true;
    CHECK_STARPU(starpu_mpi_init_conf(NULL, NULL, 0, MPI_COMM_WORLD, NULL));
    starpu_pause();
}

static void stop(void)
{
    starpu_resume();
    CHECK_STARPU(starpu_mpi_shutdown());
}

static unsigned nap(void *unused)
{
    (void)unused;
    job_sleep(idle_nap);
    return 1;
}

void workers_run(void)
{
    idle_hook = starpu_idle_hook_register(nap, NULL);
    starpu_resume();
}

void workers_pause(void)
{
    starpu_pause();
    starpu_idle_hook_deregister(idle_hook);
}

static void attach(struct buffer *buffer)
{
    starpu_data_handle_t handle;

    starpu_vector_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)buffer->bytes,
                                (uint32_t)buffer->size, 1);
    buffer->state = handle;
}

static void detach(struct buffer *buffer)
{
    starpu_data_unregister(buffer->state);
}

static void send_now(struct buffer *buffer, int rank, int tag)
{
    CHECK_STARPU(starpu_mpi_send(buffer->state, rank, tag, MPI_COMM_WORLD));
}

static void receive_now(struct buffer *buffer, int rank, int tag)
{
    MPI_Status status;

    CHECK_STARPU(starpu_mpi_recv(buffer->state, rank, tag, MPI_COMM_WORLD, &status));
}

static void post_send(struct buffer *buffer, int rank, int tag, int priority)
{
    CHECK_STARPU(starpu_mpi_isend_detached_prio(buffer->state, rank, tag, priority, MPI_COMM_WORLD,
                                                NULL, NULL));
}

static void note_arrival(void *buffer)
{
    ((struct buffer *)buffer)->arrived = job_now();
}

static void post_receive(struct buffer *buffer, int rank, int tag)
{
    CHECK_STARPU(starpu_mpi_irecv_detached(buffer->state, rank, tag, MPI_COMM_WORLD,
                                           buffer->timed ? note_arrival : NULL, buffer));
}

static void post_multicast(struct buffer *buffer, const int *ranks, int count, int tag, bool ready)
{
    if (!ready)
        CHECK_STARPU(starpu_data_acquire(buffer->state, STARPU_RW));
    for (int i = 0; i < count; i++)
        post_send(buffer, ranks[i], tag, 0);
    if (!ready)
        starpu_data_release(buffer->state);
}

static void wait_for(struct buffer *buffer)
{
    CHECK_STARPU(starpu_data_acquire(buffer->state, STARPU_RW));
    starpu_data_release(buffer->state);
}

/* Only after the waits: stock 1.3.10 can hang here while a detached receive is pending. */
static void settle(void)
{
    CHECK_STARPU(starpu_mpi_wait_for_all(MPI_COMM_WORLD));
}

const struct layer starpu_layer = {
    .start = start,
    .stop = stop,
    .attach = attach,
    .detach = detach,
    .send = send_now,
    .receive = receive_now,
    .post_send = post_send,
    .post_receive = post_receive,
    .post_multicast = post_multicast,
    .wait = wait_for,
    .settle = settle,
};
