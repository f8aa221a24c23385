/* Shorthand for the programs that test exchanges through ramify.h. */
#ifndef RAMIFY_TESTS_BUFFERS_H
#define RAMIFY_TESTS_BUFFERS_H

#include <string.h>

#include <ramify.h>

#include "support/expect.h"

static ramify_context *context;
static int next, previous; /* in a ring of the ranks */

static inline int thread_level_named(const char *name)
{
    return strcmp(name, "single") == 0       ? MPI_THREAD_SINGLE
           : strcmp(name, "funneled") == 0   ? MPI_THREAD_FUNNELED
           : strcmp(name, "serialized") == 0 ? MPI_THREAD_SERIALIZED
                                             : MPI_THREAD_MULTIPLE;
}

static inline void start_at(int needed_ranks, int thread_level)
{
    start_mpi(needed_ranks, thread_level);
    OK(ramify_init(MPI_COMM_WORLD, &context));
    next = (rank + 1) % ranks;
    previous = (rank + ranks - 1) % ranks;
}

static inline void start(int needed_ranks)
{
    start_at(needed_ranks, MPI_THREAD_MULTIPLE);
}

static inline int finish(void)
{
    OK(ramify_finalize(context));
    OK(MPI_Finalize());
    return EXIT_SUCCESS;
}

static inline ramify_exchange *create(ramify_senders senders)
{
    ramify_exchange *exchange;

    OK(ramify_exchange_create(context, senders, &exchange));
    return exchange;
}

static inline void expect_count(const ramify_exchange *exchange, size_t count)
{
    EXPECT(ramify_exchange_count(exchange) == count, "%zu messages came, not %zu",
           ramify_exchange_count(exchange), count);
}

static inline void expect_message(const ramify_exchange *exchange, size_t position, int source,
                                  size_t length, int value)
{
    const ramify_message *message = ramify_exchange_message(exchange, position);

    EXPECT(message != NULL && message->source == source && message->length == length,
           "message %zu is not %zu bytes from rank %d", position, length, source);
    verify(message->data, length, value);
}

#endif
