#include "api/context.h"

#include <stdlib.h>

#include "endpoint/shutdown.h"
#include "endpoint/startup.h"
#include "link/mpi_check.h"
#include "link/mpi_history.h"
#include "util/memory.h"

struct opening {
    ramify_context *context;
    struct progress *progress;
    MPI_Comm comm;
    struct options options;
};

/* Every rank gets the same verdict, or those that went on would wait for the others for ever. */
static ramify_status agree_to_open(MPI_Comm comm, struct options *options)
{
    int status = options_read(options) ? RAMIFY_OK : RAMIFY_ERR_OPTION;

    CHECK_MPI(MPI_Allreduce(MPI_IN_PLACE, &status, 1, MPI_INT, MPI_MIN, comm));
    return (ramify_status)status;
}

static void open_endpoint(void *argument, struct completion done)
{
    struct opening *opening = argument;
    struct endpoint *endpoint = &opening->context->endpoint;

    endpoint_open(endpoint, opening->progress, opening->comm, &opening->options);
    opening->context->topology =
        topology_create(endpoint->rank, endpoint->size, endpoint->hosts, endpoint->fabric);
    completion_run(done);
}

ramify_status ramify_init(MPI_Comm comm, ramify_context **context)
{
    struct opening opening = { .comm = comm };

    if (context == NULL)
        return REFUSE("ramify_init: the place for the context is NULL");

    ramify_status status = mpi_check_communicator(__func__, comm);

    if (status == RAMIFY_OK)
        status = agree_to_open(comm, &opening.options);
    if (status != RAMIFY_OK)
        return status;
    opening.context = allocate_zeroed(1, sizeof(*opening.context));
    opening.progress = mpi_thread_level() < MPI_THREAD_SERIALIZED ? progress_create_threadless()
                                                                  : progress_create();
    opening.context->space.has_direct_tag = true;
    atomic_init(&opening.context->tree, opening.options.tree);
    progress_call(opening.progress, open_endpoint, &opening);
    *context = opening.context;
    return RAMIFY_OK;
}

ramify_status ramify_finalize(ramify_context *context)
{
    if (context == NULL)
        return REFUSE("ramify_finalize: the context is NULL");
    if (progress_is_current(context->endpoint.progress))
        return REFUSE("ramify_finalize: called from a callback");
    endpoint_close(&context->endpoint, NULL);
    progress_destroy(context->endpoint.progress);
    topology_release(context->topology);
    free(context);
    return RAMIFY_OK;
}

ramify_status ramify_set_tree(ramify_context *context, ramify_tree tree)
{
    if (context == NULL)
        return REFUSE("ramify_set_tree: the context is NULL");
    if ((unsigned)tree > RAMIFY_TREE_CIRCULANT)
        return REFUSE("ramify_set_tree: there is no tree %d", (int)tree);
    context->tree = tree;
    return RAMIFY_OK;
}
