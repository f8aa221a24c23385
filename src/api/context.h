/* The context behind ramify.h. */
#ifndef RAMIFY_API_CONTEXT_H
#define RAMIFY_API_CONTEXT_H

#include <stdatomic.h>

#include <ramify.h>

#include "endpoint/endpoint.h"
#include "group/topology.h"
#include "util/log.h"

struct ramify_context {
    struct endpoint endpoint;
    _Atomic(ramify_tree) tree;
    struct topology *topology;
    struct space space; /* the progress thread's */

    atomic_bool device_was_asked_for;
    atomic_bool has_device; /* once it has returned */
    ramify_device_hooks hooks;
};

#endif
