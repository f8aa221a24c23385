/* With RANKS_PER_HOST in the environment, MPI tells Ramify of hosts of that size. */
#ifndef RAMIFY_TESTS_FAKE_HOSTS_H
#define RAMIFY_TESTS_FAKE_HOSTS_H

#include "support/expect.h"

/* NOLINTNEXTLINE(misc-definitions-in-headers): a program is one file */
int MPI_Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm *host)
{
    const char *size = getenv("RANKS_PER_HOST");

    if (size == NULL)
        return NEXT(MPI_Comm_split_type)(comm, type, key, info, host);
    return MPI_Comm_split(comm, rank / (int)strtol(size, NULL, 10), key, host);
}

#endif
