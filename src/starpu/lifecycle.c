#include "starpu/lifecycle.h"

#include "starpu/seam/seam.h"

#include <starpu_mpi_cache.h>
#include <starpu_mpi_datatype.h>
#include <starpu_mpi_init.h>
#include <starpu_mpi_select_node.h>
#include <starpu_mpi_stats.h>

#include "endpoint/patience.h"
#include "link/mpi_check.h"
#include "starpu/backend.h"
#include "starpu/binding.h"
#include "starpu/comm/channel.h"
#include "starpu/comm/foreign.h"
#include "starpu/gpu/gpu.h"
#include "starpu/idle.h"
#include "starpu/interest.h"
#include "starpu/request_counters.h"
#include "starpu/run.h"
#include "starpu/seam/libraries.h"
#include "starpu/start_mpi.h"
#include "starpu/trace.h"
#include "util/log.h"

static bool owns_mpi;
static struct run *run;

struct start {
    struct _starpu_mpi_argc_argv *arguments;
    struct progress *progress;
    struct options options;
};

/* The front end reaches into handles, at offsets that follow from how StarPU was configured. */
static void check_starpu_matches(void)
{
    starpu_data_handle_t handle;
    int major, minor, release;

    starpu_get_version(&major, &minor, &release);
    if (major != STARPU_MAJOR_VERSION || minor != STARPU_MINOR_VERSION ||
        release != STARPU_RELEASE_VERSION)
        log_fatal("this program runs on StarPU %d.%d.%d, but Ramify was built for %d.%d.%d", major,
                  minor, release, STARPU_MAJOR_VERSION, STARPU_MINOR_VERSION,
                  STARPU_RELEASE_VERSION);
    starpu_void_data_register(&handle);
    starpu_data_set_user_data(handle, &backend);
    if (handle->user_data != &backend)
        log_fatal("the StarPU library in use was configured differently from the one that Ramify "
                  "was built for: rebuild Ramify with --with-starpu-build");
    starpu_data_unregister(handle);
}

static void start_on_thread(void *argument, struct completion done)
{
    struct start *start = argument;
    MPI_Comm comm = start->arguments->comm;

    _starpu_mpi_env_init();

    bool reserved_core = binding_place_thread();

    if (owns_mpi) {
        gpu_before_mpi();
        start_mpi(start->arguments);
        if (reserved_core) /* MPI may have changed the binding */
            binding_place_thread();
    }
#ifndef STARPU_SIMGRID /* there, the front end has done it */
    _starpu_mpi_do_initialize(start->arguments);
#endif
    binding_warn_of_sharing(comm);
    _starpu_mpi_comm_amounts_init(comm);
    _starpu_mpi_cache_init(comm);
    _starpu_mpi_select_node_init();
    _starpu_mpi_datatype_init();
    seam_started();
    trace_start(start->progress, comm);

    backend_initial_comm = comm;
    run = run_start(start->progress, comm, &start->options, reserved_core);
    gpu_start(backend.endpoint);
    exchanger_hold(
        backend.endpoint->exchanger); /* tasks may start exchanges until the shutdown ends */
    backend.endpoint->program = interest_program;
    channels_start(comm);
    foreign_start();
    completion_run(done);
}

int lifecycle_start(struct _starpu_mpi_argc_argv *arguments)
{
    struct start start = { .arguments = arguments };

    libraries_check();
    if (backend.progress != NULL)
        log_fatal("StarPU-MPI is already running: shut it down before initialising it again");
    owns_mpi = arguments->initialize_mpi;
    if (!owns_mpi)
        mpi_adopt_log();
    if (!options_read(&start.options))
        log_fatal("cannot start with these options");
    check_starpu_matches();
    start.progress = progress_create();
    idle_workers_calm();
    progress_call(start.progress, start_on_thread, &start);
    run_await_trees(run);
    idle_workers_dismiss();
    if (start.options.progress == PROGRESS_BY_WORKERS)
        idle_workers_enlist(start.progress);
    free(arguments);
    return 0;
}

static void stop_on_thread(void *unused, struct completion done)
{
    (void)unused;
    trace_stop(backend.progress);
    if (owns_mpi)
        CHECK_MPI(MPI_Finalize());
    completion_run(done);
}

/* Peers on foreign communicators take no part in our shutdown, so those transfers are awaited. */
static void await_tasks_and_their_requests(void)
{
    uint64_t posted;

    do {
        posted = request_counter_await(REQUESTS_READY);
        request_counter_await(REQUESTS_FOREIGN_FINISHED);
        starpu_task_wait_for_all();
    } while (request_counter_read(REQUESTS_POSTED) != posted);
}

static void check_for_jobs(void *has_none, struct completion done)
{
    *(bool *)has_none = progress_has_only_calls(backend.progress);
    completion_run(done);
}

/* Whether no transfer, exchange or task is left that could start another. */
static bool is_idle(void *unused)
{
    uint64_t submissions = progress_submissions(backend.progress);
    bool has_none;

    (void)unused;
    progress_call(backend.progress, check_for_jobs, &has_none);
    if (!has_none)
        return false;
    starpu_task_wait_for_all();
    return progress_submissions(backend.progress) == submissions &&
           request_counter_read(REQUESTS_POSTED) == request_counter_read(REQUESTS_FINISHED);
}

/* Whether the shutdown may return before the other ranks have begun theirs. With trees, a rank
 * that has left still takes part in closing. Without, it cannot, so none may wait for that. */
static bool prepare_to_leave(void)
{
    if (backend.endpoint->closed || owns_mpi || trace_is_on())
        return false;
    if (backend.endpoint->is_multiple)
        return is_idle(NULL);
    if (!seam_shutdown_is_local)
        return false;
    while (!wait_a_while(is_idle, NULL))
        continue;
    return true;
}

void lifecycle_stop(void **unused)
{
    (void)unused;
    backend_require_blocking_allowed("starpu_mpi_shutdown");
    request_counter_await(REQUESTS_FOREIGN_FINISHED);
    idle_workers_dismiss();
    idle_workers_calm();
    if (prepare_to_leave()) {
        run_leave(run);
    } else {
        run_close(run, await_tasks_and_their_requests);
        progress_call(backend.progress, stop_on_thread, NULL);
        run_destroy(run);
    }
    idle_workers_dismiss();
    _starpu_mpi_datatype_shutdown();
    backend = (struct backend){ 0 };
}

/* STARPU_MPI_DRIVER_CALL_FREQUENCY is ignored: a task on the progress thread would stall relaying.
 */
void lifecycle_configure(struct starpu_conf *conf)
{
    (void)conf;
}

int lifecycle_reserve_core(void)
{
    return 1;
}

/* Communicators are met at their first transfer instead. */
void lifecycle_register_comm(MPI_Comm comm)
{
    (void)comm;
}
