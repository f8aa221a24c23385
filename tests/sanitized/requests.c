/* The MPI calls that use a buffer, or start or complete a request. Only Ramify's are watched. */
#include <stdlib.h>

#include "watch.h"

#define READS(buffer, count, type) ((struct access){ buffer, count, type, false })
#define WRITES(buffer, count, type) ((struct access){ buffer, count, type, true })

static int used(int result, struct access access, void *caller)
{
    if (result == MPI_SUCCESS && is_ramify(caller))
        access_now(access, caller);
    return result;
}

static int started(int result, const MPI_Request *request, const struct access *access,
                   void *caller)
{
    if (result == MPI_SUCCESS && is_ramify(caller)) {
        objects_lock();

        struct object *object = object_add(REQUEST, (uintptr_t)*request, caller);

        if (access != NULL)
            access_begin(object, *access, caller);
        objects_unlock();
    }
    return result;
}

static MPI_Request *copy_of(const MPI_Request *requests, int count)
{
    MPI_Request *copy = calloc((size_t)count + 1, sizeof(MPI_Request));

    if (copy == NULL)
        abort();
    for (int i = 0; i < count; i++)
        copy[i] = requests[i];
    return copy;
}

/* MPI clears the handle of each request that it completes. */
static void note_completions(const MPI_Request *before, const MPI_Request *after, int count,
                             void *caller)
{
    int i = 0;

    while (i < count && before[i] == after[i])
        i++;
    if (i == count || !is_ramify(caller))
        return;
    objects_lock();
    for (; i < count; i++) {
        struct object *object = object_find(REQUEST, (uintptr_t)before[i]);

        if (before[i] != after[i] && object != NULL) {
            access_end(object);
            object_drop(object);
        }
    }
    objects_unlock();
}

static bool is_inter(MPI_Comm comm)
{
    int inter;

    PMPI_Comm_test_inter(comm, &inter);
    return inter;
}

static MPI_Count peers_of(MPI_Comm comm)
{
    int size;

    if (is_inter(comm))
        PMPI_Comm_remote_size(comm, &size);
    else
        PMPI_Comm_size(comm, &size);
    return size;
}

static bool receives(int root, MPI_Comm comm)
{
    int rank;

    PMPI_Comm_rank(comm, &rank);
    return is_inter(comm) ? root >= 0 : root != rank;
}

