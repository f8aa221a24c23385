/* `ramify run`: become the program, so that its arguments, status and signals need no passing on.
 */
#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ramify_config.h"
#include "tools/command.h"
#include "util/log.h"
#include "util/options.h"

/* As shells have them. */
enum {
    EXIT_CANNOT_EXECUTE = 126,
    EXIT_NOT_FOUND = 127
};

/* What the user has there stays in front, where sanitizers and profilers need to be. */
static void append_to(const char *variable, const char *entry)
{
    const char *earlier = getenv(variable);
    char *list;

    if (earlier == NULL)
        earlier = "";
    if (asprintf(&list, "%s%s%s", earlier, *earlier != '\0' ? ":" : "", entry) < 0 ||
        setenv(variable, list, 1) != 0)
        log_fatal("out of memory: cannot set %s", variable);
    free(list);
}

/* Preloading wins over a program's RPATH, which LD_LIBRARY_PATH would not. But LD_PRELOAD is split
 * at spaces, so in a folder that has one the loader must search, for a name that only we use. */
static bool preload(const char *name, const char *unique_name)
{
    char path[PATH_MAX];

    if (!locate_library(name, path))
        return false;

    bool search = strchr(path, ' ') != NULL;
    const char *separator = strpbrk(path, search ? ":;" : ":");

    if (separator != NULL) {
        log_error("cannot preload '%s': the loader splits paths at '%c', so move Ramify to a place "
                  "that has none",
                  path, *separator);
        return false;
    }
    if (search) {
        if (!locate_library(unique_name, path))
            return false;
        append_to("LD_LIBRARY_PATH", dirname(path));
    }
    append_to("LD_PRELOAD", search ? unique_name : path);
    return true;
}

int command_run(char *const program[])
{
    struct options options;

    options_warn_of_unknown();
    if (!options_read(&options))
        return EXIT_USAGE;
    if (setenv(OPTIONS_WARNED_MARK, "1", 1) != 0)
        log_fatal("out of memory: cannot set %s", OPTIONS_WARNED_MARK);
    if (options.raise_thread_level && !preload("libramify-preload.so", "libramify-preload.so"))
        return EXIT_FAILURE;
    if (!preload(STARPU_MPI_SONAME, "ramify-" STARPU_MPI_SONAME))
        return EXIT_FAILURE;
    execvp(program[0], program);

    int error = errno;

    log_error("cannot run '%s': %s", program[0], strerror(error));
    return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
}
