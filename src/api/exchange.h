/* The exchange behind ramify/exchange.h. */
#ifndef RAMIFY_API_EXCHANGE_H
#define RAMIFY_API_EXCHANGE_H

#include "api/context.h"
#include "exchange/exchange.h"
#include "progress/errand.h"

struct ramify_exchange {
    struct exchange core;
    bool has_device;         /* kept here, since the exchange may outlive its context */
    ramify_context *context; /* may be gone once the exchange has completed */
    atomic_uint references;
    bool started;
    atomic_bool completed;
    ramify_responder responder;
    void *responder_argument;

    /* While it runs. */
    struct plan wish;
    ramify_request *request; /* NULL if it is an errand */
    struct errand errand;
    struct questions *questions; /* if it has a responder */

    alignas(max_align_t) unsigned char first_room[]; /* of its arena */
};

/* As the public functions, for those that are built on them. */
ramify_status exchange_create(const char *function, ramify_context *context, ramify_senders senders,
                              ramify_exchange **exchange);
ramify_status exchange_add_buffer(const char *function, ramify_exchange *exchange, int rank,
                                  const void *data, size_t length);
ramify_status exchange_run(const char *function, ramify_exchange *exchange);

/* Add a parcel that has been made with this status, or tell its recipient that it is lost. */
ramify_status exchange_add_made(const char *function, ramify_exchange *exchange,
                                struct parcel parcel, ramify_status status);

/* The messages from a source, which may be RAMIFY_EVERY_RANK or MPI_PROC_NULL, and their sums. */
struct selection {
    const struct delivery *first;
    size_t messages, count, length;
};

ramify_status exchange_select(const char *function, const ramify_exchange *exchange, int source,
                              struct selection *selection);

/* Whether it can still be changed. */
ramify_status exchange_check_unstarted(const char *function, const ramify_exchange *exchange);

#endif
