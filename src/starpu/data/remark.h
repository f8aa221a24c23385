/* What a hang report says of a request, besides its peer and its tag. */
#ifndef RAMIFY_STARPU_DATA_REMARK_H
#define RAMIFY_STARPU_DATA_REMARK_H

#include "starpu/seam/seam.h"

enum {
    REMARK_SIZE = 256
};

/* Returns the text, or NULL if there is nothing to say. */
const char *remark_on(const struct _starpu_mpi_req *request, char text[REMARK_SIZE]);

#endif
