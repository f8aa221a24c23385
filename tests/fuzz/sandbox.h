/* Runs code that may end in log_fatal(), or leave memory behind, and then undoes both. The linker
 * redirects the calls: see local.mk. */
#ifndef RAMIFY_TESTS_FUZZ_SANDBOX_H
#define RAMIFY_TESTS_FUZZ_SANDBOX_H

/* Allocations beyond this fail. */
enum {
    SANDBOX_LARGEST_BLOCK = 1 << 18
};

void sandbox_run(void (*function)(void *argument), void *argument);

#endif
