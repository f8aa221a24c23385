#include "halo.h"

/* `make lint` reads this file without PETSc. */
#if __has_include(<petscsf.h>)
#include <petscsf.h>

#define CHECK(call) PetscCallAbort(MPI_COMM_WORLD, call)

static PetscSF forest;

static void start(const struct halo *halo)
{
    size_t total = halo_total(halo);
    PetscSFNode *roots;

    CHECK(PetscInitializeNoArguments());
    CHECK(PetscMalloc1(total, &roots));
    for (size_t i = 0; i < total; i++)
        roots[i] = (PetscSFNode){ halo->sources[i / halo->count], (PetscInt)halo->indices[i] };
    CHECK(PetscSFCreate(PETSC_COMM_WORLD, &forest));
    CHECK(PetscSFSetGraph(forest, (PetscInt)(total * halo->stride), (PetscInt)total, NULL,
                          PETSC_OWN_POINTER, roots, PETSC_OWN_POINTER));
    CHECK(PetscSFSetUp(forest));
}

static void run_forward(const struct halo *halo)
{
    CHECK(PetscSFBcastBegin(forest, MPI_DOUBLE, halo->owned, halo->ghosts, MPI_REPLACE));
    CHECK(PetscSFBcastEnd(forest, MPI_DOUBLE, halo->owned, halo->ghosts, MPI_REPLACE));
}

static void run_reverse(const struct halo *halo)
{
    CHECK(PetscSFReduceBegin(forest, MPI_DOUBLE, halo->ghosts, halo->owned, MPI_SUM));
    CHECK(PetscSFReduceEnd(forest, MPI_DOUBLE, halo->ghosts, halo->owned, MPI_SUM));
}

static void stop(void)
{
    CHECK(PetscSFDestroy(&forest));
    CHECK(PetscFinalize());
}

const struct method petscsf_method = { "petscsf", start, run_forward, run_reverse, stop };
#endif
