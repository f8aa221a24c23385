#include "link/thread_level.h"

#include <stdlib.h>
#include <string.h>

#include <mpi.h>

#include "link/mpi_history.h"
#include "link/mpi_redirect.h"
#include "link/thread_obstacles.h"
#include "util/log.h"
#include "util/options.h"

static int asked_level;
static int (*query_mpi)(int *provided);

int thread_level_default(void)
{
#ifdef OPEN_MPI
    const char *text = getenv("OMPI_MPI_THREAD_LEVEL");
    long level = text != NULL ? strtol(text, NULL, 10) : MPI_THREAD_SINGLE;

    return level >= MPI_THREAD_SINGLE && level <= MPI_THREAD_MULTIPLE ? (int)level
                                                                      : MPI_THREAD_MULTIPLE;
#else
    const char *text = getenv("MPIR_CVAR_DEFAULT_THREAD_LEVEL");

    return text == NULL                                     ? MPI_THREAD_SINGLE
           : strcasecmp(text, "MPI_THREAD_MULTIPLE") == 0   ? MPI_THREAD_MULTIPLE
           : strcasecmp(text, "MPI_THREAD_SERIALIZED") == 0 ? MPI_THREAD_SERIALIZED
           : strcasecmp(text, "MPI_THREAD_FUNNELED") == 0   ? MPI_THREAD_FUNNELED
                                                            : MPI_THREAD_SINGLE;
#endif
}

/* A profiling layer sees the progress thread's polls at any time, so it must know the real level.
 * One that wraps the query too is asking for the program. */
static bool is_profiler(const struct elf_object *object, void *unused)
{
    (void)unused;
    return elf_defines(object, "MPI_Testsome") && !elf_defines(object, "MPI_Query_thread");
}

static int query_thread(int *provided)
{
    int code = query_mpi(provided);

    if (code == MPI_SUCCESS && !elf_visit_at(__builtin_return_address(0), is_profiler, NULL))
        *provided = asked_level;
    return code;
}

int thread_level_init_raised(init_thread_function *init, int *argc, char ***argv, int required,
                             int *provided)
{
    struct mpi_history *history = mpi_history();
    struct options options;

    if (!options_read(&options))
        log_fatal("cannot start with these options");
    if (!options.raise_thread_level || required < MPI_THREAD_SINGLE ||
        required >= MPI_THREAD_MULTIPLE || provided == NULL)
        return init(argc, argv, required, provided);

    const char *obstacle = thread_obstacles_find();
    int level = obstacle != NULL ? MPI_THREAD_SERIALIZED : MPI_THREAD_MULTIPLE;
    int code = init(argc, argv, level, provided);

    thread_obstacles_release();
    history->obstacle_to_raising = obstacle;
    if (code == MPI_SUCCESS && level > required && *provided == level &&
        !thread_level_is_imposed()) {
        history->level_was_raised = true;
        *provided = asked_level = required;
        MPI_REDIRECT(MPI_Query_thread, query_thread, &query_mpi);
    }
    return code;
}
