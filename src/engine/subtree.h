/*
 * A recipient's report on its subtree, in a message that has relays. It is due when every rank
 * there has all of the payload or has declined it, and it counts the latter.
 *
 * Until then the recipient watches its children, and names to the origin those that stall.
 */
#ifndef RAMIFY_ENGINE_SUBTREE_H
#define RAMIFY_ENGINE_SUBTREE_H

#include "engine/answer.h"
#include "engine/order.h"
#include "engine/window.h"

struct subtree;

struct subtrees {
    struct window *window;
    struct answers *answers;
    struct subtree *open; /* by key; starts as NULL */
};

/* Whether the recipient of this header reports to `parent`, which has sent it. */
bool subtree_reports(const struct header *header, int parent);

/* Returns NULL if there is no report, or if it does not wait for this rank's own payload. */
struct subtree *subtree_open(struct subtrees *subtrees, int parent, const struct header *header,
                             bool is_declined);

/* This rank has all of its payload. The subtree may be NULL. */
void subtree_note_whole(struct subtree *subtree);

/* A header has come for the second time. */
void subtrees_take_duplicate(struct subtrees *subtrees, int parent, const struct header *header);

/* Once in each tick. */
void subtrees_sweep(struct subtrees *subtrees);

#endif
