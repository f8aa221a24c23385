/* The map from tags to handles that StarPU's load balancer consults. From any thread. */
#ifndef RAMIFY_STARPU_SEAM_TAGS_H
#define RAMIFY_STARPU_SEAM_TAGS_H

#include <starpu_mpi.h>

starpu_data_handle_t _starpu_mpi_tag_get_data_handle_from_tag(starpu_mpi_tag_t tag);

/* These fill StarPU's table. */
void tags_register(starpu_data_handle_t handle, starpu_mpi_tag_t tag);
void tags_clear(starpu_data_handle_t handle);
void tags_clear_all(void);

#endif
