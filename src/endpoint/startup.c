#include "endpoint/startup.h"

#include <stdlib.h>

#include "endpoint/connection.h"
#include "endpoint/late_start.h"
#include "endpoint/shutdown.h"
#include "link/mpi_check.h"
#include "link/mpi_history.h"
#include "util/memory.h"

static void connect_now(struct endpoint *endpoint, MPI_Comm comm, bool reserved_core)
{
    MPI_Comm private;

    /* MPI 3's plain duplicate inherits hints, such as leave to reorder messages. */
    CHECK_MPI(MPI_Comm_dup_with_info(comm, MPI_INFO_NULL, &private));

    struct connection connection = connection_make(private, endpoint, reserved_core);

    connection_install(&connection, endpoint);
    endpoint_note_started(endpoint);
}

static void close_at_finalize(void *endpoint)
{
    endpoint_close(endpoint, NULL);
}

void endpoint_open(struct endpoint *endpoint, struct progress *progress, MPI_Comm comm,
                   const struct options *options)
{
    endpoint_init(endpoint, progress, comm, options);
    connect_now(endpoint, comm, false);
    endpoint->finalization =
        finalization_expect(endpoint->comm, (struct completion){ close_at_finalize, endpoint });
}

void endpoint_start(struct endpoint *endpoint, struct progress *progress,
                    const struct options *options, const struct endpoint_start *start)
{
    struct meeting *meeting = allocate(sizeof(*meeting));

    endpoint_init(endpoint, progress, start->comm, options);
    endpoint->serves_starpu = true;
    endpoint->is_multiple = mpi_thread_level() == MPI_THREAD_MULTIPLE;
    if (!meeting_attend(meeting, start->comm, endpoint->is_multiple)) {
        late_start_begin(endpoint, meeting, start);
        return;
    }
    free(meeting);
    connect_now(endpoint, start->comm, start->reserved_core);
    start->connected(endpoint->comm);
}
