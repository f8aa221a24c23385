#include "starpu/seam/libraries.h"

#include "util/elf.h"
#include "util/log.h"

struct search {
    const char *symbol, *first, *second;
};

static bool is_second_definer(const struct elf_object *object, void *argument)
{
    struct search *search = argument;

    if (object->path[0] != '\0' && elf_defines(object, search->symbol))
        *(search->first == NULL ? &search->first : &search->second) = object->path;
    return search->second != NULL;
}

/* Libraries are known by a symbol, since their names vary; tools intercept none of ours. Asking
 * dlopen() from a constructor could reset their thread-local variables. */
static void require_one(const char *library, const char *symbol)
{
    struct search search = { .symbol = symbol };

    if (elf_visit(is_second_definer, &search))
        log_fatal("two different %s libraries are loaded, %s and %s: build Ramify against the one "
                  "that the program uses",
                  library, search.first, search.second);
}

void libraries_check(void)
{
    require_one("StarPU", "starpu_get_version");
    require_one("StarPU-MPI", "starpu_mpi_get_communication_tag");
    require_one("MPI", "PMPI_Comm_rank");
}
