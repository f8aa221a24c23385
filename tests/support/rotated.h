/* A payload that is not contiguous: its two halves have changed places. */
#ifndef RAMIFY_TESTS_ROTATED_H
#define RAMIFY_TESTS_ROTATED_H

#include <stdbool.h>

#include "engine/datatype.h"

enum rotated_kind {
    ROTATED_NOT,       /* contiguous after all, with no datatype */
    ROTATED_STRIDED,   /* the link can move it whole, and the engine any part */
    ROTATED_IRREGULAR, /* the link can move it whole, or it is packed */
    ROTATED_OPAQUE,    /* it can only be packed */
    ROTATED_KINDS,
};

struct rotated {
    enum rotated_kind kind;
    unsigned char *bytes;
    size_t length;
    unsigned packs; /* so far */
    bool varies;    /* each packed copy has its number, from 0, added to every byte */
};

/* What a message or a receive gives to the engine. */
const struct datatype *rotated_datatype(const struct rotated *rotated);
void *rotated_data(struct rotated *rotated);

/* The whole payload, as the link sees it. */
struct span rotated_span(struct rotated *rotated);

/* Between spans of one length, each contiguous or from rotated_span(). */
void span_copy(struct span to, struct span from);

#endif
