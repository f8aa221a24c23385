/* ramify/pattern.h. */
#include <stdlib.h>

#include "api/request.h"
#include "endpoint/statistics.h"
#include "exchange/pattern_banks.h"
#include "exchange/pattern_setup.h"
#include "exchange/pattern_values.h"
#include "progress/errand.h"
#include "util/memory.h"
#include "util/platform.h"

struct ramify_pattern {
    struct pattern core;
    ramify_context *context; /* gone once the core is an orphan */
    struct errand errand;

    /* Of the latest run, until a wait or a test has completed it. */
    bool is_running, holds_exchanger;
    enum pattern_direction direction;
    const void *from;
    void *to;
    struct merger merger;
};

struct creation {
    ramify_pattern *pattern;
    struct pattern_terms terms;
    ramify_status status;
    struct pattern_setup *setup;
    struct exchange *exchange;
};

static struct exchanger *exchanger_of(const ramify_pattern *pattern)
{
    return pattern->context->endpoint.exchanger;
}

static void begin_setup(void *argument, struct completion done)
{
    struct creation *creation = argument;

    creation->setup =
        pattern_setup_begin(exchanger_patterns(exchanger_of(creation->pattern)),
                            &creation->pattern->core, creation->terms, creation->status);
    completion_run(done);
}

static void start_exchange(void *owner)
{
    struct creation *creation = owner;
    ramify_pattern *pattern = creation->pattern;

    pattern_setup_prepare(creation->setup);
    exchanger_start(exchanger_of(pattern), &pattern->context->space, creation->exchange,
                    job_completion(&pattern->errand.job));
}

static void finish_exchange(void *owner)
{
    errand_finish(&((struct creation *)owner)->pattern->errand);
}

static void report_exchange(const void *owner, double age, struct report *report)
{
    exchanger_report(((const struct creation *)owner)->exchange, age, report);
}

static ramify_status check_terms(const char *function, const struct pattern_terms *terms)
{
    size_t most = terms->owned_count > terms->place_count ? terms->owned_count : terms->place_count;

    if (terms->element_size == 0)
        return REFUSE("%s: the size of an element is 0", function);
    if (most > ENGINE_MAX_LENGTH / terms->element_size)
        return REFUSE("%s: %zu elements of %zu bytes are over the limit of 256 TiB", function, most,
                      terms->element_size);
    if (terms->ghosts == NULL && terms->ghost_count > 0)
        return REFUSE("%s: the list of %zu ghosts is NULL", function, terms->ghost_count);
    if (terms->ghost_count > ENGINE_MAX_LENGTH / sizeof(ramify_ghost))
        return REFUSE("%s: a list of %zu ghosts is over the limit of 256 TiB", function,
                      terms->ghost_count);
    return RAMIFY_OK;
}

/* A rank with a bad argument still takes part, so that the others learn of it. */
ramify_status ramify_pattern_create(ramify_context *context, size_t element_size,
                                    size_t owned_count, size_t place_count,
                                    const ramify_ghost *ghosts, size_t ghost_count,
                                    ramify_pattern **pattern)
{
    static const struct job_type type = { start_exchange, finish_exchange,
                                          .report = report_exchange };
    struct creation creation = { .terms = { element_size, owned_count, place_count, ghosts,
                                            ghost_count, MPI_PROC_NULL,
                                            PLATFORM_RANK_IS_PROCESS } };
    ramify_status status = request_check(__func__, context, NULL, 0);

    if (status != RAMIFY_OK)
        return status;

    struct progress *progress = context->endpoint.progress;

    if (progress_is_current(progress))
        return REFUSE("%s: called from a callback", __func__);
    creation.status = pattern == NULL ? REFUSE("%s: the place for the pattern is NULL", __func__)
                                      : check_terms(__func__, &creation.terms);
    creation.pattern = allocate_zeroed(1, sizeof(*creation.pattern));
    creation.pattern->context = context;
    progress_call(progress, begin_setup, &creation);
    while ((creation.exchange = pattern_setup_next(creation.setup)) != NULL)
        errand_run(&creation.pattern->errand, progress, &type, &creation);
    status = pattern_setup_end(creation.setup);
    if (status == RAMIFY_OK && pattern != NULL)
        *pattern = creation.pattern;
    else
        ramify_pattern_free(creation.pattern);
    return status;
}

static void start_run(void *owner)
{
    ramify_pattern *pattern = owner;

    pattern_start(&pattern->core, pattern->direction, pattern->from, pattern->to,
                  job_completion(&pattern->errand.job));
    if (pattern->holds_exchanger)
        exchanger_let_go(exchanger_of(pattern));
}

static bool poll_run(void *owner)
{
    ramify_pattern *pattern = owner;
    bool advanced = patterns_poll(pattern->core.patterns);

    statistics_note_poll(&pattern->context->endpoint);
    return advanced;
}

