/*
 * Preloaded by `ramify run`: raises the program's thread level to MPI_THREAD_MULTIPLE, so that the
 * progress thread may relay while the program is inside MPI. Open MPI's Fortran bindings call the
 * PMPI_ names; C programs go on through the MPI_ names, so that profilers still see them.
 */
#include <dlfcn.h>
#include <stddef.h>

#include <mpi.h>

#include "util/log.h"
#include "util/options.h"

typedef int init_thread_function(int *argc, char ***argv, int required, int *provided);

static int init_raised(const char *name, int *argc, char ***argv, int required, int *provided)
{
    init_thread_function *next = (init_thread_function *)dlsym(RTLD_NEXT, name);
    struct options options;
    int unreported;

    if (next == NULL)
        log_fatal("no MPI library defines %s", name);
    if (!options_read(&options))
        log_fatal("cannot start with these options");
    return next(argc, argv, options.raise_thread_level ? MPI_THREAD_MULTIPLE : required,
                provided != NULL ? provided : &unreported);
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    return init_raised("MPI_Init_thread", argc, argv, required, provided);
}

int PMPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    return init_raised("PMPI_Init_thread", argc, argv, required, provided);
}

int MPI_Init(int *argc, char ***argv)
{
    return init_raised("MPI_Init_thread", argc, argv, MPI_THREAD_SINGLE, NULL);
}

int PMPI_Init(int *argc, char ***argv)
{
    return init_raised("PMPI_Init_thread", argc, argv, MPI_THREAD_SINGLE, NULL);
}
