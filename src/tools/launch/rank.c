/* What `ramify run` does in a process that starts MPI: see launch.h. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <mpi.h>

#include "endpoint/finalization.h"
#include "link/mpi_check.h"
#include "link/thread_level.h"
#include "tools/launch/launch.h"
#include "tools/launch/spawn.h"
#include "util/elf.h"
#include "util/log.h"
#include "util/memory.h"

static void leave_environment(void)
{
    const char *list = getenv("LD_AUDIT");

    unsetenv(COMMAND_VARIABLE);
    if (list == NULL)
        return;

    char *entries = strdupa(list), *rest = entries, *kept = allocate(strlen(list) + 2);
    char *end = kept;

    for (const char *entry; (entry = strsep(&rest, ":")) != NULL;)
        if (*entry != '\0' && strcmp(basename(entry), AUDIT_MODULE) != 0)
            end += sprintf(end, ":%s", entry);
    if ((end == kept ? unsetenv("LD_AUDIT") : setenv("LD_AUDIT", kept + 1, 1)) != 0)
        log_fatal("out of memory: cannot set LD_AUDIT");
    free(kept);
}

/* Not memmem(): the address sanitizer forbids reading the gaps between a program's constants. */
__attribute__((no_sanitize("address"))) static bool holds(const char *bytes, size_t size,
                                                          const char *text)
{
    for (size_t at = 0; at < size; at++)
        for (size_t i = 0; at + i < size && bytes[at + i] == text[i]; i++)
            if (text[i + 1] == '\0')
                return true;
    return false;
}

/* A stripped file has no name of StarPU-MPI's left, but it has this message of the front end's. */
static bool has_own_starpu_mpi(const struct elf_object *object, void *path)
{
    static const char message[] = "_Init_thread level =";

    if (!elf_imports(object, "MPI_Init_thread") || elf_contains(object, message))
        return false;
    for (size_t i = 0; i < object->segment_count; i++) {
        const ElfW(Phdr) *segment = &object->segments[i];

        if (segment->p_type == PT_LOAD && (segment->p_flags & (PF_R | PF_W)) == PF_R &&
            holds(elf_address(object, segment->p_vaddr), segment->p_filesz, message)) {
            *(const char **)path = object->path[0] != '\0' ? object->path : "the program";
            return true;
        }
    }
    return false;
}

/* The first one counts: the backend may have been preloaded behind the program's own. */
static bool is_starpu_mpi(const struct elf_object *object, void *static_user)
{
    return elf_defines(object, "ramify_starpu_fetch") || has_own_starpu_mpi(object, static_user);
}

static void warn_of_own_starpu_mpi(const char *path)
{
    int rank;

    CHECK_MPI(PMPI_Comm_rank(MPI_COMM_WORLD, &rank));
    if (rank == 0)
        log_warning("Ramify is not in use, because %s has a static StarPU-MPI: link it with "
                    "$(pkg-config --libs ramify-starpu) instead, or with the shared libstarpumpi",
                    path);
}

int ramify_rank_init(init_thread_function *init, int *argc, char ***argv, const int *required,
                     int *provided)
{
    int level = required != NULL ? *required : thread_level_default();
    const char *command = getenv(COMMAND_VARIABLE), *static_user = NULL;
    bool runs_stock = elf_visit(is_starpu_mpi, &static_user) && static_user != NULL;

    if (command != NULL)
        spawn_through(command);
    leave_environment();

    int code = runs_stock ? init(argc, argv, level, provided)
                          : thread_level_init_raised(init, argc, argv, level, provided);

    if (code != MPI_SUCCESS)
        return code;
    finalization_prepare();
    if (runs_stock)
        warn_of_own_starpu_mpi(static_user);
    return code;
}
