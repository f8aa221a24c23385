/* Counts of the heap and of warnings. The linker sends the engine's calls here: see local.mk. */
#ifndef RAMIFY_TESTS_METER_H
#define RAMIFY_TESTS_METER_H

#include <stddef.h>

struct meter {
    size_t live_bytes, peak_bytes;
    unsigned warnings; /* they are not printed */
};

extern struct meter meter;

#endif
