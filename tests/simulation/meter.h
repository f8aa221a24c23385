/* Counts of the heap and of warnings. The linker sends the engine's calls here: see local.mk. */
#ifndef RAMIFY_TESTS_METER_H
#define RAMIFY_TESTS_METER_H

#include <stdbool.h>
#include <stddef.h>

struct meter {
    size_t live_bytes, peak_bytes;
    size_t allocations;
    unsigned warnings; /* they are not printed */
};

extern struct meter meter;

/* Meanwhile, freed blocks are spoilt and not used again, so that a stale read fails whatever state
 * the heap began in. The address sanitizer does that itself, and must see each free(). */
void meter_quarantine(bool is_on);

#endif
