/* `ramify bench`: become the program that has the benchmarks. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/command.h"
#include "util/log.h"
#include "util/options.h"

int command_bench(char *argv[])
{
    static char path[PATH_MAX];
    struct options options;

    if (!options_read(&options))
        return EXIT_USAGE;
    if (!locate_library("ramify-bench", path))
        return EXIT_FAILURE;
    argv[0] = path;
    execv(path, argv);
    log_error("cannot run '%s': %s", path, strerror(errno));
    return EXIT_FAILURE;
}
