/* When the deputy may poll, on a progress thread that has no endpoint. */
#include <unistd.h>

#include "progress/progress.h"
#include "support/unit.h"

enum {
    NAP_MICROSECONDS = 1000,
    MOST_NAPS = 10000, /* for what must happen */
    SOME_NAPS = 30,    /* for what must not */
};

static struct progress *progress;
static atomic_uint polls;

static bool count_poll(void *unused)
{
    (void)unused;
    polls++;
    return false;
}

static void start_listening(void *unused, struct completion done)
{
    static struct poller poller = { .poll = count_poll };

    (void)unused;
    progress_configure(progress, (struct progress_settings){ .listens_always = true });
    progress_add_poller(progress, &poller);
    completion_run(done);
}

static bool is_polled_within(int naps)
{
    unsigned before = polls;

    while (polls == before && naps-- > 0)
        usleep(NAP_MICROSECONDS);
    return polls != before;
}

struct trial {
    struct job job;
    struct latch finished;
    bool in_callback, when_recalled, when_lent_again, after_callback;
    bool recalls_inside, recalls_outside;
};

static void complete_at_once(void *owner)
{
    completion_run(job_completion(&((struct trial *)owner)->job));
}

static void call_back(void *owner)
{
    struct trial *trial = owner;

    progress_begin_callback(progress);
    trial->in_callback = is_polled_within(MOST_NAPS);
    trial->recalls_inside = progress_recall(progress);
    trial->when_recalled = is_polled_within(SOME_NAPS);
    progress_lend(progress);
    trial->when_lent_again = is_polled_within(MOST_NAPS);
    progress_end_callback(progress);
    trial->after_callback = is_polled_within(SOME_NAPS);
    trial->recalls_outside = progress_recall(progress);
    latch_open(&trial->finished);
}

static void it_polls_only_while_the_engine_is_lent(void **state)
{
    static const struct job_type type = { .start = complete_at_once, .finish = call_back };
    struct trial trial = { 0 };

    (void)state;
    progress = progress_create();
    progress_call(progress, start_listening, NULL);
    latch_init(&trial.finished);
    progress_submit(progress, &trial.job, &type, &trial, JOB_CALLS_BACK);
    latch_wait(&trial.finished);
    progress_destroy(progress);
    latch_destroy(&trial.finished);

    assert_true(trial.in_callback);
    assert_true(trial.recalls_inside);
    assert_false(trial.when_recalled);
    assert_true(trial.when_lent_again);
    assert_false(trial.after_callback);
    assert_false(trial.recalls_outside);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_polls_only_while_the_engine_is_lent),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
