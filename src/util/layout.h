/* Where the bytes of a strided array lie, with the 64-bit sizes that StarPU's datatypes lack. */
#ifndef RAMIFY_UTIL_LAYOUT_H
#define RAMIFY_UTIL_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Every axis at least doubles the length, which has 64 bits. */
enum {
    LAYOUT_MAX_AXES = 64
};

/* Runs of contiguous bytes, repeated along each axis in turn. Contiguous if it has no axes. */
struct layout {
    unsigned char *base;
    size_t run, length;
    unsigned axis_count;
    struct {
        size_t count, stride;
    } axes[LAYOUT_MAX_AXES];
};

/* One element. */
void layout_start(struct layout *layout, uintptr_t base, size_t element_size);

/* Repeat everything so far `count` times, `stride` bytes apart. */
void layout_repeat(struct layout *layout, size_t count, size_t stride);

/* The longest start of these bytes, which are not none, that is a layout by itself. Any range takes
 * at most two such pieces for each axis, and one more. */
void layout_first_piece(const struct layout *layout, size_t start, size_t length,
                        struct layout *piece);

/* To and from contiguous bytes: `length` of them, from the layout's byte number `start` on. */
void layout_gather(const struct layout *layout, size_t start, size_t length, void *dense);
void layout_scatter(const struct layout *layout, size_t start, size_t length, const void *dense);

#endif
