/* `ramify run`: become the program, so that its arguments, status and signals need no passing on.
 */
#include <errno.h>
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

/* Preloading wins over a program's RPATH, which LD_LIBRARY_PATH would not. What the user preloads
 * stays in front, where sanitizers and profilers need to be. */
static bool preload(const char *name)
{
    const char *earlier = getenv("LD_PRELOAD");
    char path[PATH_MAX], *list;

    if (!locate_library(name, path))
        return false;
    if (strpbrk(path, " :") != NULL) {
        log_error("cannot preload '%s': the loader splits paths at spaces and colons, so install "
                  "Ramify in a place that has none",
                  path);
        return false;
    }
    if (earlier == NULL)
        earlier = "";
    if (asprintf(&list, "%s%s%s", earlier, *earlier != '\0' ? ":" : "", path) < 0 ||
        setenv("LD_PRELOAD", list, 1) != 0)
        log_fatal("out of memory: cannot set LD_PRELOAD");
    free(list);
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
    if (options.raise_thread_level && !preload("libramify-preload.so"))
        return EXIT_FAILURE;
    if (!preload(STARPU_MPI_SONAME))
        return EXIT_FAILURE;
    execvp(program[0], program);

    int error = errno;

    log_error("cannot run '%s': %s", program[0], strerror(error));
    return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
}
