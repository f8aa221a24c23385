/* The map from tags to handles that fetches and StarPU's load balancer consult. Any number of
 * handles may have one tag. From any thread. */
#ifndef RAMIFY_STARPU_SEAM_TAGS_H
#define RAMIFY_STARPU_SEAM_TAGS_H

#include <stdbool.h>

#include <starpu_mpi.h>

enum tag_state {
    TAG_UNKNOWN,
    TAG_RETIRED,
    TAG_AMBIGUOUS,
    TAG_FOUND,
};

/* Where this holds for some of a tag's handles, the others do not count. */
struct tag_preference {
    bool (*holds)(starpu_data_handle_t handle, MPI_Comm comm);
    MPI_Comm comm;
};

/* The one that was given the tag last, as on the stock backend. */
starpu_data_handle_t _starpu_mpi_tag_get_data_handle_from_tag(starpu_mpi_tag_t tag);

/* Whether this is the handle that tags_borrow() would lend. */
bool tags_name(starpu_mpi_tag_t tag, struct tag_preference preference, starpu_data_handle_t handle);

/* A handle that is found is lent, and stays registered until it is given back. That returns whether
 * it was retired meanwhile, and the caller must now submit its unregistration. */
enum tag_state tags_borrow(starpu_mpi_tag_t tag, struct tag_preference preference,
                           starpu_data_handle_t *handle);
bool tags_give_back(starpu_data_handle_t handle);

/* For a handle that StarPU-MPI knows: lend it no more. Returns false if its unregistration is left
 * to a borrower. */
bool tags_retire(starpu_data_handle_t handle);

/* These fill StarPU's table. */
void tags_register(starpu_data_handle_t handle, starpu_mpi_tag_t tag);
void tags_clear(starpu_data_handle_t handle);
void tags_clear_all(void);

#endif
