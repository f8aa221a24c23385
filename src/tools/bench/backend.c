#include "tools/bench/backend.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "ramify_config.h"
#include "tools/command.h"
#include "tools/launch/launch.h"
#include "util/log.h"

static bool is_loaded_backend(const char *library)
{
    void *symbol = dlsym(RTLD_DEFAULT, "starpu_mpi_get_communication_tag");
    char path[PATH_MAX];
    Dl_info place;

    return symbol != NULL && dladdr(symbol, &place) != 0 &&
           realpath(place.dli_fname, path) != NULL && strcmp(path, library) == 0;
}

int backend_select(enum layer_choice layer, char *argv[])
{
    char ours[PATH_MAX];

    if (layer == LAYER_ENGINE)
        return EXIT_SUCCESS;
    if (!locate_library(STARPU_MPI_SONAME, ours))
        return EXIT_FAILURE;
    if (is_loaded_backend(ours) == (layer == LAYER_STARPU))
        return EXIT_SUCCESS;
    if (layer == LAYER_STOCK) {
        log_error("--layer stock, but Ramify's backend is loaded: leave out 'ramify run'");
        return EXIT_USAGE;
    }
    if (getenv(COMMAND_VARIABLE) != NULL) { /* this is the second try */
        log_error("the loader puts another StarPU-MPI in front of %s", ours);
        return EXIT_FAILURE;
    }
    return command_run(argv);
}
