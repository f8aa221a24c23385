#include "tools/launch/bare.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

char **bare_environment;
static const uintptr_t *auxiliary;

/* glibc gives constructors the arguments of main(). The auxiliary vector follows the environment,
 * which the loader may have shortened and the program may yet change. */
__attribute__((constructor)) static void note_start(int argc, char **argv, char **envp)
{
    (void)argc, (void)argv;
    bare_environment = envp;
    while (*envp != NULL)
        envp++;
    while (*envp == NULL)
        envp++;
    auxiliary = (const uintptr_t *)envp;
}

/* A failure is the negative of its errno. Other processors do get the second C library. */
static long call(long number, long first, long second, long third, long fourth)
{
#if defined(__x86_64__)
    register long r10 __asm__("r10") = fourth;

    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(third), "r"(r10)
                     : "rcx", "r11", "memory");
    return number;
#elif defined(__aarch64__)
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = first, x1 __asm__("x1") = second,
                     x2 __asm__("x2") = third, x3 __asm__("x3") = fourth;

    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
    return x0;
#else
    long result = syscall(number, first, second, third, fourth);

    return result == -1 ? -errno : result;
#endif
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
size_t strlen(const char *text)
{
    size_t length = 0;

    while (text[length] != '\0')
        length++;
    return length;
}

int strcmp(const char *first, const char *second)
{
    while (*first != '\0' && *first == *second)
        first++, second++;
    return (unsigned char)*first - (unsigned char)*second;
}

int memcmp(const void *first, const void *second, size_t size)
{
    const unsigned char *a = first, *b = second;

    for (size_t i = 0; i < size; i++)
        if (a[i] != b[i])
            return a[i] - b[i];
    return 0;
}

void *memcpy(void *to, const void *from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((char *)to)[i] = ((const char *)from)[i];
    return to;
}

void *memset(void *to, int byte, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((char *)to)[i] = (char)byte;
    return to;
}

int mprotect(void *address, size_t size, int protection)
{
    return call(SYS_mprotect, (long)address, (long)size, protection, 0) == 0 ? 0 : -1;
}

int getpagesize(void)
{
    return (int)bare_auxiliary(AT_PAGESZ);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

uintptr_t bare_auxiliary(uintptr_t type)
{
    for (const uintptr_t *entry = auxiliary; entry[0] != AT_NULL; entry += 2)
        if (entry[0] == type)
            return entry[1];
    return 0;
}

const char *bare_after(const char *text, const char *prefix)
{
    for (; *prefix != '\0'; text++, prefix++)
        if (*text != *prefix)
            return NULL;
    return text;
}

const char *bare_find(const char *text, const char *part)
{
    for (; text != NULL && *text != '\0'; text++)
        if (bare_after(text, part) != NULL)
            return text;
    return NULL;
}

const char *bare_variable(const char *name)
{
    for (char **entry = bare_environment; *entry != NULL; entry++) {
        const char *rest = bare_after(*entry, name);

        if (rest != NULL && *rest == '=')
            return rest + 1;
    }
    return NULL;
}

void bare_append(char *buffer, size_t size, const char *text)
{
    size_t length = strlen(buffer);

    while (*text != '\0' && length + 1 < size)
        buffer[length++] = *text++;
    buffer[length] = '\0';
}

static void append_number(char *buffer, size_t size, size_t number)
{
    char digits[3 * sizeof(number) + 1], *first = digits + sizeof(digits) - 1;

    *first = '\0';
    do
        *--first = (char)('0' + number % 10);
    while ((number /= 10) > 0);
    bare_append(buffer, size, first);
}

/* With a folder that is not open, the call reads its argument and touches no file. */
bool bare_is_readable(const void *address)
{
    return address != NULL && call(SYS_faccessat, -1, (long)address, F_OK, 0) != -EFAULT;
}

static long open_aliased(const char *name, int flags, char alias[BARE_ALIAS_SIZE])
{
    long file = call(SYS_openat, AT_FDCWD, (long)name, O_PATH | flags, 0);

    alias[0] = '\0';
    bare_append(alias, BARE_ALIAS_SIZE, "/proc/self/fd/");
    append_number(alias, BARE_ALIAS_SIZE, (size_t)file);
    return file;
}

bool bare_alias(const char *name, char alias[BARE_ALIAS_SIZE])
{
    return open_aliased(name, 0, alias) >= 0;
}

bool bare_real_path(const char *name, char path[PATH_MAX])
{
    char link[BARE_ALIAS_SIZE];
    long file = open_aliased(name, O_CLOEXEC, link);

    if (file < 0)
        return false;

    long length = call(SYS_readlinkat, AT_FDCWD, (long)link, (long)path, PATH_MAX - 1);

    call(SYS_close, file, 0, 0, 0);
    path[length > 0 ? length : 0] = '\0';
    return length > 0;
}

size_t bare_read(const char *path, size_t offset, void *buffer, size_t size)
{
    long file = call(SYS_openat, AT_FDCWD, (long)path, O_RDONLY | O_CLOEXEC, 0), got = 0;

    if (call(SYS_lseek, file, (long)offset, SEEK_SET, 0) >= 0)
        got = call(SYS_read, file, (long)buffer, (long)size, 0);
    call(SYS_close, file, 0, 0, 0);
    return got > 0 ? (size_t)got : 0;
}

void bare_execute(const char *path, char *const arguments[], char *const environment[])
{
    call(SYS_execve, (long)path, (long)arguments, (long)environment, 0);
}

void bare_fail(const char *const parts[])
{
    static char line[2 * PATH_MAX] = "ramify: error: ";

    for (; *parts != NULL; parts++)
        bare_append(line, sizeof(line) - 1, *parts);
    bare_append(line, sizeof(line), "\n");
    call(SYS_write, STDERR_FILENO, (long)line, (long)strlen(line), 0);
    for (;;)
        call(SYS_exit_group, EXIT_FAILURE, 0, 0, 0);
}
