/* StarPU-MPI's front end, and what differs between its versions. */
#ifndef RAMIFY_STARPU_SEAM_SEAM_H
#define RAMIFY_STARPU_SEAM_SEAM_H

#include <stdbool.h>

#include <starpu_mpi_private.h>

#include <datawizard/coherency.h>

#include "util/layout.h"

/* Each version_*.c defines these. The calls in the other direction are in table_*.c. Among the
 * front ends that call themselves 1.4, configure's SEAM_HAS_* macros tell what differs. */

/* Whether the stock backend's shutdown waits for no other rank. */
extern const bool seam_shutdown_is_local;

/* The memory node on which the request's handle is acquired. */
unsigned seam_node(const struct _starpu_mpi_req *request);

/* On any thread, as soon as the request's handle is acquired. */
void seam_request_ready(struct _starpu_mpi_req *request);

/* Likewise for a bag. */
void seam_bag_ready(struct _starpu_mpi_coop_sends *bag);

/* Under STARPU_MPI_MEM_LATE, a receive has no node and no memory until its message comes. */
bool seam_lacks_memory(const struct _starpu_mpi_req *request);
void seam_allocate(struct _starpu_mpi_req *request);

/* Keep the next receive into the handle from blocking under STARPU_MPI_MEM_THROTTLE. */
void seam_avoid_throttle(starpu_data_handle_t handle);

/* On the submitting thread, around the front end's putting a send in a bag. */
void seam_before_joining(struct _starpu_mpi_req *request);
void seam_after_joining(starpu_data_handle_t handle, struct _starpu_mpi_req *request);

/* The handle that this one is a part of, or NULL. */
starpu_data_handle_t seam_parent(starpu_data_handle_t handle);

/* Like layout_of_handle(), for the interfaces that only this version has. */
bool seam_layout(starpu_data_handle_t handle, const void *interface, struct layout *layout);

/* Unpacking consumes a buffer from starpu_malloc_on_node_flags(). */
bool seam_can_unpack(starpu_data_handle_t handle);
void seam_unpack(starpu_data_handle_t handle, unsigned node, void *bytes, size_t length);

/* Feed StarPU's statistics. The rank is in the given communicator, which is the initial one. */
void seam_count_bytes(MPI_Comm comm, unsigned node, int rank, int bytes);

/* On the progress thread, once the rest of the front end has started. */
void seam_started(void);

#ifdef STARPU_USE_FXT

/* An instant that all ranks have just passed. */
struct trace_mark {
    int rank, ranks, job_key;
    double time; /* on the trace's clock */
};

/* The probes whose arguments differ. */
void seam_trace_start(const struct trace_mark *mark);
void seam_trace_mark(const struct trace_mark *mark);
void seam_trace_sent(const struct _starpu_mpi_req *request, bool is_shared);
void seam_trace_terminated(const struct _starpu_mpi_req *request);

#endif

#endif
