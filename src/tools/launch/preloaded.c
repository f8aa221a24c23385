/* What stands in for the audit module in a process that has done without it: see restart.h. */
#include <string.h>
#include <unistd.h>

#include "link/mpi_redirect.h"
#include "tools/launch/launch.h"
#include "tools/launch/mpi_kind.h"

static __typeof__(MPI_Init_thread) *mpi_init_thread;

static int init_thread(int *argc, char ***argv, int required, int *provided)
{
    return ramify_rank_init(mpi_init_thread, argc, argv, &required, provided);
}

static int init(int *argc, char ***argv)
{
    int provided;

    return ramify_rank_init(mpi_init_thread, argc, argv, NULL, &provided);
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The process may be a wrapper. Shells have a setenv() of their own, which does not work yet. */
static bool restore_environment(void)
{
    char **entry = environ, **kept = environ;

    while (entry != NULL && *entry != NULL && !starts_with(*entry, SAVED_PREFIX "LD_AUDIT="))
        entry++;
    if (entry == NULL || *entry == NULL)
        return false;
    for (entry = environ; *entry != NULL; entry++)
        if (starts_with(*entry, SAVED_PREFIX))
            *kept++ = *entry + strlen(SAVED_PREFIX);
        else if (!starts_with(*entry, "LD_AUDIT=") && !starts_with(*entry, "LD_PRELOAD="))
            *kept++ = *entry;
    while (kept < entry)
        *kept++ = NULL;
    return true;
}

static bool is_other_mpi(const struct elf_object *object, void *unused)
{
    (void)unused;
    return starts_with(basename(object->path), "libmpi") && is_mpi(object) && !is_our_kind(object);
}

__attribute__((constructor)) static void take_over(void)
{
    __typeof__(MPI_Init) *mpi_init;

    if (!restore_environment() || elf_visit(is_other_mpi, NULL))
        return;
    MPI_REDIRECT(MPI_Init_thread, init_thread, &mpi_init_thread);
    MPI_REDIRECT(MPI_Init, init, &mpi_init);
}
