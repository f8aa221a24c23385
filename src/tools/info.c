/* `ramify info`. */
#include <stdio.h>
#include <stdlib.h>

#include "engine/wire.h"
#include "ramify_config.h"
#include "tools/command.h"
#include "util/options.h"

int command_info(void)
{
    struct options options;
    char backend[PATH_MAX], value[OPTION_TEXT_SIZE];

    options_warn_of_unknown();
    if (!options_read(&options))
        return EXIT_USAGE;
    if (!locate_library(STARPU_MPI_SONAME, backend))
        return EXIT_FAILURE;
    printf("Ramify %s, wire protocol %d\n"
           "Backend: %s\n"
           "\n"
           "Built against:\n"
           "  StarPU %s\n"
           "  %s\n"
           "  hwloc %s\n"
           "\n"
           "Options:\n",
           PACKAGE_VERSION, WIRE_VERSION, backend, BUILT_WITH_STARPU, BUILT_WITH_MPI,
           BUILT_WITH_HWLOC);
    for (const struct option_spec *spec = option_specs; spec->name != NULL; spec++) {
        option_format(spec, &options, value);
        printf("  %s=%s\n", spec->name, value);
    }
    return EXIT_SUCCESS;
}
