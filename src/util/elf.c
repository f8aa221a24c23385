#include "util/elf.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#if __ELF_NATIVE_CLASS == 64
#define RELOCATED_SYMBOL ELF64_R_SYM
#else
#define RELOCATED_SYMBOL ELF32_R_SYM
#endif

enum {
    RELOCATION_TABLES = 3
};

struct relocations {
    const char *first;
    size_t stride, count;
};

bool elf_contains(const struct elf_object *object, const void *address)
{
    for (size_t i = 0; i < object->segment_count; i++) {
        const ElfW(Phdr) *segment = &object->segments[i];

        if (segment->p_type == PT_LOAD &&
            (uintptr_t)address - object->base - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

uintptr_t elf_dynamic(const struct elf_object *object, ElfW(Sxword) tag)
{
    for (size_t i = 0; i < object->segment_count; i++) {
        if (object->segments[i].p_type != PT_DYNAMIC)
            continue;
        for (const ElfW(Dyn) *entry = elf_address(object, object->segments[i].p_vaddr);
             entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag == tag)
                return entry->d_un.d_val;
    }
    return 0;
}

/* The loader has added the base to these entries, unless the section is read-only. */
static void *table(const struct elf_object *object, ElfW(Sxword) tag)
{
    uintptr_t place = elf_dynamic(object, tag);

    if (place == 0)
        return NULL;
    return elf_address(object, place >= object->base ? place - object->base : place);
}

/* Both kinds of relocation begin alike. Returns NULL past the last. */
static const ElfW(Rel) * relocation_at(const struct relocations tables[], size_t index)
{
    for (int i = 0; i < RELOCATION_TABLES; index -= tables[i++].count)
        if (index < tables[i].count)
            return (const void *)(tables[i].first + index * tables[i].stride);
    return NULL;
}

static void find_relocations(const struct elf_object *object, struct relocations tables[])
{
    static const ElfW(Sxword) places[] = { DT_JMPREL, DT_RELA, DT_REL };
    static const ElfW(Sxword) sizes[] = { DT_PLTRELSZ, DT_RELASZ, DT_RELSZ };

    for (int i = 0; i < RELOCATION_TABLES; i++) {
        bool has_addends = places[i] == DT_JMPREL ? elf_dynamic(object, DT_PLTREL) == DT_RELA
                                                  : places[i] == DT_RELA;
        size_t stride = has_addends ? sizeof(ElfW(Rela)) : sizeof(ElfW(Rel));

        tables[i] = (struct relocations){ table(object, places[i]), stride,
                                          elf_dynamic(object, sizes[i]) / stride };
    }
}

static size_t count_referenced(const struct elf_object *object)
{
    struct relocations tables[RELOCATION_TABLES];
    const ElfW(Rel) * relocation;
    size_t count = 0;

    find_relocations(object, tables);
    for (size_t i = 0; (relocation = relocation_at(tables, i)) != NULL; i++)
        if (RELOCATED_SYMBOL(relocation->r_info) >= count)
            count = RELOCATED_SYMBOL(relocation->r_info) + 1;
    return count;
}

/* Only the hash tables tell. In GNU's, the symbols end with the last bucket's chain. */
static size_t count_symbols(const struct elf_object *object)
{
    const uint32_t *classic = table(object, DT_HASH), *gnu = table(object, DT_GNU_HASH);

    if (gnu == NULL)
        return classic != NULL ? classic[1] : 0;

    uint32_t bucket_count = gnu[0], first_hashed = gnu[1], filter_words = gnu[2], last = 0;
    const uint32_t *buckets = gnu + 4 + filter_words * (sizeof(ElfW(Addr)) / sizeof(uint32_t));
    const uint32_t *chains = buckets + bucket_count;

    for (uint32_t i = 0; i < bucket_count; i++)
        if (buckets[i] > last)
            last = buckets[i];
    if (last == 0) /* the linker then leaves out where the hashed ones would start */
        return count_referenced(object);
    while ((chains[last - first_hashed] & 1) == 0)
        last++;
    return last + 1;
}

struct elf_object elf_describe(const struct dl_phdr_info *loaded)
{
    struct elf_object object = { .path = loaded->dlpi_name,
                                 .base = loaded->dlpi_addr,
                                 .segments = loaded->dlpi_phdr,
                                 .segment_count = loaded->dlpi_phnum };

    object.symbols = table(&object, DT_SYMTAB);
    object.names = table(&object, DT_STRTAB);
    object.symbol_count = count_symbols(&object);
    return object;
}

static ElfW(Sym) * find(const struct elf_object *object, const char *name, bool defined)
{
    for (size_t i = 0; i < object->symbol_count; i++) {
        ElfW(Sym) *symbol = &object->symbols[i];

        if ((symbol->st_shndx != SHN_UNDEF) == defined &&
            strcmp(object->names + symbol->st_name, name) == 0)
            return symbol;
    }
    return NULL;
}

bool elf_defines(const struct elf_object *object, const char *name)
{
    return find(object, name, true) != NULL;
}

bool elf_imports(const struct elf_object *object, const char *name)
{
    return find(object, name, false) != NULL;
}

/* As the loader has left it. It makes only whole pages of PT_GNU_RELRO read-only. */
static int protection_at(const struct elf_object *object, uintptr_t offset, uintptr_t page_size)
{
    int protection = PROT_READ;

    for (size_t i = 0; i < object->segment_count; i++) {
        const ElfW(Phdr) *segment = &object->segments[i];
        uintptr_t end = segment->p_vaddr + segment->p_memsz;

        if (offset < segment->p_vaddr || offset >= end)
            continue;
        if (segment->p_type == PT_GNU_RELRO && offset < end - end % page_size)
            return PROT_READ;
        if (segment->p_type == PT_LOAD)
            protection |= (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                          (segment->p_flags & PF_X ? PROT_EXEC : 0);
    }
    return protection;
}

static bool overwrite(const struct elf_object *object, ElfW(Addr) * word, ElfW(Addr) value)
{
    uintptr_t page_size = (uintptr_t)getpagesize(), offset = (uintptr_t)word - object->base;
    void *page = elf_address(object, offset - offset % page_size);
    int protection = protection_at(object, offset, page_size);

    if (mprotect(page, page_size, protection | PROT_WRITE) != 0)
        return false;
    __atomic_store_n(word, value, __ATOMIC_RELEASE);
    return mprotect(page, page_size, protection) == 0;
}

const ElfW(Sym) * elf_symbol(const struct elf_object *object, const char *name)
{
    return find(object, name, true);
}

elf_function *elf_definition(const struct elf_object *object, const char *name)
{
    return (elf_function *)elf_address(object, find(object, name, true)->st_value);
}

bool elf_replace_definition(const struct elf_object *object, const char *name,
                            elf_function *replacement)
{
    return overwrite(object, &find(object, name, true)->st_value,
                     (uintptr_t)replacement - object->base);
}

bool elf_rebind(const struct elf_object *object, const char *name, elf_function *old,
                elf_function *replacement)
{
    struct relocations tables[RELOCATION_TABLES];
    const ElfW(Rel) * relocation;

    find_relocations(object, tables);
    for (size_t i = 0; (relocation = relocation_at(tables, i)) != NULL; i++) {
        size_t symbol = RELOCATED_SYMBOL(relocation->r_info);
        ElfW(Addr) *word = elf_address(object, relocation->r_offset);

        if (symbol != 0 && strcmp(object->names + object->symbols[symbol].st_name, name) == 0 &&
            *word == (uintptr_t)old && !overwrite(object, word, (uintptr_t)replacement))
            return false;
    }
    return true;
}

static size_t round_up(size_t size, size_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

static void *search_notes(char *notes, size_t size, size_t alignment, unsigned type)
{
    ElfW(Nhdr) header;

    for (size_t at = 0; at + sizeof(header) <= size;) {
        memcpy(&header, notes + at, sizeof(header));

        size_t name = at + sizeof(header), value = round_up(name + header.n_namesz, alignment);
        int32_t distance;

        at = round_up(value + header.n_descsz, alignment);
        if (at > size || header.n_type != type || header.n_namesz != sizeof(ELF_NOTE_NAME) ||
            memcmp(notes + name, ELF_NOTE_NAME, sizeof(ELF_NOTE_NAME)) != 0)
            continue;
        memcpy(&distance, notes + value, sizeof(distance));
        return notes + value + distance;
    }
    return NULL;
}

void *elf_published(const struct elf_object *object, unsigned type)
{
    void *variable = NULL;

    for (size_t i = 0; i < object->segment_count && variable == NULL; i++) {
        const ElfW(Phdr) *segment = &object->segments[i];

        if (segment->p_type == PT_NOTE)
            variable = search_notes(
                elf_address(object, segment->p_vaddr), segment->p_memsz,
                segment->p_align == sizeof(uint64_t) ? sizeof(uint64_t) : sizeof(uint32_t), type);
    }
    return variable;
}
