/* The exchange behind ramify/exchange.h. */
#ifndef RAMIFY_API_EXCHANGE_H
#define RAMIFY_API_EXCHANGE_H

#include "api/context.h"
#include "exchange/exchange.h"

struct ramify_exchange {
    struct exchange core;
    bool has_device;         /* kept here, since the exchange may outlive its context */
    ramify_context *context; /* may be gone once the exchange has completed */
    atomic_uint references;
    bool started;
    atomic_bool completed;
};

/* Whether it can still be changed, and whether it can be read yet. */
ramify_status exchange_check_unstarted(const char *function, const ramify_exchange *exchange);
ramify_status exchange_check_completed(const char *function, const ramify_exchange *exchange);

#endif
