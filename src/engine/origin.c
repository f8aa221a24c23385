/* Where messages start: each gets a plan, and a route with a number for every recipient. */
#include <stdlib.h>

#include "engine/spread.h"
#include "schedule/tree.h"
#include "util/memory.h"

static struct stop number_stop(struct engine *engine, const struct engine_recipient *recipient)
{
    struct peer *peer = engine_peer(engine, recipient->rank);

    peer->unflushed = true;
    return (struct stop){ .tag = recipient->tag,
                          .order = peer->next_order_out++,
                          .rank = recipient->rank,
                          .priority = recipient->priority };
}

/* Until the tree is laid out, `descendants` holds the caller's index, which makes the sort stable.
 */
static int by_urgency(const void *first, const void *second)
{
    const struct stop *a = first, *b = second;

    if (a->priority != b->priority)
        return a->priority > b->priority ? -1 : 1;
    return a->descendants < b->descendants ? -1 : 1;
}

static void arrange(ramify_tree tree, struct stop *stops, uint32_t count, struct stop *route)
{
    struct tree_place *places = allocate(count * sizeof(*places));

    qsort(stops, count, sizeof(*stops), by_urgency);
    tree_lay_out(tree, count, places);
    for (uint32_t i = 0; i < count; i++) {
        route[places[i].index] = stops[i];
        route[places[i].index].descendants = places[i].descendants;
    }
    free(places);
}

/* Fill the route, and return the plan that it follows. The origin's own copies stay outside the
 * tree, where they would make it send the payload twice. */
static struct plan build_route(struct engine *engine, const struct engine_message *message,
                               struct stop *route)
{
    struct stop *others = allocate(message->recipient_count * sizeof(*others));
    uint32_t own_count = 0, other_count = 0;
    struct plan plan = message->wish;

    for (uint32_t i = 0; i < message->recipient_count; i++) {
        struct stop stop = number_stop(engine, &message->recipients[i]);

        if (stop.rank == engine->link->rank) {
            route[own_count++] = stop;
        } else {
            stop.descendants = i;
            others[other_count++] = stop;
        }
    }
    if (message->synchronous || !engine->peers_listen)
        plan.tree = RAMIFY_TREE_FLAT;
    plan = plan_choose(plan, message->length, other_count);
    arrange(plan.tree, others, other_count, route + own_count);
    free(others);
    return plan;
}

void engine_send(struct engine *engine, const struct engine_message *message)
{
    struct stop *route = allocate(message->recipient_count * sizeof(*route));
    struct plan plan = build_route(engine, message, route);
    bool rides_in_header = message->length <= WIRE_INLINE_LIMIT && !message->synchronous;
    struct envelope envelope = { .channel = message->channel,
                                 .length = message->length,
                                 .origin = engine->link->rank,
                                 .chunk_size = rides_in_header ? 0 : plan.chunk_size,
                                 .mode = message->synchronous ? MODE_SYNCHRONOUS : MODE_EAGER };

    engine->counters->sends += message->recipient_count;
    engine->counters->multicasts += message->recipient_count > 1;
    spread_from_origin(engine, &envelope, route, message->recipient_count, message->data,
                       message->done);
    free(route);
}

void engine_flush(struct engine *engine, const bool listeners[], struct completion done)
{
    struct envelope envelope = { .origin = engine->link->rank, .mode = MODE_FLUSH };
    struct stop *route = allocate((size_t)engine->link->size * sizeof(*route));
    uint32_t count = 0;

    for (int rank = 0; rank < engine->link->size; rank++) {
        struct peer *peer = engine->peers[rank];

        if (peer != NULL && peer->unflushed && (listeners == NULL || listeners[rank])) {
            peer->unflushed = false;
            route[count++] = (struct stop){ .order = peer->next_order_out++, .rank = rank };
        }
    }
    spread_from_origin(engine, &envelope, route, count, NULL, done);
    free(route);
}
