#include "endpoint/meeting.h"

#include "endpoint/patience.h"
#include "link/mpi_check.h"
#include "util/log.h"

static bool is_complete(void *request)
{
    int flag;
    int code = MPI_Test(request, &flag, MPI_STATUS_IGNORE);

    if (code == MPI_ERR_TRUNCATE)
        log_fatal("the start of StarPU-MPI has met another collective call on its communicator: "
                  "every rank must run on Ramify, and start on the same side of a call that makes "
                  "a communicator, or of a nonblocking collective");
    CHECK_MPI(code);
    return flag;
}

/* A rank that has seen all arrive must still learn whether one of them has given up before. */
bool meeting_attend(struct meeting *meeting, MPI_Comm comm, bool is_multiple)
{
    CHECK_MPI(MPI_Ibarrier(comm, &meeting->arrival));

    bool is_punctual = wait_a_while(is_complete, &meeting->arrival);

    meeting->holds[MEETING_IS_PUNCTUAL] = is_punctual;
    meeting->holds[MEETING_IS_MULTIPLE] = is_multiple;
    CHECK_MPI(MPI_Iallreduce(MPI_IN_PLACE, meeting->holds, MEETING_TOPICS, MPI_INT, MPI_LAND, comm,
                             &meeting->vote));
    if (!is_punctual)
        return false;
    CHECK_MPI(MPI_Wait(&meeting->vote, MPI_STATUS_IGNORE));
    return meeting->holds[MEETING_IS_PUNCTUAL];
}

bool meeting_has_ended(struct meeting *meeting)
{
    return is_complete(&meeting->arrival) && is_complete(&meeting->vote);
}
