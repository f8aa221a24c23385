/* What a rank has spent. The compiler and the linker plant the counting, in the engine and the link
 * but not in MPI: see local.mk. */
#ifndef RAMIFY_TESTS_SCALE_METER_H
#define RAMIFY_TESTS_SCALE_METER_H

#include <stdint.h>

struct meter {
    uint64_t blocks; /* basic blocks executed */
    uint64_t bytes;  /* asked of the allocator, whether freed since or not */
};

/* The calling rank's, which it may reset. */
struct meter *meter_own(void);

#endif
