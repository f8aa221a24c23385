/* `ramify run`: become the program, so that its arguments, status and signals need no passing on.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ramify_config.h"
#include "tools/command.h"
#include "tools/compare/side.h"
#include "tools/launch/launch.h"
#include "util/log.h"
#include "util/options.h"

/* As shells have them. */
enum {
    EXIT_CANNOT_EXECUTE = 126,
    EXIT_NOT_FOUND = 127
};

enum {
    LONGEST_MODULE_PATH = 254
};

void set_variable(const char *name, const char *value)
{
    if (setenv(name, value, 1) != 0)
        log_fatal("out of memory: cannot set %s", name);
}

/* The user's own modules stay in front. Ours is there already if a wrapper has run us again. */
static bool add_audit_module(void)
{
    const char *earlier = getenv("LD_AUDIT");
    char path[PATH_MAX], *list;

    if (!locate_library(STARPU_MPI_SONAME, path) || !locate_library(RANK_LIBRARY, path) ||
        !locate_library(AUDIT_MODULE, path))
        return false;
    if (strchr(path, ':') != NULL) {
        log_error("cannot use '%s': the loader splits paths at ':', so move Ramify to a place that "
                  "has none",
                  path);
        return false;
    }
    if (strlen(path) > LONGEST_MODULE_PATH) {
        log_error("cannot use '%s': the loader ignores a path of over %d bytes, so move Ramify",
                  path, LONGEST_MODULE_PATH);
        return false;
    }
    if (earlier == NULL)
        earlier = "";
    if (strstr(earlier, AUDIT_MODULE) != NULL)
        return true;
    if (asprintf(&list, "%s%s%s", earlier, *earlier != '\0' ? ":" : "", path) < 0)
        log_fatal("out of memory: cannot set LD_AUDIT");
    set_variable("LD_AUDIT", list);
    free(list);
    return true;
}

static bool bring_ramify_in(void)
{
    char command[PATH_MAX];

    if (!locate_command(command) || !add_audit_module())
        return false;
    set_variable(COMMAND_VARIABLE, command);
    return true;
}

int command_run(char *const program[])
{
    struct options options;

    options_warn_of_unknown();
    if (!options_read(&options))
        return EXIT_USAGE;
    set_variable(OPTIONS_WARNED_MARK, "1");
    if (is_compared()) /* on stock too, to find out if the program has Ramify by itself */
        set_variable("RAMIFY_STATS", "1");
    if (!is_compared_on_stock() && !bring_ramify_in())
        return EXIT_FAILURE;
    execvp(program[0], program);

    int error = errno;

    log_error("cannot run '%s': %s", program[0], strerror(error));
    return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
}
