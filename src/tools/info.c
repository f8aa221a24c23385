/* `ramify info`. */
#include <stdio.h>
#include <stdlib.h>

#include "engine/wire.h"
#include "ramify_config.h"
#include "tools/command.h"
#include "util/options.h"

/* MPI knows more once it has started, and the statistics then tell. */
static const char *gpu_path(void)
{
    if (GPU_DIRECT_OBSTACLE[0] != '\0')
        return "through the host, because " GPU_DIRECT_OBSTACLE;

    const char *wish = getenv("STARPU_MPI_GPUDIRECT");

    if (wish != NULL && *wish != '\0' && strtol(wish, NULL, 10) == 0)
        return "through the host, because STARPU_MPI_GPUDIRECT is 0";
    return "direct, if MPI finds the GPU when it starts";
}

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
           "GPU data: %s\n"
           "\n"
           "Built against:\n"
           "  StarPU %s\n"
           "  %s\n"
           "  hwloc %s\n"
           "\n"
           "Options:\n",
           PACKAGE_VERSION, WIRE_VERSION, backend, gpu_path(), BUILT_WITH_STARPU, BUILT_WITH_MPI,
           BUILT_WITH_HWLOC);
    for (const struct option_spec *spec = option_specs; spec->name != NULL; spec++) {
        option_format(spec, &options, value);
        printf("  %s=%s\n", spec->name, value);
    }
    return EXIT_SUCCESS;
}
