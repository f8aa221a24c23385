/*
 * Taking the place of a function of the MPI library.
 *
 * Defining the function would work only where we are linked before MPI, and would come between the
 * program and its profilers. This changes what the library's own names stand for instead, so every
 * language and every profiler ends up here, and the link order does not matter.
 */
#ifndef RAMIFY_LINK_MPI_REDIRECT_H
#define RAMIFY_LINK_MPI_REDIRECT_H

#include "util/elf.h"

/* For a name that is not in the standard. */
bool mpi_defines(const char *name);

/* One name. `*original` is what it stood for, and is set before `replacement` can be called. */
void mpi_redirect_symbol(const char *name, elf_function *replacement, elf_function **original);

/* A function of the standard, and its PMPI_ twin. */
#define MPI_REDIRECT(function, replacement, original)                                             \
    do {                                                                                          \
        __typeof__(function) *checked = 1 ? (replacement) : *(original);                          \
                                                                                                  \
        mpi_redirect_symbol("P" #function, (elf_function *)checked, (elf_function **)(original)); \
        mpi_redirect_symbol(#function, (elf_function *)checked, &(elf_function *){ 0 });          \
    } while (0)

#endif
