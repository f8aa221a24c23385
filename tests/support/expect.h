/* Start-up and checks for the test programs that run under MPI. */
#ifndef RAMIFY_TESTS_EXPECT_H
#define RAMIFY_TESTS_EXPECT_H

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <mpi.h>

#include "support/pattern.h"

/* It makes no MPI call, so any thread may fail at any time. */
#define EXPECT(condition, ...)                                             \
    do {                                                                   \
        if (!(condition)) {                                                \
            fprintf(stderr, "%s:%d: rank %d: ", __FILE__, __LINE__, rank); \
            fprintf(stderr, __VA_ARGS__);                                  \
            fputc('\n', stderr);                                           \
            _Exit(EXIT_FAILURE);                                           \
        }                                                                  \
    } while (0)

#define RETURNS(expected, call)                                          \
    do {                                                                 \
        int result_ = (call);                                            \
        EXPECT(result_ == (expected), "%s returned %d", #call, result_); \
    } while (0)

#define OK(call) RETURNS(0, call)

/* For a program that intercepts an MPI call. The PMPI call would go past tests/sanitized. */
#define NEXT(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

enum {
    LARGE = 512 * 1024 + 13, /* worth a tree, and no whole number of chunks */
    TAG = 7,
    ANY_RANKS = 0,
};

static int rank, ranks; /* in MPI_COMM_WORLD */

static inline void *allocate(size_t size)
{
    void *memory = calloc(size > 0 ? size : 1, 1);

    EXPECT(memory != NULL, "cannot allocate %zu bytes", size);
    return memory;
}

static inline void nap(unsigned milliseconds)
{
    usleep(1000 * milliseconds);
}

#ifdef __SANITIZE_THREAD__
size_t __sanitizer_get_current_allocated_bytes(void);

/* The heap alone: at its first race, even a suppressed one, the sanitizer loads 30 MiB of symbols.
 */
static inline long resident_kib(void)
{
    return (long)(__sanitizer_get_current_allocated_bytes() / 1024);
}
#else
static inline long resident_kib(void)
{
    FILE *file = fopen("/proc/self/statm", "r");
    char line[256];

    EXPECT(file != NULL && fgets(line, sizeof(line), file) != NULL, "cannot read /proc/self/statm");
    fclose(file);
    return strtol(line + strcspn(line, " "), NULL, 10) * (sysconf(_SC_PAGESIZE) / 1024);
}
#endif

static inline void verify(const unsigned char *bytes, size_t size, int value)
{
    size_t i = first_difference(bytes, size, value);

    EXPECT(i == size, "value %d: byte %zu of %zu is 0x%02x, not 0x%02x", value, i, size, bytes[i],
           pattern(value, i));
}

static inline void start_mpi(int needed_ranks, int thread_level)
{
    int provided;

    OK(MPI_Init_thread(NULL, NULL, thread_level, &provided));
    OK(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
    OK(MPI_Comm_size(MPI_COMM_WORLD, &ranks));
    EXPECT(provided >= thread_level, "MPI offers thread level %d, not %d", provided, thread_level);
    EXPECT(needed_ranks == ANY_RANKS || ranks == needed_ranks, "run on %d ranks, not %d",
           needed_ranks, ranks);
}

#endif
