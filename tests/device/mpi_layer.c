/* Makes MPI aware of the stand-in's memory, unless STAND_IN_UNAWARE is set. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <mpi.h>

#include "device/stand_in.h"

int MPIX_Query_cuda_support(void);

int MPIX_Query_cuda_support(void)
{
    return getenv("STAND_IN_UNAWARE") == NULL;
}

static bool is_on_device(const void *address)
{
    return stand_in_device_of(address) != STAND_IN_NO_DEVICE;
}

/* As strict as the strictest MPI, which needs the thread to have selected the memory's device. */
static void *reach(const void *address)
{
    if (!is_on_device(address) || !MPIX_Query_cuda_support())
        return (void *)address;
    if (stand_in_device_of(address) != stand_in_selected) {
        fprintf(stderr, "stand-in: MPI got memory of device %d on a thread with device %d\n",
                stand_in_device_of(address), stand_in_selected);
        abort();
    }
    return stand_in_reach(address);
}

static void count_copy(const void *to, const void *from, int count, MPI_Datatype type)
{
    int type_size;

    if (is_on_device(to) == is_on_device(from))
        return;
    PMPI_Type_size(type, &type_size);

    size_t size = (size_t)count * (size_t)type_size;

    stand_in_counts.copied_bytes += size;
    if (size >= (size_t)sysconf(_SC_PAGESIZE) &&
        !stand_in_is_pinned(is_on_device(to) ? from : to, size))
        stand_in_counts.unpinned_bytes += size;
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    stand_in_counts.device_at_mpi_init = stand_in_selected;
    return PMPI_Init_thread(argc, argv, required, provided);
}

int MPI_Isend(const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    return PMPI_Isend(reach(buffer), count, type, to, tag, comm, request);
}

int MPI_Irecv(void *buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    return PMPI_Irecv(reach(buffer), count, type, from, tag, comm, request);
}

/* Ramify calls it only to send to itself. */
int MPI_Sendrecv(const void *input, int input_count, MPI_Datatype input_type, int to, int send_tag,
                 void *output, int output_count, MPI_Datatype output_type, int from,
                 int receive_tag, MPI_Comm comm, MPI_Status *status)
{
    count_copy(output, input, input_count, input_type);
    return PMPI_Sendrecv(reach(input), input_count, input_type, to, send_tag, reach(output),
                         output_count, output_type, from, receive_tag, comm, status);
}

int MPI_Pack(const void *buffer, int count, MPI_Datatype type, void *packed, int size,
             int *position, MPI_Comm comm)
{
    count_copy(packed, buffer, count, type);
    return PMPI_Pack(reach(buffer), count, type, reach(packed), size, position, comm);
}

int MPI_Unpack(const void *packed, int size, int *position, void *buffer, int count,
               MPI_Datatype type, MPI_Comm comm)
{
    count_copy(buffer, packed, count, type);
    return PMPI_Unpack(reach(packed), size, position, reach(buffer), count, type, comm);
}
