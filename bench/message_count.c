#include "message_count.h"

#include <stdlib.h>

#include "link/mpi_check.h"
#include "tools/bench/job.h"
#include "util/log.h"
#include "util/memory.h"

/* Open MPI keeps one size_t for each recipient. */
static double messages_so_far(void)
{
    static MPI_T_pvar_session session;
    static MPI_T_pvar_handle handle;
    static int count;

    if (count == 0) {
        MPI_Comm world = MPI_COMM_WORLD;
        int level, index;

        CHECK_MPI(MPI_T_init_thread(MPI_THREAD_MULTIPLE, &level));
        if (MPI_T_pvar_get_index("pml_monitoring_messages_count", MPI_T_PVAR_CLASS_SIZE, &index) !=
            MPI_SUCCESS)
            log_fatal(
                "counting needs OMPI_MCA_pml=ob1,monitoring OMPI_MCA_pml_monitoring_enable=1");
        CHECK_MPI(MPI_T_pvar_session_create(&session));
        CHECK_MPI(MPI_T_pvar_handle_alloc(session, index, &world, &handle, &count));
        CHECK_MPI(MPI_T_pvar_start(session, handle));
    }

    size_t *sent = allocate_zeroed((size_t)count, sizeof(*sent)), total = 0;

    CHECK_MPI(MPI_T_pvar_read(session, handle, sent));
    for (int rank = 0; rank < count; rank++)
        total += sent[rank];
    free(sent);
    return (double)total;
}

static double mean_since(double start)
{
    double sent = messages_so_far() - start;

    CHECK_MPI(MPI_Allreduce(MPI_IN_PLACE, &sent, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD));
    return sent / job.ranks;
}

static double largest_since(double start)
{
    return job_largest(messages_so_far() - start);
}

const struct sparse_meter mean_message_count = { messages_so_far, mean_since };
const struct sparse_meter largest_message_count = { messages_so_far, largest_since };
