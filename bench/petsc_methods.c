#include "petsc_methods.h"

/* `make lint` reads this file without PETSc. */
#if __has_include(<petscsys.h>)
#include <petscsys.h>

#include "link/mpi_check.h"
#include "util/memory.h"

#define CHECK_PETSC(call) PetscCallAbort(PETSC_COMM_WORLD, call)

/* PETSc's own, held throughout as its objects do, so that no call has to make it anew. */
static MPI_Comm comm;

void petsc_choose_algorithm(const char *name)
{
    PetscEnum type;
    PetscBool found;

    CHECK_PETSC(PetscEnumFind(PetscBuildTwoSidedTypes, name, &type, &found));
    PetscCheckAbort(found, comm, PETSC_ERR_ARG_UNKNOWN_TYPE, "PETSc has no algorithm %s", name);
    CHECK_PETSC(PetscCommBuildTwoSidedSetType(comm, (PetscBuildTwoSidedType)type));
}

static void start(void)
{
    CHECK_PETSC(PetscInitializeNoArguments());
    CHECK_PETSC(PetscCommDuplicate(PETSC_COMM_WORLD, &comm, NULL));
}

static void stop(void)
{
    CHECK_PETSC(PetscCommDestroy(&comm));
    CHECK_PETSC(PetscFinalize());
}

static void run_fixed(struct sparse *sparse)
{
    PetscMPIInt count, *sources;
    unsigned char *bytes;

    CHECK_PETSC(PetscCommBuildTwoSided(comm, (PetscMPIInt)sparse->size, MPI_BYTE,
                                       sparse->neighbours, sparse->targets, sparse->outgoing,
                                       &count, &sources, &bytes));
    for (int i = 0; i < count; i++)
        sparse_note_arrival(sparse, sources[i], bytes + (size_t)i * sparse->size, sparse->size);
    sparse->state = bytes;
    CHECK_PETSC(PetscFree(sources));
}

static void release_fixed(struct sparse *sparse)
{
    CHECK_PETSC(PetscFree(sparse->state));
}

static PetscMPIInt *list_sizes(const struct sparse *sparse)
{
    PetscMPIInt *sizes = allocate_zeroed((size_t)sparse->neighbours, sizeof(*sizes));

    for (int i = 0; i < sparse->neighbours; i++)
        sizes[i] = (PetscMPIInt)sparse->size;
    return sizes;
}

static PetscErrorCode post_send(MPI_Comm on, const PetscMPIInt tags[], PetscMPIInt index,
                                PetscMPIInt rank, void *size, MPI_Request requests[],
                                void *argument)
{
    const struct sparse *sparse = argument;

    CHECK_MPI(MPI_Isend(sparse->outgoing + (size_t)index * sparse->size, *(PetscMPIInt *)size,
                        MPI_BYTE, rank, tags[0], on, requests));
    return 0;
}

static PetscErrorCode post_receive(MPI_Comm on, const PetscMPIInt tags[], PetscMPIInt rank,
                                   void *size, MPI_Request requests[], void *sparse)
{
    PetscMPIInt length = *(PetscMPIInt *)size;

    CHECK_MPI(MPI_Irecv(sparse_allocate_arrival(sparse, rank, (size_t)length), length, MPI_BYTE,
                        rank, tags[0], on, requests));
    return 0;
}

static void run_sizes(struct sparse *sparse)
{
    PetscMPIInt *sizes = list_sizes(sparse), *sources, *lengths, count, tag;
    MPI_Request *sends = allocate_zeroed(2 * (size_t)sparse->neighbours, sizeof(MPI_Request));
    MPI_Request *receives = sends + sparse->neighbours;

    CHECK_PETSC(PetscCommGetNewTag(comm, &tag));
    for (int i = 0; i < sparse->neighbours; i++)
        post_send(comm, &tag, i, sparse->targets[i], &sizes[i], &sends[i], sparse);
    CHECK_PETSC(PetscCommBuildTwoSided(comm, 1, MPI_INT, sparse->neighbours, sparse->targets, sizes,
                                       &count, &sources, &lengths));
    for (int i = 0; i < count; i++)
        post_receive(comm, &tag, sources[i], &lengths[i], &receives[i], sparse);
    CHECK_MPI(MPI_Waitall(sparse->neighbours + count, sends, MPI_STATUSES_IGNORE));
    CHECK_PETSC(PetscFree(lengths));
    CHECK_PETSC(PetscFree(sources));
    free(sends);
    free(sizes);
}

static void run_callbacks(struct sparse *sparse)
{
    PetscMPIInt *sizes = list_sizes(sparse), *sources, *lengths, count;

    CHECK_PETSC(PetscCommBuildTwoSidedF(comm, 1, MPI_INT, sparse->neighbours, sparse->targets,
                                        sizes, &count, &sources, &lengths, 1, post_send,
                                        post_receive, sparse));
    CHECK_PETSC(PetscFree(lengths));
    CHECK_PETSC(PetscFree(sources));
    free(sizes);
}

const struct sparse_method petsc_fixed_method = { start, stop, run_fixed, release_fixed };
const struct sparse_method petsc_sizes_method = { start, stop, run_sizes, sparse_free_arrivals };
const struct sparse_method petsc_callbacks_method = { start, stop, run_callbacks,
                                                      sparse_free_arrivals };
#endif
