#include "link/mpi_redirect.h"

#include <errno.h>
#include <string.h>

#include "util/log.h"

struct redirection {
    const char *name;
    elf_function *replacement, **original;
};

/* Profilers define PMPI_ names too, but only of what they must catch from Fortran. */
static bool is_mpi_with(const struct elf_object *object, void *name)
{
    return elf_defines(object, "PMPI_Get_version") && elf_defines(object, name);
}

bool mpi_defines(const char *name)
{
    return elf_visit(is_mpi_with, (void *)name);
}

static bool replace_in_mpi(const struct elf_object *object, void *argument)
{
    const struct redirection *redirection = argument;

    if (!is_mpi_with(object, (void *)redirection->name))
        return false;
    *redirection->original = elf_definition(object, redirection->name);
    return elf_replace_definition(object, redirection->name, redirection->replacement);
}

static bool fails_to_rebind(const struct elf_object *object, void *argument)
{
    const struct redirection *redirection = argument;

    return !elf_rebind(object, redirection->name, *redirection->original, redirection->replacement);
}

void mpi_redirect_symbol(const char *name, elf_function *replacement, elf_function **original)
{
    struct redirection redirection = { name, replacement, original };

    errno = ENOENT;
    if (!elf_visit(replace_in_mpi, &redirection) || elf_visit(fails_to_rebind, &redirection))
        log_fatal("cannot redirect %s of a shared MPI library: %s", name, strerror(errno));
}
