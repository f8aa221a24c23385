#include "tools/launch/static_tls.h"

#include <string.h>

#include "tools/launch/bare.h"
#include "tools/launch/launch.h"

#define TUNABLES "GLIBC_TUNABLES"
#define RESERVE "glibc.rtld.optional_static_tls="

enum {
    DEFAULT_RESERVE = 512
};

static struct elf_object program;
static size_t needed;

/* Only x86's linkers are sure to mark a library that addresses its own variables so. A program
 * addresses all that it imports so. */
static bool needs_static_tls(const struct elf_object *library)
{
#if defined(__x86_64__) || defined(__i386__)
    for (size_t i = 0; i < program.symbol_count; i++)
        if (ELF32_ST_TYPE(program.symbols[i].st_info) == STT_TLS &&
            elf_defines(library, program.names + program.symbols[i].st_name))
            return true;
    return (elf_dynamic(library, DT_FLAGS) & DF_STATIC_TLS) != 0;
#else
    (void)library;
    return true;
#endif
}

/* The last setting counts. One that is not decimal reads as too small, and is followed by ours. */
static size_t reserve_in(const char *tunables)
{
    size_t reserve = DEFAULT_RESERVE;

    for (; *tunables != '\0'; tunables++) {
        const char *digit = bare_after(tunables, RESERVE);

        if (digit != NULL)
            for (reserve = 0; *digit >= '0' && *digit <= '9'; digit++)
                reserve = 10 * reserve + (size_t)(*digit - '0');
    }
    return reserve;
}

static size_t size_with_reserve(const char *variable)
{
    const char *list = bare_variable(variable);

    return strlen(variable) + (list != NULL ? strlen(list) : 0) + sizeof("=:" RESERVE) +
           3 * sizeof(size_t);
}

/* The environment's entry for a list of tunables, with one more. */
static char *add_reserve(char *entry, const char *variable, size_t reserve)
{
    const char *list = bare_variable(variable);
    size_t size = size_with_reserve(variable);

    entry[0] = '\0';
    bare_append(entry, size, variable);
    bare_append(entry, size, "=");
    if (list != NULL && *list != '\0') {
        bare_append(entry, size, list);
        bare_append(entry, size, ":");
    }
    bare_append(entry, size, RESERVE);
    bare_append_number(entry, size, reserve);
    return entry;
}

/* If this fails, the loader's own reserve may yet do; otherwise it names the library. */
static void start_again(size_t reserve)
{
    char path[PATH_MAX], all[size_with_reserve(TUNABLES)],
        ours[size_with_reserve(TUNABLE_VARIABLE)];
    size_t count = 0, kept = 0;

    while (bare_environment[count] != NULL)
        count++;

    char *environment[count + 3];

    for (char **entry = bare_environment; *entry != NULL; entry++)
        if (!bare_after(*entry, TUNABLES "=") && !bare_after(*entry, TUNABLE_VARIABLE "="))
            environment[kept++] = *entry;
    environment[kept++] = add_reserve(all, TUNABLES, reserve);
    environment[kept++] = add_reserve(ours, TUNABLE_VARIABLE, reserve);
    environment[kept] = NULL;

    /* No base: the loader was run as the command, and has taken its own arguments away. */
    if (bare_auxiliary(AT_BASE) != 0 && bare_real_path("/proc/self/exe", path))
        bare_execute(path, environment);
}

void static_tls_make_room(const struct elf_object *object)
{
    const char *tunables = bare_variable(TUNABLES);

    if (object->path[0] == '\0') {
        program = *object;
        return;
    }
    for (size_t i = 0; i < object->segment_count; i++)
        if (object->segments[i].p_type == PT_TLS && needs_static_tls(object))
            needed += object->segments[i].p_memsz + object->segments[i].p_align;
    if (needed > reserve_in(tunables != NULL ? tunables : ""))
        start_again(needed + (size_t)2 * DEFAULT_RESERVE);
}
