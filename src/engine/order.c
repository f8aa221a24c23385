#include "engine/order.h"

#include "engine/answer.h"
#include "engine/budget.h"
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

/* Returns whether the arrival was taken. */
static bool admit(struct arrival *arrival)
{
    if (arrival->envelope.mode != MODE_FLUSH)
        return match_arrival(arrival);
    arrival_answer_flush(arrival);
    return true;
}

static void take_header(struct peer *sender, const struct record *header, bool is_in_turn)
{
    struct engine *engine = sender->engine;
    struct arrival *arrival = arrival_create(engine, header);

    if (!is_in_turn)
        HASH_ADD(as_premature, engine->premature, key, sizeof(arrival->key), arrival);
    if (!is_in_turn || !admit(arrival))
        budget_judge(arrival);
    if (answer_is_due_at_once(engine, &header->envelope))
        arrival_answer(arrival, sender); /* it has chunks to come, so it is still there */

    /* The flush that covers this header is answered later, and so covers the news too. */
    if (header->envelope.mode == MODE_EAGER)
        budget_inform(engine_peer(engine, header->envelope.origin));
}

void order_admit(struct peer *sender, const struct record *header)
{
    struct engine *engine = sender->engine;
    struct arrival *arrival;

    log_set_subject(header->envelope.origin, header->route->tag);

    struct peer *origin = engine_peer(engine, header->envelope.origin);

    if (header->route->order != origin->next_order_in) {
        take_header(sender, header, false);
        return;
    }
    if (!header_is_whole(header) || !match_header(engine, header))
        take_header(sender, header, true);
    for (origin->next_order_in++; (arrival = take_next(engine, origin)) != NULL;
         origin->next_order_in++)
        admit(arrival);
}
