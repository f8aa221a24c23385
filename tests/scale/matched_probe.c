/* SMPI has no matched probes. A rank has one thread here, so a plain probe does the same. */
#include <stdlib.h>

#include <mpi.h>

struct probed {
    int source, tag;
    MPI_Comm comm;
};

int MPI_Improbe(int source, int tag, MPI_Comm comm, int *flag, MPI_Message *message,
                MPI_Status *status)
{
    int code = MPI_Iprobe(source, tag, comm, flag, status);

    if (code != MPI_SUCCESS || !*flag)
        return code;

    struct probed *probed = malloc(sizeof(*probed));

    if (probed == NULL)
        return MPI_ERR_NO_MEM;
    *probed = (struct probed){ status->MPI_SOURCE, status->MPI_TAG, comm };
    *message = (MPI_Message)probed;
    return MPI_SUCCESS;
}

int MPI_Imrecv(void *buf, int count, MPI_Datatype type, MPI_Message *message, MPI_Request *request)
{
    struct probed probed = *(struct probed *)*message;

    free(*message);
    return MPI_Irecv(buf, count, type, probed.source, probed.tag, probed.comm, request);
}
