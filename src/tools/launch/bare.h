/*
 * The little that the audit module needs of a C library. Linking one would load it a second time,
 * and valgrind then watches the wrong malloc(). bare.c also has the standard functions that
 * util/elf.c uses.
 */
#ifndef RAMIFY_TOOLS_LAUNCH_BARE_H
#define RAMIFY_TOOLS_LAUNCH_BARE_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* As the process was started. */
extern char **bare_arguments, **bare_environment;

/* 0 or NULL if there is none. */
uintptr_t bare_auxiliary(uintptr_t type);
const char *bare_variable(const char *name);

/* What follows the prefix, or NULL if the text does not start with it. */
const char *bare_after(const char *text, const char *prefix);

/* Add to the text in a buffer of that size, as far as there is room. */
void bare_append(char *buffer, size_t size, const char *text);
void bare_append_number(char *buffer, size_t size, size_t number);

bool bare_is_readable(const void *address);
bool bare_real_path(const char *name, char path[PATH_MAX]);
void bare_execute(const char *path, char *const environment[]);

/* Print the parts as one error, and end the process. */
#define BARE_FAIL(...) bare_fail((const char *const[]){ __VA_ARGS__, NULL })
_Noreturn void bare_fail(const char *const parts[]);

#endif