static void finish_run(void *owner)
{
    errand_finish(&((ramify_pattern *)owner)->errand);
}

static void report_run(const void *owner, double age, struct report *report)
{
    pattern_report(&((const ramify_pattern *)owner)->core, age, report);
}

static ramify_status check_start(const char *function, const ramify_pattern *pattern,
                                 const void *owned, const void *ghosts)
{
    if (pattern == NULL)
        return REFUSE("%s: the pattern is NULL", function);
    if (pattern->core.is_orphan)
        return REFUSE("%s: the context, or MPI, has been finalized", function);
    if (pattern->is_running)
        return REFUSE("%s: no wait or test has completed the last run", function);
    if (owned == NULL && utarray_len(&pattern->core.owned.shares) > 0)
        return REFUSE("%s: the array of owned elements is NULL", function);
    if (ghosts == NULL && utarray_len(&pattern->core.ghosts.shares) > 0)
        return REFUSE("%s: the array of ghosts is NULL", function);
    return RAMIFY_OK;
}

/* A callback may start it while the context is being finalized, and its own hold ends with it. */
static void start(ramify_pattern *pattern, enum pattern_direction direction, const void *from,
                  void *to)
{
    static const struct job_type type = { start_run, finish_run, .report = report_run };
    struct progress *progress = pattern->context->endpoint.progress;

    pattern_pack(&pattern->core, direction, from);
    pattern->is_running = true;
    pattern->direction = direction;
    pattern->from = from;
    pattern->to = to;
    pattern->holds_exchanger = progress_is_current(progress);
    if (pattern->holds_exchanger)
        exchanger_hold(exchanger_of(pattern));
    pattern->errand.poll = poll_run;
    errand_start(&pattern->errand, progress, &type, pattern);
}

ramify_status ramify_pattern_start(ramify_pattern *pattern, const void *owned, void *ghosts)
{
    ramify_status status = check_start(__func__, pattern, owned, ghosts);

    if (status == RAMIFY_OK)
        start(pattern, PATTERN_FORWARD, owned, ghosts);
    return status;
}

ramify_status ramify_pattern_start_reverse(ramify_pattern *pattern, const void *ghosts, void *owned,
                                           ramify_unpack merge, void *argument)
{
    ramify_status status = check_start(__func__, pattern, owned, ghosts);

    if (status != RAMIFY_OK)
        return status;
    if (merge == NULL)
        return REFUSE("%s: the function that merges is NULL", __func__);

    const struct built_in_merge *built_in = merge_find_built_in(merge);

    if (built_in != NULL && pattern->core.element_size % built_in->unit != 0)
        return REFUSE(
            "%s: elements of %zu bytes are no multiple of the %zu that the function merges",
            __func__, pattern->core.element_size, built_in->unit);
    pattern->merger = (struct merger){ merge, argument, built_in };
    start(pattern, PATTERN_REVERSE, ghosts, owned);
    return RAMIFY_OK;
}

static ramify_status complete(ramify_pattern *pattern)
{
    if (pattern->direction == PATTERN_FORWARD)
        pattern_unpack(&pattern->core, pattern->to);
    else
        pattern_merge(&pattern->core, pattern->to, pattern->merger);
    pattern->is_running = false;
    return RAMIFY_OK;
}

static ramify_status await_run(const char *function, ramify_pattern *pattern)
{
    if (!pattern->is_running)
        return RAMIFY_OK;
    if (!errand_has_finished(&pattern->errand) && progress_is_current(pattern->errand.job.progress))
        return REFUSE("%s: a callback cannot wait for a pattern", function);
    errand_wait(&pattern->errand);
    return complete(pattern);
}

ramify_status ramify_pattern_wait(ramify_pattern *pattern)
{
    return pattern != NULL ? await_run(__func__, pattern)
                           : REFUSE("%s: the pattern is NULL", __func__);
}

ramify_status ramify_pattern_test(ramify_pattern *pattern)
{
    if (pattern == NULL)
        return REFUSE("%s: the pattern is NULL", __func__);
    if (!pattern->is_running)
        return RAMIFY_OK;
    return errand_test(&pattern->errand) ? complete(pattern) : RAMIFY_PENDING;
}

static void destroy(void *owner)
{
    ramify_pattern *pattern = owner;

    pattern_withdraw(&pattern->core);
    pattern_clear(&pattern->core);
    free(pattern);
}

void ramify_pattern_free(ramify_pattern *pattern)
{
    static const struct job_type type = { .start = destroy };

    if (pattern == NULL || await_run(__func__, pattern) != RAMIFY_OK)
        return;
    if (pattern->core.is_orphan)
        destroy(pattern);
    else
        progress_submit(pattern->context->endpoint.progress, &pattern->errand.job, &type, pattern,
                        0);
}
