/* PETSc's ways to do a sparse exchange. */
#ifndef RAMIFY_BENCH_PETSC_METHODS_H
#define RAMIFY_BENCH_PETSC_METHODS_H

#include "tools/bench/sparse.h"

/* The payloads are the data of PetscCommBuildTwoSided(), so all ranks must know their one size. */
extern const struct sparse_method petsc_fixed_method;

/* The payloads are sent first, and received once PetscCommBuildTwoSided() has told their sizes. */
extern const struct sparse_method petsc_sizes_method;

/* PetscCommBuildTwoSidedF() tells the sizes, and its callbacks post the transfers. */
extern const struct sparse_method petsc_callbacks_method;

/* Collective. The name is one that PETSc's -build_twosided takes. */
void petsc_choose_algorithm(const char *name);

#endif
