/* The programs and libraries that are loaded, as the loader sees them. Nothing here allocates. */
#ifndef RAMIFY_UTIL_ELF_H
#define RAMIFY_UTIL_ELF_H

#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef void elf_function(void);

struct elf_object {
    const char *path; /* empty for the program */
    uintptr_t base;
    const ElfW(Phdr) * segments;
    size_t segment_count;
    ElfW(Sym) * symbols;
    size_t symbol_count;
    const char *names;
};

struct elf_object elf_describe(const struct dl_phdr_info *loaded);

/* In the order of their loading, until `visit` returns true; returns whether it did. `visit` must
 * not call the loader. */
bool elf_visit(bool (*visit)(const struct elf_object *object, void *argument), void *argument);

/* The same for the one object that holds this address. The others cost next to nothing. */
bool elf_visit_at(const void *address,
                  bool (*visit)(const struct elf_object *object, void *argument), void *argument);

static inline void *elf_address(const struct elf_object *object, uintptr_t offset)
{
    return (void *)(object->base + offset); /* NOLINT(performance-no-int-to-ptr) */
}

bool elf_contains(const struct elf_object *object, const void *address);

/* The value of an entry of the dynamic section, or 0. */
uintptr_t elf_dynamic(const struct elf_object *object, ElfW(Sxword) tag);

bool elf_defines(const struct elf_object *object, const char *name);
bool elf_imports(const struct elf_object *object, const char *name);

/* The entry of a name that the object defines. Its value changes with elf_replace_definition(). */
const ElfW(Sym) * elf_symbol(const struct elf_object *object, const char *name);

/* Both for a function that the object defines. After the second, which may fail with errno, the
 * loader finds `replacement` when it looks there. */
elf_function *elf_definition(const struct elf_object *object, const char *name);
bool elf_replace_definition(const struct elf_object *object, const char *name,
                            elf_function *replacement);

/* Change the object's references to this name, if they are bound to `old`. May fail with errno. */
bool elf_rebind(const struct elf_object *object, const char *name, elf_function *old,
                elf_function *replacement);

/* Our libraries each have a copy of a variable, and an ELF note gives the distance to it. Unlike a
 * symbol, that needs no export, and is found in a library that was loaded with RTLD_LOCAL. */
#define ELF_NOTE_NAME "Ramify"
#define ELF_QUOTE(text) #text
/* clang-format off */
#define ELF_PUBLISH(variable, type)                          \
    __asm__(".pushsection .note.ramify, \"a\", %note\n"      \
            ".balign 4\n"                                    \
            ".long 2f - 1f, 4, " ELF_QUOTE(type) "\n"        \
            "1: .asciz \"" ELF_NOTE_NAME "\"\n"              \
            "2: .balign 4\n"                                 \
            ".long " #variable " - .\n"                      \
            ".popsection")
/* clang-format on */

/* The variable that the object publishes under this type, or NULL. */
void *elf_published(const struct elf_object *object, unsigned type);

/* The copy that was loaded first, which can serve all, since none is ever unloaded. `own` if a
 * linker script has dropped the notes. */
void *elf_first_published(unsigned type, void *own);

#endif
