#include <stdlib.h>

#include <ramify.h>

#include "halo.h"

#define CHECK(call) halo_require((call) == RAMIFY_OK, #call)

static ramify_context *context;
static ramify_pattern *pattern;

static void open_context(const struct halo *halo)
{
    (void)halo;
    CHECK(ramify_init(MPI_COMM_WORLD, &context));
}

static void close_context(void)
{
    ramify_pattern_free(pattern);
    pattern = NULL;
    CHECK(ramify_finalize(context));
}

static void exchange_once(const struct halo *halo, ramify_senders senders)
{
    size_t length = halo->count * sizeof(double);
    const ramify_message *message;
    ramify_exchange *exchange;

    CHECK(ramify_exchange_create(context, senders, &exchange));
    for (int i = 0; i < halo->neighbours; i++) {
        CHECK(ramify_exchange_add(exchange, halo->targets[i], halo->owned + (size_t)i * halo->count,
                                  length));
        if (senders == RAMIFY_SENDERS_KNOWN)
            CHECK(ramify_exchange_expect(exchange, halo->sources[i], length));
    }
    CHECK(ramify_exchange_run(exchange));
    for (size_t i = 0; (message = ramify_exchange_message(exchange, i)) != NULL; i++)
        halo_take(halo, message->source, message->data, message->length);
    ramify_exchange_free(exchange);
}

static void run_unknown(const struct halo *halo)
{
    exchange_once(halo, RAMIFY_SENDERS_UNKNOWN);
}

static void run_known(const struct halo *halo)
{
    exchange_once(halo, RAMIFY_SENDERS_KNOWN);
}

static void create_pattern(const struct halo *halo)
{
    size_t total = halo_total(halo);
    ramify_ghost *ghosts = halo_allocate(total, sizeof(*ghosts));

    open_context(halo);
    for (size_t i = 0; i < total; i++)
        ghosts[i] = (ramify_ghost){ halo->sources[i / halo->count], halo->indices[i], i };
    CHECK(ramify_pattern_create(context, sizeof(double), total * halo->stride, total, ghosts, total,
                                &pattern));
    free(ghosts);
}

static void run_forward(const struct halo *halo)
{
    CHECK(ramify_pattern_start(pattern, halo->owned, halo->ghosts));
    CHECK(ramify_pattern_wait(pattern));
}

static void run_reverse(const struct halo *halo)
{
    CHECK(ramify_pattern_start_reverse(pattern, halo->ghosts, halo->owned, ramify_merge_add_double,
                                       NULL));
    CHECK(ramify_pattern_wait(pattern));
}

const struct method unknown_method = { "unknown", open_context, run_unknown, NULL, close_context };
const struct method known_method = { "known", open_context, run_known, NULL, close_context };
const struct method pattern_method = { "pattern", create_pattern, run_forward, run_reverse,
                                       close_context };
