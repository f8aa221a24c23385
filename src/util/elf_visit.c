/* Apart from elf.c, which must do without the C library's loader functions. */
#include "util/elf.h"

#include "util/platform.h"

struct visitor {
    bool (*visit)(const struct elf_object *object, void *argument);
    void *argument;
    const void *address; /* or NULL for all objects */
};

static int visit_one(struct dl_phdr_info *loaded, size_t size, void *argument)
{
    const struct visitor *visitor = argument;
    struct elf_object object = { .base = loaded->dlpi_addr,
                                 .segments = loaded->dlpi_phdr,
                                 .segment_count = loaded->dlpi_phnum };

    (void)size;
    if (visitor->address != NULL && !elf_contains(&object, visitor->address))
        return false;
    object = elf_describe(loaded);
    return visitor->visit(&object, visitor->argument);
}

bool elf_visit(bool (*visit)(const struct elf_object *object, void *argument), void *argument)
{
    return PLATFORM_RANK_IS_PROCESS && elf_visit_at(NULL, visit, argument);
}

bool elf_visit_at(const void *address,
                  bool (*visit)(const struct elf_object *object, void *argument), void *argument)
{
    return dl_iterate_phdr(visit_one, &(struct visitor){ visit, argument, address }) != 0;
}

struct search {
    unsigned type;
    void *variable;
};

static bool publishes(const struct elf_object *object, void *argument)
{
    struct search *search = argument;

    search->variable = elf_published(object, search->type);
    return search->variable != NULL;
}

void *elf_first_published(unsigned type, void *own)
{
    struct search search = { .type = type };

    return elf_visit(publishes, &search) ? search.variable : own;
}
