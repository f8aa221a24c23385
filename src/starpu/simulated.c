/* This also stands in for start_mpi.c and binding.c. */
#include "starpu/simulated.h"

#include "starpu/seam/seam.h"

#include <core/simgrid.h>

#include "link/mpi_check.h"
#include "simgrid/actor.h"
#include "simgrid/requests.h"
#include "starpu/binding.h"
#include "starpu/lifecycle.h"
#include "starpu/start_mpi.h"
#include "util/log.h"

/* The front end enters each request here, for the stock backend's sake. */
starpu_pthread_wait_t _starpu_mpi_thread_wait;

/* StarPU's way to the program's main(). */
int smpi_simulated_main_(int argc, char *argv[]);

static struct _starpu_mpi_argc_argv *unused_arguments;

static void *run_main(void *status)
{
    *(int *)status = smpi_simulated_main_(*unused_arguments->argc, *unused_arguments->argv);
    return NULL;
}

int simulated_run_program(struct _starpu_mpi_argc_argv *arguments)
{
    static void *thread_specific[MAX_TSD + 1]; /* StarPU expects this of every actor */
    int status;

    unused_arguments = arguments;
    sg_actor_set_data(sg_actor_self(), thread_specific);
    starpu_pthread_wait_init(&_starpu_mpi_thread_wait);
    mpi_adopt_log();
    actor_serve(run_main, &status);
    requests_stop();
    if (mpi_is_running())
        CHECK_MPI(MPI_Finalize());
    return status;
}

void simulated_start(void)
{
    struct _starpu_mpi_argc_argv *arguments = unused_arguments;

    if (arguments == NULL)
        log_fatal("under SimGrid, StarPU-MPI can be initialised only once");
    unused_arguments = NULL;
    lifecycle_start(arguments);
}

/* The front end's own, which the build renames, leave out the call that starts the backend. */
int starpu_mpi_initialize(void)
{
    simulated_start();
    return 0;
}

int starpu_mpi_initialize_extended(int *rank, int *world_size)
{
    simulated_start();
    *rank = starpu_mpi_world_rank();
    *world_size = starpu_mpi_world_size();
    return 0;
}

/* MPI runs already. This is collective, so no start is late: that would need MPI_Improbe(). */
void start_mpi(struct _starpu_mpi_argc_argv *arguments)
{
    (void)arguments;
    requests_start();
}

/* An actor takes no core. */
bool binding_place_thread(void)
{
    return false;
}

void binding_warn_of_sharing(MPI_Comm initial)
{
    (void)initial;
}
