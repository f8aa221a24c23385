#include "tools/launch/static_tls.h"

enum {
    RESERVE = 512, /* every glibc has more, and the rest is for dlopen() */
    MOST_OBJECTS = 256
};

/* Those that have thread-local variables, or address some statically. */
static struct user {
    struct elf_object object;
    const ElfW(Phdr) * uncounted; /* its variables, or NULL */
    bool is_static;
} users[MOST_OBJECTS];
static size_t user_count, needed;

/* Only x86's linkers are sure to mark a library that does. A program always does. */
static bool addresses_statically(const struct elf_object *object)
{
#if defined(__x86_64__) || defined(__i386__)
    return object->path[0] == '\0' || (elf_dynamic(object, DT_FLAGS) & DF_STATIC_TLS) != 0;
#else
    (void)object;
    return true;
#endif
}

static bool names_variable_of(const struct elf_object *user, const struct elf_object *owner)
{
    for (size_t i = 0; i < user->symbol_count; i++)
        if (ELF32_ST_TYPE(user->symbols[i].st_info) == STT_TLS &&
            elf_defines(owner, user->names + user->symbols[i].st_name))
            return true;
    return false;
}

static void count(const struct user *user, struct user *owner)
{
    const ElfW(Phdr) *block = owner->uncounted;

    if (block == NULL || !user->is_static ||
        (user != owner && !names_variable_of(&user->object, &owner->object)))
        return;
    needed += block->p_memsz + (block->p_align > _Alignof(max_align_t) ? RESERVE : block->p_align);
    owner->uncounted = NULL;
}

bool static_tls_fits(const struct elf_object *object)
{
    struct user new = { .object = *object, .is_static = addresses_statically(object) };

    for (size_t i = 0; i < object->segment_count && object->path[0] != '\0'; i++)
        if (object->segments[i].p_type == PT_TLS)
            new.uncounted = &object->segments[i];
    if (new.is_static || new.uncounted != NULL) {
        if (user_count == MOST_OBJECTS)
            return false;

        struct user *last = &users[user_count++];

        *last = new;
        for (struct user *other = users; other <= last; other++) {
            count(last, other);
            count(other, last);
        }
    }
    return needed <= RESERVE;
}
