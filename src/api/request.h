/* The request behind ramify.h. */
#ifndef RAMIFY_API_REQUEST_H
#define RAMIFY_API_REQUEST_H

#include "api/context.h"
#include "api/typed.h"
#include "progress/operation.h"

struct ramify_request {
    struct operation operation;
    ramify_context *context; /* may be gone once the request has finished */

    ramify_callback callback;
    void *argument;
    ramify_status status;
    size_t length;

    bool is_exchange;
    struct typed typed; /* the buffer of a send or a receive */

    bool is_receive;
    struct engine_receive receive;

    struct engine_message message;
    struct engine_recipient recipients[];
};

/* Whether the context can take a request that involves these bytes. */
ramify_status request_check(const char *function, const ramify_context *context, const void *bytes,
                            size_t length);

/* Whether it can take a buffer of this datatype, which may be NULL. */
ramify_status request_check_memory(const char *function, const ramify_context *context,
                                   const struct datatype *datatype);

/* MPI_PROC_NULL is in range. */
ramify_status request_check_rank(const char *function, const ramify_context *context, int rank,
                                 uint64_t tag);

/* With one reference, which request_submit() takes over. */
ramify_request *request_create(ramify_context *context, size_t recipients, ramify_callback callback,
                               void *argument);

/* Start the job, and give the caller that reference if it wants one. */
void request_submit(ramify_request *request, const struct job_type *type, ramify_request **caller);

/* The same for a job whose owner is not the request. */
void request_submit_for(ramify_request *request, const struct job_type *type, void *owner,
                        ramify_request **caller);

/* The `finish` of every request's job. */
void request_finish(void *owner);

struct interest request_interest(const ramify_request *request);

#endif
