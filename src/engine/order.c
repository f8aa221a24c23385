#include "engine/order.h"

#include "engine/match.h"

static struct arrival *take_next(struct engine *engine, const struct peer *origin)
{
    struct message_key key = { origin->rank, origin->next_order_in };
    struct arrival *arrival;

    HASH_FIND(as_premature, engine->premature, &key, sizeof(key), arrival);
    if (arrival != NULL)
        HASH_DELETE(as_premature, engine->premature, arrival);
    return arrival;
}

static void admit(struct arrival *arrival)
{
    if (arrival->envelope.mode == MODE_FLUSH)
        arrival_answer_flush(arrival);
    else
        match_arrival(arrival);
}

void order_admit(struct engine *engine, const struct record *header)
{
    struct peer *origin = engine_peer(engine, header->envelope.origin);
    struct arrival *arrival;

    if (header->route->order != origin->next_order_in) {
        arrival = arrival_create(engine, header);
        HASH_ADD(as_premature, engine->premature, key, sizeof(arrival->key), arrival);
        return;
    }
    if (!header_is_whole(header) || !match_header(engine, header))
        admit(arrival_create(engine, header));
    for (origin->next_order_in++; (arrival = take_next(engine, origin)) != NULL;
         origin->next_order_in++)
        admit(arrival);
}
