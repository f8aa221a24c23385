/* What a link costs. */
#ifndef RAMIFY_UTIL_LINK_MODEL_H
#define RAMIFY_UTIL_LINK_MODEL_H

#include <stdbool.h>

/* Memory is never slower than this. */
#define LINK_SLOWEST_MEMORY 1e9

enum link_class {
    LINK_HOST, /* between ranks that share memory */
    LINK_NETWORK,
    LINK_CLASSES,
};

struct link_model {
    double latency;   /* seconds, one way */
    double bandwidth; /* bytes a second */
};

/* Whether recipients copy from the sender's memory. A host whose bandwidth is set below memory's
 * is taken at its word, and treated like a network. */
static inline bool link_is_memory(enum link_class link_class, struct link_model model)
{
    return link_class == LINK_HOST &&
           (model.bandwidth == 0 || model.bandwidth >= LINK_SLOWEST_MEMORY);
}

#endif
