#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/command.h"
#include "util/log.h"

bool locate_command(char path[PATH_MAX])
{
    if (realpath("/proc/self/exe", path) != NULL)
        return true;
    log_error("cannot find this command's own file: %s", strerror(errno));
    return false;
}

/* Relative to the command, so that an installation can be staged or moved. */
bool locate_library(const char *name, char path[PATH_MAX])
{
    char self[PATH_MAX], wanted[2 * PATH_MAX];

    if (!locate_command(self))
        return false;
    snprintf(wanted, sizeof(wanted), "%s/%s/%s", dirname(self), LIBRARIES_FROM_COMMAND, name);
    if (realpath(wanted, path) == NULL) {
        log_error("the installation is incomplete: %s: %s", wanted, strerror(errno));
        return false;
    }
    return true;
}
