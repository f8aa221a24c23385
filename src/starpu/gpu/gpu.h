/* StarPU's GPUs. cuda.c serves a front end that can acquire handles on them, and none.c any other.
 */
#ifndef RAMIFY_STARPU_GPU_GPU_H
#define RAMIFY_STARPU_GPU_GPU_H

#include "endpoint/endpoint.h"

/* All are for the progress thread. */

/* Some MPIs tie themselves to the device that is selected when they start. */
void gpu_before_mpi(void);

/* Once the front end has asked MPI what it can do, and the endpoint is open. */
void gpu_start(struct endpoint *endpoint);

/* Before MPI is given memory of this node. The choice lasts until the step ends. */
void gpu_select_node(unsigned node);

#endif
