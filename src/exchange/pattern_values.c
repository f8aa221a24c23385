#include "exchange/pattern_values.h"

#include <string.h>

/* Inlined for the usual sizes, a copy is one instruction. */
static inline __attribute__((always_inline)) void copy_sized(char *dense, char *array,
                                                             const size_t indices[], size_t count,
                                                             size_t size, bool gathers)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++, dense += size)
        if (gathers)
            memcpy(dense, array + indices[i] * size, size);
        else
            memcpy(array + indices[i] * size, dense, size);
}

static inline __attribute__((always_inline)) void copy_side(const struct pattern *pattern,
                                                            const struct side *side,
                                                            const struct bank *bank, char *array,
                                                            bool gathers)
{
    size_t size = pattern->element_size;

    for (unsigned i = 0; i < utarray_len(&side->shares); i++) {
        const struct share *share = side_share(side, i);
        const size_t *indices = side->indices + share->first;
        char *dense = (char *)bank->bytes + share->offset;

        if (share_is_in_place(share))
            continue;
        if (share->is_run)
            copy_sized(dense, array + indices[0] * size, &(size_t){ 0 }, 1, share->count * size,
                       gathers);
        else if (size == sizeof(double))
            copy_sized(dense, array, indices, share->count, sizeof(double), gathers);
        else if (size == sizeof(float))
            copy_sized(dense, array, indices, share->count, sizeof(float), gathers);
        else if (size == 2 * sizeof(double))
            copy_sized(dense, array, indices, share->count, 2 * sizeof(double), gathers);
        else if (size == 3 * sizeof(double))
            copy_sized(dense, array, indices, share->count, 3 * sizeof(double), gathers);
        else
            copy_sized(dense, array, indices, share->count, size, gathers);
    }
}

void pattern_pack(struct pattern *pattern, enum pattern_direction direction, const void *array)
{
    bool is_forward = direction == PATTERN_FORWARD;

    copy_side(pattern, is_forward ? &pattern->owned : &pattern->ghosts,
              &pattern->banks[is_forward ? BANK_OWNED : BANK_GHOSTS], (char *)array, true);
}

void pattern_unpack(const struct pattern *pattern, void *ghosts)
{
    copy_side(pattern, &pattern->ghosts, &pattern->banks[BANK_GHOSTS], ghosts, false);
}

void pattern_merge(const struct pattern *pattern, void *owned, struct merger merger)
{
    const struct side *side = &pattern->owned;
    size_t size = pattern->element_size;

    for (unsigned i = 0; i < utarray_len(&side->shares); i++) {
        const struct share *share = side_share(side, i);
        const size_t *indices = side->indices + share->first;
        const unsigned char *values = pattern->banks[BANK_OWNED].bytes + share->offset;

        if (merger.built_in != NULL)
            merger.built_in->merge_all(owned, size, indices, share->count, values);
        else
            for (size_t k = 0; k < share->count; k++)
                merger.function((char *)owned + indices[k] * size, values + k * size, size,
                                merger.argument);
    }
}
