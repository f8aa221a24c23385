#include "engine/answer.h"

#include "engine/scheduler.h"

bool answer_is_due_at_once(const struct engine *engine, const struct envelope *envelope)
{
    return engine->peers_listen && envelope->mode == MODE_EAGER &&
           envelope_chunk_count(envelope) > 0;
}

static bool can_be_cut(const struct flow *flow)
{
    return flow->kind == FLOW_TO_LEAF && !flow->spread->is_relay;
}

void answer_expect(struct flow *flow)
{
    struct spread *spread = flow->spread;

    if (answer_is_due_at_once(spread->engine, &spread->envelope))
        flow->gated = can_be_cut(flow) && flow->peer->is_full;
    else if (spread->envelope.mode == MODE_EAGER)
        return;
    spread->debts++;
    spread->unanswered++;
    flow->peer->unanswered_flushes += spread->envelope.mode == MODE_FLUSH;
    HASH_ADD(hh, spread->engine->unanswered_flows, key, sizeof(flow->key), flow);
}

void answer_keep(struct spread *spread)
{
    if (!answer_is_due_at_once(spread->engine, &spread->envelope))
        return;
    spread->debts++;
    HASH_ADD(hh, spread->engine->kept_spreads, serial, sizeof(spread->serial), spread);
}

static void stop_keeping_if_fetched(struct spread *spread)
{
    if (spread->unanswered > 0 || spread->declined > 0)
        return;
    HASH_DEL(spread->engine->kept_spreads, spread);
    spread_pay(spread);
}

void answer_post(struct peer *sender, struct message_key message, uint64_t declined,
                 struct receipt *receipt)
{
    outbox_post(sender,
                &(struct record){ .kind = RECORD_ANSWER,
                                  .reference = { .order = message.order,
                                                 .declined = declined,
                                                 .origin = (int32_t)message.rank } },
                receipt);
}

static void answer_parent_if_complete(struct spread *spread)
{
    if (spread->unanswered == 0)
        answer_post(spread->parent, (struct message_key){ spread->envelope.origin, spread->order },
                    (uint64_t)spread->declined, NULL);
}

void answer_for_subtree(struct spread *spread, struct peer *sender, bool declined)
{
    spread->parent = sender;
    spread->declined = declined;
    answer_parent_if_complete(spread);
}

static void take_verdict(struct flow *flow, uint64_t declined)
{
    struct spread *spread = flow->spread;

    spread->declined += (int64_t)declined;
    if (declined > 0 && can_be_cut(flow))
        spread_cut(flow);
    flow->gated = false;
    scheduler_consider(flow);
    if (spread->is_relay)
        answer_parent_if_complete(spread);
    else
        stop_keeping_if_fetched(spread);
}

bool answer_handle(struct peer *peer, const struct reference *answer)
{
    struct flow_key key = { peer->rank, answer->origin, answer->order };
    struct flow *flow;

    HASH_FIND(hh, peer->engine->unanswered_flows, &key, sizeof(key), flow);
    if (flow == NULL || answer->declined > ENGINE_MAX_RECIPIENTS)
        return false;
    HASH_DEL(peer->engine->unanswered_flows, flow);
    log_set_subject(peer->rank, flow->tag);

    struct spread *spread = flow->spread;

    spread->unanswered--;
    peer->unanswered_flushes -= spread->envelope.mode == MODE_FLUSH;
    if (spread->envelope.mode == MODE_EAGER)
        take_verdict(flow, answer->declined);
    else if (spread->unanswered == 0)
        spread_begin(spread);
    spread_pay(spread);
    return true;
}

bool fetch_handle(struct peer *peer, const struct reference *fetch)
{
    struct spread *spread;

    HASH_FIND(hh, peer->engine->kept_spreads, &fetch->serial, sizeof(fetch->serial), spread);
    if (spread == NULL)
        return false;
    log_set_subject(peer->rank, spread->tag);
    spread_again(spread, (struct seat){ fetch->order, peer->rank, fetch->priority });
    spread->declined--;
    stop_keeping_if_fetched(spread);
    return true;
}
