/* Sparse exchanges through ramify.h. */
#include "tools/bench/job.h"
#include "tools/bench/ramify_check.h"
#include "tools/bench/sparse.h"

static ramify_context *context;

static void start(void)
{
    CHECK_RAMIFY(ramify_init(MPI_COMM_WORLD, &context));
}

static void stop(void)
{
    CHECK_RAMIFY(ramify_finalize(context));
}

static void run(struct sparse *sparse, ramify_senders senders)
{
    ramify_exchange *exchange;
    const ramify_message *message;

    CHECK_RAMIFY(ramify_exchange_create(context, senders, &exchange));
    for (int i = 0; i < sparse->neighbours; i++) {
        CHECK_RAMIFY(ramify_exchange_add(exchange, sparse->targets[i],
                                         sparse->outgoing + (size_t)i * sparse->size,
                                         sparse->size));
        if (senders == RAMIFY_SENDERS_KNOWN)
            CHECK_RAMIFY(ramify_exchange_expect(exchange, sparse->sources[i], RAMIFY_ANY_COUNT));
    }
    CHECK_RAMIFY(ramify_exchange_run(exchange));
    for (size_t i = 0; (message = ramify_exchange_message(exchange, i)) != NULL; i++)
        sparse_note_arrival(sparse, message->source, message->data, message->length);
    sparse->state = exchange;
}

static void run_unknown(struct sparse *sparse)
{
    run(sparse, RAMIFY_SENDERS_UNKNOWN);
}

static void run_known(struct sparse *sparse)
{
    run(sparse, RAMIFY_SENDERS_KNOWN);
}

static void release(struct sparse *sparse)
{
    ramify_exchange_free(sparse->state);
}

const struct sparse_method unknown_senders_method = { start, stop, run_unknown, release };
const struct sparse_method known_senders_method = { start, stop, run_known, release };
