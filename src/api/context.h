/* The context behind ramify.h. */
#ifndef RAMIFY_API_CONTEXT_H
#define RAMIFY_API_CONTEXT_H

#include <stdatomic.h>

#include <ramify.h>

#include "group/topology.h"
#include "progress/endpoint.h"
#include "util/log.h"

struct ramify_context {
    struct endpoint endpoint;
    _Atomic(ramify_tree) tree;
    struct topology *topology;
};

/* Log why a call is refused, and evaluate to RAMIFY_ERR_INVALID. */
#define REFUSE(...) (log_error(__VA_ARGS__), RAMIFY_ERR_INVALID)

#endif
