/* Flushes, which tell an origin that its peers have all that it has sent them so far. */
#ifndef RAMIFY_ENGINE_FLUSH_H
#define RAMIFY_ENGINE_FLUSH_H

#include "engine/control.h"
#include "engine/order.h"

struct flusher {
    struct control *control;
    struct order *order;
    struct flush_part **unanswered; /* by rank, oldest first */
    struct postponed_flush *postponed;
};

void flusher_init(struct flusher *flusher, struct control *control, struct order *order);
void flusher_destroy(struct flusher *flusher);

/* As engine_flush(). */
void flush_start(struct flusher *flusher, const bool listeners[], struct completion done);

/* A flush of all peers that starts only at flush_resume(). */
void flush_postpone(struct flusher *flusher, struct completion done);
void flush_resume(struct flusher *flusher);

void flush_take_request(struct flusher *flusher, int peer, uint64_t order);
bool flush_take_answer(struct flusher *flusher, int peer);

bool flush_awaits_answer(const struct flusher *flusher);

#endif
