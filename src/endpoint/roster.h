/*
 * The endpoints that are open in this process, whichever library opened them. libramify and the
 * backend each have a copy of this code, and may be of different versions: a change to these
 * structures needs a new NOTE_TYPE in roster.c. From any thread.
 */
#ifndef RAMIFY_ENDPOINT_ROSTER_H
#define RAMIFY_ENDPOINT_ROSTER_H

#include <stdint.h>

#include "util/completion.h"

enum {
    ORDER_WORDS = 3
};

struct roster_entry {
    int64_t order[ORDER_WORDS]; /* the first word is the most significant */
    struct completion close;    /* must remove the entry */
    struct roster_entry *next;
};

void roster_add(struct roster_entry *entry);
void roster_remove(struct roster_entry *entry);

/* The entry with the highest order, or NULL. If it is not the caller's, it may close at any time.
 */
struct roster_entry *roster_last(void);

/* The first word of that entry's order, or 0. */
int64_t roster_highest(void);

#endif
