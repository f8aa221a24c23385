#include "tools/launch/restart.h"

#include <string.h>

#include "ramify_config.h"
#include "tools/launch/bare.h"
#include "tools/launch/launch.h"

#define JOIN(buffer, ...) join(buffer, sizeof(buffer), (const char *const[]){ __VA_ARGS__, NULL })

static char *join(char *buffer, size_t size, const char *const parts[])
{
    for (buffer[0] = '\0'; *parts != NULL; parts++)
        bare_append(buffer, size, *parts);
    return buffer;
}

static char *drop_module(char *list)
{
    char *entry = list + strlen("LD_AUDIT="), *end = entry;

    for (const char *at = entry; *at != '\0'; at++) {
        if (bare_after(at, AUDIT_MODULE) != NULL) {
            at += strlen(AUDIT_MODULE) - 1;
            end = entry;
        } else if ((*end++ = *at) == ':')
            entry = end;
    }
    *end = '\0';
    return list;
}

/* With the kernel's command line: where the loader is the command, it has shortened ours. */
static void execute(char *const environment[])
{
    static const char file[] = "/proc/self/cmdline";
    char path[PATH_MAX];
    size_t size = 0, count = 0;

    for (size_t more; (more = bare_read(file, size, path, sizeof(path))) > 0; size += more)
        for (size_t i = 0; i < more; i++)
            count += path[i] == '\0';

    char line[size + 1], *arguments[count + 1], *at = line;

    if (bare_read(file, 0, line, size) != size || !bare_real_path("/proc/self/exe", path))
        return;
    for (size_t i = 0; i < count; i++, at += strlen(at) + 1)
        arguments[i] = at;
    arguments[count] = NULL;
    bare_execute(path, arguments, environment);
}

void restart_preloaded(const char *folder, const char *sanitizer)
{
    const char *modules = bare_variable("LD_AUDIT"), *preloads = bare_variable("LD_PRELOAD");
    const char *users = preloads != NULL ? preloads : "";
    char alias[BARE_ALIAS_SIZE];

    /* The loader splits LD_PRELOAD at spaces. */
    if (bare_find(folder, " ") != NULL && bare_alias(folder, alias))
        folder = alias;

    size_t size = strlen(modules) + strlen(users) + (size_t)2 * PATH_MAX, count = 0, kept = 0;
    char entries[4][size];

    while (bare_environment[count] != NULL)
        count++;

    char *environment[count + 4];

    for (char **entry = bare_environment; *entry != NULL; entry++)
        if (!bare_after(*entry, "LD_AUDIT=") && !bare_after(*entry, "LD_PRELOAD="))
            environment[kept++] = *entry;
    environment[kept++] = drop_module(JOIN(entries[0], "LD_AUDIT=", modules));
    environment[kept++] = JOIN(entries[1], "LD_PRELOAD=", users, ":", sanitizer, ":", folder, "/",
                               STARPU_MPI_SONAME, ":", folder, "/", RANK_LIBRARY);
    environment[kept++] = JOIN(entries[2], SAVED_PREFIX "LD_AUDIT=", modules);
    if (preloads != NULL)
        environment[kept++] = JOIN(entries[3], SAVED_PREFIX "LD_PRELOAD=", preloads);
    environment[kept] = NULL;
    execute(environment);
}
