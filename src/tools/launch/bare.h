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
extern char **bare_environment;

/* 0 or NULL if there is none. */
uintptr_t bare_auxiliary(uintptr_t type);
const char *bare_variable(const char *name);

/* What follows the prefix, or NULL if the text does not start with it. */
const char *bare_after(const char *text, const char *prefix);

/* Where the part first occurs, or NULL. */
const char *bare_find(const char *text, const char *part);

/* Add to the text in a buffer of that size, as far as there is room. */
void bare_append(char *buffer, size_t size, const char *text);

bool bare_is_readable(const void *address);
bool bare_real_path(const char *name, char path[PATH_MAX]);
void bare_execute(const char *path, char *const arguments[], char *const environment[]);

/* Returns how many bytes it got. */
size_t bare_read(const char *path, size_t offset, void *buffer, size_t size);

/* A path in /proc for the same file, which outlasts bare_execute(). */
#define BARE_ALIAS_SIZE 64
bool bare_alias(const char *name, char alias[BARE_ALIAS_SIZE]);

/* Print the parts as one error, and end the process. */
#define BARE_FAIL(...) bare_fail((const char *const[]){ __VA_ARGS__, NULL })
_Noreturn void bare_fail(const char *const parts[]);

#endif
