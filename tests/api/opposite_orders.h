/* Two threads open an endpoint each. Even ranks hook MPI_Finalize() for them in one order, and odd
 * ranks in the other. */
#ifndef RAMIFY_TESTS_OPPOSITE_ORDERS_H
#define RAMIFY_TESTS_OPPOSITE_ORDERS_H

#include <pthread.h>
#include <stdatomic.h>

#include "support/expect.h"

static MPI_Comm twins[2] = { MPI_COMM_NULL, MPI_COMM_NULL };
static _Thread_local int opening = -1; /* on a progress thread: which of them is its own */
static atomic_int hooks;
static atomic_bool has_reached_hook;

int MPI_Comm_dup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm *newcomm)
{
    for (int i = 0; i < 2; i++)
        if (comm == twins[i])
            opening = i;
    return NEXT(MPI_Comm_dup_with_info)(comm, info, newcomm);
}

int MPI_Comm_set_attr(MPI_Comm comm, int comm_keyval, void *attribute_val)
{
    bool is_hook = comm == MPI_COMM_SELF && opening >= 0;

    if (is_hook)
        has_reached_hook = true;
    while (is_hook && opening != rank % 2 && hooks == 0)
        nap(1);

    int code = NEXT(MPI_Comm_set_attr)(comm, comm_keyval, attribute_val);

    hooks += is_hook;
    return code;
}

/* Each function gets the address of its communicator. The second starts once the first is through
 * its collectives, because two threads that block in Open MPI alarm the thread sanitizer. */
static inline void open_in_opposite_orders(void *(*first)(void *comm), void *(*second)(void *comm))
{
    pthread_t thread;

    for (int i = 0; i < 2; i++)
        OK(MPI_Comm_dup(MPI_COMM_WORLD, &twins[i]));
    OK(pthread_create(&thread, NULL, first, &twins[0]));
    while (!has_reached_hook)
        nap(1);
    second(&twins[1]);
    OK(pthread_join(thread, NULL));
    EXPECT(hooks == 2, "%d hooks were put in order, not 2", (int)hooks);
}

#endif
