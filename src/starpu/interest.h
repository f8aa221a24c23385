/* What the search for deadlocks needs to know of a StarPU program. For the progress thread. */
#ifndef RAMIFY_STARPU_INTEREST_H
#define RAMIFY_STARPU_INTEREST_H

#include "starpu/request.h"

/* In a request, or in a bag of sends. */
struct interest interest_in_transfer(const struct _starpu_mpi_req_backend *transfer);

extern const struct engine_program interest_program;

#endif
