/* Recognising the users' MPI datatypes that need no packing. */
#ifndef RAMIFY_STARPU_DATA_DATATYPE_H
#define RAMIFY_STARPU_DATA_DATATYPE_H

#include <stdbool.h>

#include <mpi.h>

/*
 * Whether one element packs to the very bytes at its address. Having no gaps is not enough: a type
 * can also reorder. It may say no of an unusual type that would do, which costs only a copy.
 */
bool datatype_is_dense(MPI_Datatype type);

#endif
