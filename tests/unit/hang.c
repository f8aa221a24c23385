/* Hang reports on a signal, from progress threads that have no endpoint. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "progress/progress.h"
#include "support/unit.h"

static void do_nothing(void *unused, struct completion done)
{
    (void)unused;
    completion_run(done);
}

static void take_signal(void *progress, struct completion done)
{
    progress_configure(progress, (struct progress_settings){ .report_signal = SIGUSR2 });
    completion_run(done);
}

/* A step looks at the signal after it has finished its calls, so one call would not do. */
static void await_a_step(struct progress *progress)
{
    progress_call(progress, do_nothing, NULL);
    progress_call(progress, do_nothing, NULL);
}

static struct progress *start_and_take_signal(void)
{
    struct progress *progress = progress_create();

    await_a_step(progress);
    progress_call(progress, take_signal, progress);
    return progress;
}

static int reports_during(void (*run)(void))
{
    FILE *log = tmpfile();
    int saved = dup(STDERR_FILENO), reports = 0;
    char line[256];

    dup2(fileno(log), STDERR_FILENO);
    run();
    dup2(saved, STDERR_FILENO);
    close(saved);
    rewind(log);
    while (fgets(line, sizeof(line), log) != NULL)
        reports += strstr(line, "hang report (signal)") != NULL;
    fclose(log);
    return reports;
}

static void signal_and_start_again(void)
{
    struct progress *progress = start_and_take_signal();

    raise(SIGUSR2);
    await_a_step(progress);
    progress_destroy(progress);
    progress_destroy(start_and_take_signal());
}

static void a_later_start_ignores_an_earlier_signal(void **state)
{
    (void)state;
    assert_int_equal(reports_during(signal_and_start_again), 1);
}

static void signal_two(void)
{
    struct progress *both[] = { start_and_take_signal(), start_and_take_signal() };

    raise(SIGUSR2);
    for (int i = 0; i < 2; i++) {
        await_a_step(both[i]);
        progress_destroy(both[i]);
    }
}

static void each_thread_reports_once(void **state)
{
    (void)state;
    assert_int_equal(reports_during(signal_two), 2);
}

static bool is_caught(void)
{
    struct sigaction action;

    return sigaction(SIGUSR2, NULL, &action) == 0 && action.sa_handler != SIG_DFL;
}

static void the_last_thread_takes_the_handler_away(void **state)
{
    struct progress *both[] = { start_and_take_signal(), start_and_take_signal() };

    (void)state;
    progress_destroy(both[0]);
    assert_true(is_caught());
    progress_suspend(both[1]);
    assert_false(is_caught());
    progress_resume(both[1]);
    assert_true(is_caught());
    progress_destroy(both[1]);
    assert_false(is_caught());
}

static void ignore(void *job)
{
    (void)job;
}

static void complete(void *job, struct completion done)
{
    completion_run(job_completion(job));
    completion_run(done);
}

static void signal_with_a_silent_job(void)
{
    static const struct job_type type = { .start = ignore, .finish = ignore };
    struct progress *progress = start_and_take_signal();
    struct job job;

    progress_submit(progress, &job, &type, &job, 0);
    await_a_step(progress);
    raise(SIGUSR2);
    await_a_step(progress);
    progress_call(progress, complete, &job);
    progress_destroy(progress);
}

static void a_job_need_not_describe_itself(void **state)
{
    (void)state;
    assert_int_equal(reports_during(signal_with_a_silent_job), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_later_start_ignores_an_earlier_signal),
        cmocka_unit_test(each_thread_reports_once),
        cmocka_unit_test(the_last_thread_takes_the_handler_away),
        cmocka_unit_test(a_job_need_not_describe_itself),
    };

    signal(SIGUSR2, SIG_DFL); /* it may have been inherited as ignored */
    return cmocka_run_group_tests(tests, NULL, NULL);
}
