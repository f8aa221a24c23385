/*
 * Handles that must stay on the host. The front end acquires any handle on a GPU that has it,
 * though StarPU's own pack_data functions read with the processor.
 */

/* The table of users' datatypes is static there, so this file compiles it in the front end's place.
 */
#include <starpu_mpi_datatype.c> /* NOLINT(bugprone-suspicious-include) */

#define ACQUIRE starpu_data_acquire_on_node_cb_sequential_consistency_sync_jobids
#define PASTE(prefix, name) prefix##name
#define LINKED(prefix, name) PASTE(prefix, name)

extern __typeof__(ACQUIRE) LINKED(__real_, ACQUIRE), LINKED(__wrap_, ACQUIRE);

/* A constructor that is told no node describes the host's copy. */
static int has_datatype_on_any_node(starpu_data_handle_t handle)
{
    enum starpu_data_interface_id id = starpu_data_get_interface_id(handle);
    struct _starpu_mpi_datatype_funcs *registered;

    if (id < STARPU_MAX_INTERFACE_ID)
        return handle_to_datatype_funcs[id] != NULL;
    STARPU_PTHREAD_MUTEX_LOCK(&_starpu_mpi_datatype_funcs_table_mutex);
    HASH_FIND_INT(_starpu_mpi_datatype_funcs_table, &id, registered);

    int has = registered != NULL && registered->allocate_datatype_node_func != NULL;

    STARPU_PTHREAD_MUTEX_UNLOCK(&_starpu_mpi_datatype_funcs_table_mutex);
    return has;
}

static int host_node_of(starpu_data_handle_t handle)
{
    int home = starpu_data_get_home_node(handle);

    return home >= 0 && starpu_node_get_kind((unsigned)home) == STARPU_CPU_RAM ? home
                                                                               : STARPU_MAIN_RAM;
}

/* The front end's `choose` keeps a node that it is given. */
static int node_for(starpu_data_handle_t handle, int node)
{
    if (node < 0 && _starpu_mpi_has_cuda && starpu_cuda_worker_get_count() > 0 &&
        !has_datatype_on_any_node(handle))
        return host_node_of(handle);
    return node;
}

#ifdef SEAM_HAS_REAL_HANDLE
int LINKED(__wrap_, ACQUIRE)(starpu_data_handle_t handle, starpu_data_handle_t *real_handle,
                             int node, enum starpu_data_access_mode mode,
                             void (*soon)(void *, double),
                             void (*choose)(void *, int *, enum starpu_data_access_mode),
                             void (*callback)(void *), void *argument, int sequential_consistency,
                             int quick, long *pre_sync_job, long *post_sync_job, int priority)
{
    return LINKED(__real_, ACQUIRE)(handle, real_handle, node_for(handle, node), mode, soon, choose,
                                    callback, argument, sequential_consistency, quick, pre_sync_job,
                                    post_sync_job, priority);
}
#else
int LINKED(__wrap_, ACQUIRE)(starpu_data_handle_t handle, int node,
                             enum starpu_data_access_mode mode,
                             void (*choose)(void *, int *, enum starpu_data_access_mode),
                             void (*callback)(void *), void *argument, int sequential_consistency,
                             int quick, long *pre_sync_job, long *post_sync_job, int priority)
{
    return LINKED(__real_, ACQUIRE)(handle, node_for(handle, node), mode, choose, callback,
                                    argument, sequential_consistency, quick, pre_sync_job,
                                    post_sync_job, priority);
}
#endif
