#include "starpu/start_mpi.h"

#include "starpu/seam/seam.h"

#include <starpu_mpi_init.h>

#include "endpoint/finalization.h"
#include "link/mpi_check.h"
#include "link/mpi_redirect.h"
#include "link/thread_level.h"
#include "starpu/seam/libraries.h"

/* Since StarPU 1.4.8. */
extern int _starpu_mpi_thread_multiple_send __attribute__((weak));

static init_thread_function *mpi_init_thread;
static bool starpu_starts_mpi;

static int init_thread(int *argc, char ***argv, int required, int *provided)
{
    int code = starpu_starts_mpi
                   ? thread_level_init_raised(mpi_init_thread, argc, argv, required, provided)
                   : mpi_init_thread(argc, argv, required, provided);

    if (code == MPI_SUCCESS)
        finalization_prepare();
    return code;
}

static int init(int *argc, char ***argv)
{
    int provided;

    return init_thread(argc, argv, thread_level_default(), &provided);
}

/* The check comes this early because the program's first call into a wrong library may crash. */
__attribute__((constructor)) static void await_mpi(void)
{
    int (*mpi_init)(int *argc, char ***argv);
    int initialized, finalized;

    libraries_check();
    CHECK_MPI(PMPI_Initialized(&initialized));
    CHECK_MPI(PMPI_Finalized(&finalized));
    if (!initialized) {
        MPI_REDIRECT(MPI_Init_thread, init_thread, &mpi_init_thread);
        MPI_REDIRECT(MPI_Init, init, &mpi_init);
    } else if (!finalized) {
        finalization_prepare();
    }
}

/* Profilers and the program see the front end's request. */
void start_mpi(struct _starpu_mpi_argc_argv *arguments)
{
    bool sends_from_any_thread =
        &_starpu_mpi_thread_multiple_send != NULL && _starpu_mpi_thread_multiple_send;
    int provided;

    starpu_starts_mpi = true;
    CHECK_MPI(MPI_Init_thread(arguments->argc, arguments->argv,
                              sends_from_any_thread ? MPI_THREAD_MULTIPLE : MPI_THREAD_SERIALIZED,
                              &provided));
    mpi_adopt_log();
    arguments->initialize_mpi = 0;
}
