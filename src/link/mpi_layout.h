/* Between MPI's datatypes and layouts. */
#ifndef RAMIFY_LINK_MPI_LAYOUT_H
#define RAMIFY_LINK_MPI_LAYOUT_H

#include <mpi.h>

#include "util/layout.h"

/* Where the bytes lie that one element at `base` packs to, in their order. It knows vectors and
 * contiguous types to any depth, and fails on others, which MPI must then pack. */
bool datatype_to_layout(MPI_Datatype type, void *base, struct layout *layout);

/* A committed type for the caller to free. The layout must have gaps, and a length that fits an
 * int. */
MPI_Datatype datatype_from_layout(const struct layout *layout);

/* Likewise, for `length` of its bytes from number `start` on, which fit a segment. The offsets
 * still count from the layout's base. */
MPI_Datatype datatype_from_part(const struct layout *layout, size_t start, size_t length);

#endif
