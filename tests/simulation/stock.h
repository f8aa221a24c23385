/*
 * What StarPU's stock backend does on a link: a header and one whole message for each recipient.
 * The calls are like the engine's, but a receive must be posted before its header comes.
 */
#ifndef RAMIFY_TESTS_STOCK_H
#define RAMIFY_TESTS_STOCK_H

#include "engine/engine.h"

struct stock {
    struct link *link;
    struct engine_receive *receives;
};

void stock_send(struct stock *stock, const struct engine_message *message);
void stock_receive(struct stock *stock, struct engine_receive *receive);
bool stock_advance(struct stock *stock);

#endif
