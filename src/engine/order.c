#include "engine/order.h"

#include "engine/match.h"

void order_admit(struct arrival *arrival)
{
    struct engine *engine = arrival->engine;
    struct peer *origin = engine_peer(engine, arrival->envelope.origin);

    if (arrival->order_key.order != origin->next_order_in) {
        HASH_ADD(by_order, engine->premature, order_key, sizeof(arrival->order_key), arrival);
        return;
    }
    while (arrival != NULL) {
        struct order_key next = { origin->rank, ++origin->next_order_in };

        if (arrival->envelope.mode == MODE_FLUSH)
            arrival_answer_flush(arrival);
        else
            match_arrival(arrival);
        HASH_FIND(by_order, engine->premature, &next, sizeof(next), arrival);
        if (arrival != NULL)
            HASH_DELETE(by_order, engine->premature, arrival);
    }
}
