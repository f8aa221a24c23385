/* A message starting here: its route, its order numbers and its credit. */
#ifndef RAMIFY_ENGINE_ORIGIN_H
#define RAMIFY_ENGINE_ORIGIN_H

#include "engine/adoption.h"
#include "engine/credit.h"
#include "engine/order.h"

struct origin {
    struct control *control;
    struct credit *credit;
    struct order *order;
    struct queue *queue;
    struct sender *sender;
    struct adopter *adopter;
    struct engine_counters *counters;
    struct tally *tally;
    const struct fabric *fabric;
    double segment_cost;
    bool peers_relay;
    uint32_t rotation;
    uint64_t next_serial;
};

/* A slot must have been taken for each recipient. */
void origin_send(struct origin *origin, const struct engine_message *message);

#endif
