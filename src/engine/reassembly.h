/* From packets back to records. One that is longer than a packet fills consecutive ones. */
#ifndef RAMIFY_ENGINE_REASSEMBLY_H
#define RAMIFY_ENGINE_REASSEMBLY_H

#include "engine/wire.h"

/* Returns whether the record made sense. */
typedef bool record_handler(void *argument, int peer, const struct record *record);

struct reassembly {
    int ranks, self;
    record_handler *handler;
    void *argument;
    struct partial_record *partials; /* starts as NULL; at most one for each peer */
};

/* Hand over each record that the packet completes. Fails at the first that is not valid. */
bool reassembly_take(struct reassembly *reassembly, int peer, const void *bytes, size_t length);

#endif
