/* What a link costs. */
#ifndef RAMIFY_UTIL_LINK_MODEL_H
#define RAMIFY_UTIL_LINK_MODEL_H

enum link_class {
    LINK_HOST, /* between ranks that share memory */
    LINK_NETWORK,
    LINK_CLASSES,
};

struct link_model {
    double latency;   /* seconds, one way */
    double bandwidth; /* bytes a second */
};

#endif
