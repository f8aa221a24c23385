/* Numbers as people type them, whatever the locale. Outputs are written only on success. */
#ifndef RAMIFY_UTIL_QUANTITY_H
#define RAMIFY_UTIL_QUANTITY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    KIB = 1 << 10,
    MIB = 1 << 20,
    GIB = 1 << 30,
    BYTES_TEXT_SIZE = 24,
    MEANINGS_TEXT_SIZE = 200
};

/* Such as 2, 1.5 or 1.5e-6. */
bool parse_number(const char *text, double *number);
bool parse_integer(const char *text, int least, int most, int *integer);

/* Such as 65536, 64K or 1.5 MiB. Suffixes are powers of 1024, in any case. */
bool parse_bytes(const char *text, uint64_t *bytes);

/* Such as 2s, 1.5 msec, 500us or 5min. Only 0 needs no unit. */
bool parse_seconds(const char *text, double *seconds);

/* Such as 100Gbit/s, 200mbit or 12.5GB/s. Prefixes are powers of 1000, or with an i of 1024. */
bool parse_rate(const char *text, double *bytes_per_second);

/* Whether parse_rate() refuses the text because it may mean bits or bytes, as 100G and 100GBPS do.
 * If so, it spells out both. */
bool rate_is_ambiguous(const char *text, char meanings[MEANINGS_TEXT_SIZE]);

/* Exactly, in the largest unit that divides the size. */
void format_bytes(uint64_t bytes, char text[BYTES_TEXT_SIZE]);

struct rounded {
    char text[BYTES_TEXT_SIZE];
};

/* For people to read: three figures or so, such as 1.5 MiB or 224 ms. */
struct rounded rounded_bytes(uint64_t bytes);
struct rounded rounded_seconds(double seconds);
struct rounded rounded_rate(double bytes_per_second);

#endif
