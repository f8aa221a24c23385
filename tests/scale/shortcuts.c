/* Calls that would take the simulator minutes on a thousand ranks, in forms that give the same
 * results. The linker puts them in place. */
#include <mpi.h>

__typeof__(MPI_Iallreduce) reduce_at_once __asm__("__wrap_MPI_Iallreduce");
__typeof__(MPI_Testsome) test_together __asm__("__wrap_MPI_Testsome");
__typeof__(MPI_Isend) send_short_at_once __asm__("__wrap_MPI_Isend");
__typeof__(MPI_Isend) real_send __asm__("__real_MPI_Isend");

enum {
    SHORT = 4096 /* as in local.mk */
};

static char has_left;

/* SMPI's sends a message between every two ranks. Only the start-up calls it. */
int reduce_at_once(const void *share, void *result, int count, MPI_Datatype type, MPI_Op operation,
                   MPI_Comm comm, MPI_Request *request)
{
    int code = MPI_Allreduce(share, result, count, type, operation, comm);

    return code != MPI_SUCCESS ? code : MPI_Ibarrier(MPI_COMM_SELF, request);
}

/* Such a send is complete at once, but SMPI's MPI_Testany() would never say so. */
int send_short_at_once(const void *bytes, int count, MPI_Datatype type, int peer, int tag,
                       MPI_Comm comm, MPI_Request *request)
{
    int code = real_send(bytes, count, type, peer, tag, comm, request);

    if (code != MPI_SUCCESS || count >= SHORT)
        return code;
    code = MPI_Wait(request, MPI_STATUS_IGNORE);
    *request = (MPI_Request)&has_left;
    return code;
}

/* SMPI's changes actors for each request. */
int test_together(int count, MPI_Request requests[], int *completed, int indices[],
                  MPI_Status statuses[])
{
    *completed = 0;
    for (int i = 0; i < count; i++)
        if (requests[i] == (MPI_Request)&has_left) {
            requests[i] = MPI_REQUEST_NULL;
            indices[(*completed)++] = i;
        }
    for (int first = 0; first < count;) {
        int index, is_complete;
        int code = MPI_Testany(count - first, requests + first, &index, &is_complete,
                               &statuses[*completed]);

        if (code != MPI_SUCCESS || !is_complete || index == MPI_UNDEFINED)
            return code;
        indices[(*completed)++] = first + index;
        first += index + 1;
    }
    return MPI_SUCCESS;
}
