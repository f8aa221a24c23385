/* Seeded patterns, in which each byte depends on the seed and on its offset. */
#ifndef RAMIFY_TOOLS_BENCH_PAYLOAD_H
#define RAMIFY_TOOLS_BENCH_PAYLOAD_H

#include <stddef.h>
#include <stdint.h>

/* A seed that is unlike those from any other pair. */
uint64_t seed_mix(uint64_t seed, uint64_t value);

void payload_fill(unsigned char *bytes, size_t size, uint64_t seed);

/* Make every byte wrong, so that one that never arrives cannot pass. */
void payload_spoil(unsigned char *bytes, size_t size, uint64_t seed);

/* Ends the job at the first wrong byte. */
void payload_check(const unsigned char *bytes, size_t size, uint64_t seed);

#endif
