#include "tools/launch/spawn.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <mpi.h>

#include "link/mpi_check.h"
#include "link/mpi_redirect.h"
#include "util/memory.h"

static char ramify[PATH_MAX];
static __typeof__(MPI_Comm_spawn) *mpi_spawn;
static __typeof__(MPI_Comm_spawn_multiple) *mpi_spawn_multiple;

static bool get_info(MPI_Info info, const char *key, char value[MPI_MAX_INFO_VAL + 1])
{
    int is_set = false;

    if (info != MPI_INFO_NULL)
        CHECK_MPI(PMPI_Info_get(info, key, MPI_MAX_INFO_VAL, value, &is_set));
    return is_set;
}

/* `path` is relative to the folder in which the process will start. */
static bool is_program(const char *path, MPI_Info info)
{
    char folder[MPI_MAX_INFO_VAL + 1], whole[2 * PATH_MAX];

    if (path[0] == '/' || !get_info(info, "wdir", folder))
        return access(path, X_OK) == 0;
    snprintf(whole, sizeof(whole), "%s/%s", folder, path);
    return access(whole, X_OK) == 0;
}

static bool search(const char *folders, const char *name, MPI_Info info, char path[PATH_MAX])
{
    for (const char *at = folders; at != NULL && *at != '\0'; at += *at == ':') {
        int length = (int)strcspn(at, ":");

        snprintf(path, PATH_MAX, "%.*s/%s", length, at, name);
        if (length > 0 && is_program(path, info))
            return true;
        at += length;
    }
    return false;
}

/* MPI looks in more places than `ramify run`. Returns false if the program is in none of them. */
static bool locate(const char *name, MPI_Info info, char path[PATH_MAX])
{
    char value[MPI_MAX_INFO_VAL + 1];
    bool has_folder = strchr(name, '/') != NULL;

    if (!has_folder && ((get_info(info, "path", value) && search(value, name, info, path)) ||
                        search(getenv("PATH"), name, info, path) || search(".", name, info, path)))
        return true;
    snprintf(path, PATH_MAX, "%s", name);
    return (has_folder && is_program(name, info)) || get_info(info, "host", value) ||
           get_info(info, "hostfile", value);
}

struct command_line {
    char *command, **arguments;
    char program[PATH_MAX];
};

/* A missing program is left for MPI to report. Free `arguments`. */
static void prefix(struct command_line *line, const char *program, char *const arguments[],
                   MPI_Info info)
{
    char *front[] = { "run", "--", line->program };
    bool is_found = program != NULL && locate(program, info, line->program);
    size_t added = is_found ? sizeof(front) / sizeof(*front) : 0, count = 0;

    while (arguments != MPI_ARGV_NULL && arguments[count] != NULL)
        count++;
    line->command = is_found ? ramify : (char *)program;
    line->arguments = allocate_zeroed(added + count + 1, sizeof(char *));
    for (size_t i = 0; i < added + count; i++)
        line->arguments[i] = i < added ? front[i] : arguments[i - added];
}

/* The other ranks' arguments may be anything. */
static bool is_root(int root, MPI_Comm comm)
{
    int rank;

    return comm != MPI_COMM_NULL && PMPI_Comm_rank(comm, &rank) == MPI_SUCCESS && rank == root;
}

static int spawn(const char *command, char *argv[], int processes, MPI_Info info, int root,
                 MPI_Comm comm, MPI_Comm *children, int codes[])
{
    struct command_line line;

    if (!is_root(root, comm))
        return mpi_spawn(command, argv, processes, info, root, comm, children, codes);
    prefix(&line, command, argv, info);

    int code =
        mpi_spawn(line.command, line.arguments, processes, info, root, comm, children, codes);

    free(line.arguments);
    return code;
}

static int spawn_multiple(int count, char *commands[], char **argvs[], const int processes[],
                          const MPI_Info infos[], int root, MPI_Comm comm, MPI_Comm *children,
                          int codes[])
{
    if (!is_root(root, comm) || count <= 0 || commands == NULL || infos == NULL)
        return mpi_spawn_multiple(count, commands, argvs, processes, infos, root, comm, children,
                                  codes);

    struct command_line *lines = allocate_zeroed((size_t)count, sizeof(*lines));
    char **new_commands = allocate_zeroed((size_t)count, sizeof(char *));
    char ***new_argvs = allocate_zeroed((size_t)count, sizeof(char **));

    for (int i = 0; i < count; i++) {
        prefix(&lines[i], commands[i], argvs != MPI_ARGVS_NULL ? argvs[i] : MPI_ARGV_NULL,
               infos[i]);
        new_commands[i] = lines[i].command;
        new_argvs[i] = lines[i].arguments;
    }

    int code = mpi_spawn_multiple(count, new_commands, new_argvs, processes, infos, root, comm,
                                  children, codes);

    for (int i = 0; i < count; i++)
        free(new_argvs[i]);
    free(new_argvs);
    free(new_commands);
    free(lines);
    return code;
}

void spawn_through(const char *command)
{
    snprintf(ramify, sizeof(ramify), "%s", command);
    MPI_REDIRECT(MPI_Comm_spawn, spawn, &mpi_spawn);
    MPI_REDIRECT(MPI_Comm_spawn_multiple, spawn_multiple, &mpi_spawn_multiple);
}
