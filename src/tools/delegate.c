/* Subcommands that are programs of their own, installed beside the backend. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/command.h"
#include "util/log.h"
#include "util/options.h"

static int become(const char *program, char *argv[])
{
    static char path[PATH_MAX];

    if (!locate_library(program, path))
        return EXIT_FAILURE;
    argv[0] = path;
    execv(path, argv);
    log_error("cannot run '%s': %s", path, strerror(errno));
    return EXIT_FAILURE;
}

int command_bench(char *argv[])
{
    struct options options;

    return options_read(&options) ? become("ramify-bench", argv) : EXIT_USAGE;
}

int command_enable(char *argv[])
{
    return become("ramify-enable", argv);
}
