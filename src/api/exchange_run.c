/* An exchange as a job: a request's if it is started, and an errand if it is run. */
#include <stdlib.h>

#include "api/exchange.h"
#include "api/request.h"
#include "endpoint/statistics.h"
#include "exchange/replies.h"
#include "util/memory.h"

struct questions {
    struct exchange core;
    struct job responding;
};

static void respond(void *owner)
{
    ramify_exchange *exchange = owner;
    struct endpoint *endpoint = &exchange->context->endpoint;

    if (endpoint->closed)
        return;
    progress_begin_callback(endpoint->progress);

    struct exchange made =
        replies_make(&exchange->questions->core, exchange->responder, exchange->responder_argument);

    progress_end_callback(endpoint->progress);
    replies_send(&exchange->core, &made);
}

static void questions_arrived(void *owner)
{
    static const struct job_type type = { .finish = respond };
    ramify_exchange *exchange = owner;

    progress_defer(exchange->context->endpoint.progress, &exchange->questions->responding, &type,
                   exchange);
}

static enum interest_level is_certain(const void *argument)
{
    (void)argument;
    return INTEREST_CERTAIN;
}

static void start(void *owner)
{
    ramify_exchange *exchange = owner;
    ramify_request *request = exchange->request;
    ramify_context *context = exchange->context;
    struct exchanger *exchanger = context->endpoint.exchanger;

    exchange->core.interest =
        request != NULL ? request_interest(request) : (struct interest){ is_certain, NULL };
    context->space.wish = exchange->wish;
    if (exchange->responder != NULL) {
        exchange->questions = allocate(sizeof(*exchange->questions));
        exchange->questions->core = replies_split_off_questions(&exchange->core);
        exchanger_start(exchanger, &context->space, &exchange->questions->core,
                        (struct completion){ questions_arrived, exchange });
    }
    exchanger_start(
        exchanger, &context->space, &exchange->core,
        job_completion(request != NULL ? &request->operation.job : &exchange->errand.job));
}

static void finish(void *owner)
{
    ramify_exchange *exchange = owner;
    ramify_request *request = exchange->request;

    if (exchange->questions != NULL) {
        exchange_clear(&exchange->questions->core);
        free(exchange->questions);
    }
    atomic_store_explicit(&exchange->completed, true, memory_order_release);
    if (request == NULL) {
        errand_finish(&exchange->errand);
        return;
    }
    request->status = exchange->core.status;
    ramify_exchange_totals(exchange, RAMIFY_EVERY_RANK, NULL, &request->length);
    request_finish(request);
    ramify_exchange_free(exchange);
}

static bool awaits_questions(const ramify_exchange *exchange)
{
    return exchange->questions != NULL && exchange->questions->core.epoch != NULL;
}

static void abandon(void *owner)
{
    ramify_exchange *exchange = owner;

    if (awaits_questions(exchange))
        exchanger_abandon(&exchange->questions->core);
    exchanger_abandon(&exchange->core);
}

static void report_exchange(const void *owner, double age, struct report *report)
{
    const ramify_exchange *exchange = owner;

    exchanger_report(awaits_questions(exchange) ? &exchange->questions->core : &exchange->core, age,
                     report);
}

static bool poll_exchanger(void *owner)
{
    struct endpoint *endpoint = &((ramify_exchange *)owner)->context->endpoint;
    bool advanced = exchanger_poll(endpoint->exchanger);

    statistics_note_poll(endpoint);
    return advanced;
}

static const struct job_type type = { start, finish, abandon, report_exchange };

static ramify_status check(const char *function, const ramify_exchange *exchange)
{
    ramify_status status = exchange_check_unstarted(function, exchange);

    return status == RAMIFY_OK ? request_check(function, exchange->context, NULL, 0) : status;
}

static void note_start(ramify_exchange *exchange)
{
    exchange->started = true;
    exchange->wish =
        (struct plan){ exchange->context->tree, exchange->context->endpoint.options.chunk_size };
}

ramify_status ramify_exchange_start(ramify_exchange *exchange, ramify_callback callback,
                                    void *argument, ramify_request **request)
{
    ramify_status status = check(__func__, exchange);

    if (status != RAMIFY_OK)
        return status;
    note_start(exchange);
    exchange->references++;
    exchange->request = request_create(exchange->context, 0, callback, argument);
    exchange->request->is_exchange = true;
    request_submit_for(exchange->request, &type, exchange, request);
    return RAMIFY_OK;
}

ramify_status exchange_run(const char *function, ramify_exchange *exchange)
{
    ramify_status status = check(function, exchange);

    if (status != RAMIFY_OK)
        return status;

    struct progress *progress = exchange->context->endpoint.progress;

    if (progress_is_current(progress))
        return REFUSE("%s: a callback cannot wait for an exchange", function);
    note_start(exchange);
    exchange->errand.poll = poll_exchanger;
    errand_run(&exchange->errand, progress, &type, exchange);
    return exchange->core.status;
}

ramify_status ramify_exchange_run(ramify_exchange *exchange)
{
    return exchange_run(__func__, exchange);
}