/* clang-format off */
#define STARTS(name, parameters, arguments, access)                  \
    int MPI_##name parameters                                        \
    {                                                                \
        return started(PMPI_##name arguments, request, access, CALLER); \
    }

#define COMPLETES(name, parameters, arguments, count)     \
    int MPI_##name parameters                             \
    {                                                     \
        MPI_Request *before = copy_of(requests, count);   \
        int result = PMPI_##name arguments;               \
                                                          \
        note_completions(before, requests, count, CALLER); \
        free(before);                                     \
        return result;                                    \
    }

#define SENDS(name)                                                                       \
    STARTS(name, (const void *buffer, int count, MPI_Datatype type, int to, int tag,      \
                  MPI_Comm comm, MPI_Request *request),                                   \
           (buffer, count, type, to, tag, comm, request), &READS(buffer, count, type))

#define GATHERS(name)                                                                          \
    STARTS(name, (const void *input, int input_count, MPI_Datatype input_type, void *output,   \
                  int count, MPI_Datatype type, MPI_Comm comm, MPI_Request *request),          \
           (input, input_count, input_type, output, count, type, comm, request),               \
           &WRITES(output, peers_of(comm) * count, type))

SENDS(Isend)
SENDS(Issend)
STARTS(Irecv, (void *buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
               MPI_Request *request),
       (buffer, count, type, from, tag, comm, request), &WRITES(buffer, count, type))
STARTS(Iallreduce, (const void *input, void *output, int count, MPI_Datatype type, MPI_Op operation,
                    MPI_Comm comm, MPI_Request *request),
       (input, output, count, type, operation, comm, request), &WRITES(output, count, type))
STARTS(Ibcast, (void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm,
                MPI_Request *request),
       (buffer, count, type, root, comm, request),
       (&(struct access){ buffer, count, type, receives(root, comm) }))
GATHERS(Iallgather)
GATHERS(Ialltoall)
STARTS(Ibarrier, (MPI_Comm comm, MPI_Request *request), (comm, request), NULL)

COMPLETES(Test, (MPI_Request *requests, int *done, MPI_Status *status), (requests, done, status), 1)
COMPLETES(Testall, (int count, MPI_Request *requests, int *done, MPI_Status *statuses),
          (count, requests, done, statuses), count)
COMPLETES(Testany, (int count, MPI_Request *requests, int *index, int *done, MPI_Status *status),
          (count, requests, index, done, status), count)
COMPLETES(Testsome, (int count, MPI_Request *requests, int *done, int *indices, MPI_Status *statuses),
          (count, requests, done, indices, statuses), count)
COMPLETES(Wait, (MPI_Request *requests, MPI_Status *status), (requests, status), 1)
COMPLETES(Waitall, (int count, MPI_Request *requests, MPI_Status *statuses),
          (count, requests, statuses), count)
COMPLETES(Waitany, (int count, MPI_Request *requests, int *index, MPI_Status *status),
          (count, requests, index, status), count)
COMPLETES(Waitsome, (int count, MPI_Request *requests, int *done, int *indices, MPI_Status *statuses),
          (count, requests, done, indices, statuses), count)
/* clang-format on */

int MPI_Comm_idup(MPI_Comm comm, MPI_Comm *made, MPI_Request *request)
{
    int result = PMPI_Comm_idup(comm, made, request);

    if (result == MPI_SUCCESS)
        note_made(COMMUNICATOR, (uintptr_t)*made, CALLER);
    return started(result, request, NULL, CALLER);
}

int MPI_Imrecv(void *buffer, int count, MPI_Datatype type, MPI_Message *message,
               MPI_Request *request)
{
    note_freed(MESSAGE, (uintptr_t)*message);
    return started(PMPI_Imrecv(buffer, count, type, message, request), request,
                   &WRITES(buffer, count, type), CALLER);
}

int MPI_Send(const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm)
{
    return used(PMPI_Send(buffer, count, type, to, tag, comm), READS(buffer, count, type), CALLER);
}

int MPI_Recv(void *buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
             MPI_Status *status)
{
    return used(PMPI_Recv(buffer, count, type, from, tag, comm, status),
                WRITES(buffer, count, type), CALLER);
}

int MPI_Mrecv(void *buffer, int count, MPI_Datatype type, MPI_Message *message, MPI_Status *status)
{
    note_freed(MESSAGE, (uintptr_t)*message);
    return used(PMPI_Mrecv(buffer, count, type, message, status), WRITES(buffer, count, type),
                CALLER);
}

int MPI_Sendrecv(const void *input, int input_count, MPI_Datatype input_type, int to, int send_tag,
                 void *output, int output_count, MPI_Datatype output_type, int from,
                 int receive_tag, MPI_Comm comm, MPI_Status *status)
{
    int result = PMPI_Sendrecv(input, input_count, input_type, to, send_tag, output, output_count,
                               output_type, from, receive_tag, comm, status);

    used(result, READS(input, input_count, input_type), CALLER);
    return used(result, WRITES(output, output_count, output_type), CALLER);
}

static MPI_Datatype byte_type(void)
{
    MPI_Datatype type;

    PMPI_Type_match_size(MPI_TYPECLASS_INTEGER, 1, &type);
    return type;
}

int MPI_Pack(const void *buffer, int count, MPI_Datatype type, void *packed, int size,
             int *position, MPI_Comm comm)
{
    int start = *position, result = PMPI_Pack(buffer, count, type, packed, size, position, comm);

    used(result, READS(buffer, count, type), CALLER);
    return used(result, WRITES((char *)packed + start, *position - start, byte_type()), CALLER);
}

int MPI_Unpack(const void *packed, int size, int *position, void *buffer, int count,
               MPI_Datatype type, MPI_Comm comm)
{
    int start = *position, result = PMPI_Unpack(packed, size, position, buffer, count, type, comm);

    used(result, READS((const char *)packed + start, *position - start, byte_type()), CALLER);
    return used(result, WRITES(buffer, count, type), CALLER);
}
