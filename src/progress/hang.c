/* Hang reports, after a silence or on a signal. */
#include <signal.h>

#include <utlist.h>

#include "progress/state.h"
#include "util/monotonic.h"

/* A watch that has seen 0 takes no signal, like that of a thread whose endpoint is yet to open. */
static atomic_uint signals = 1;

static void count_signal(int number)
{
    (void)number;
    signals++;
}

/* The handler stays, or a signal that came just too late would kill the process. */
static void catch_unless_taken(int number)
{
    struct sigaction current;

    if (sigaction(number, NULL, &current) == 0 && current.sa_handler == SIG_DFL)
        sigaction(number, &(struct sigaction){ .sa_handler = count_signal, .sa_flags = SA_RESTART },
                  NULL);
}

void watch_start(struct watch *watch, const struct progress_settings *settings)
{
    *watch = (struct watch){ .timeout = (int64_t)(settings->watchdog * SECOND) };
    if (settings->report_signal == 0)
        return;
    watch->signals_seen = signals;
    catch_unless_taken(settings->report_signal);
}

static void list_pending(const struct progress *progress, struct report *report)
{
    int64_t now = monotonic_nanoseconds();

    if (progress->watch.callback_since != 0) {
        const struct job *job;
        uint64_t delayed;

        DL_COUNT(progress->completed, job, delayed);
        report_callback(report, (double)(now - progress->watch.callback_since) / SECOND, delayed);
    }
    for (const struct job *job = progress->started; job != NULL; job = job->next)
        if (job->type->report != NULL)
            job->type->report(job->owner, (double)(now - job->started_at) / SECOND, report);
    for (const struct poller *poller = progress->pollers; poller != NULL; poller = poller->next)
        if (poller->report != NULL)
            poller->report(poller->argument, report);
}

static void end_silence(struct watch *watch)
{
    watch->quiet_since = 0;
    watch->has_expired = false;
}

void watch_callback(struct watch *watch, int64_t since)
{
    watch->callback_since = since;
    end_silence(watch);
}

/* Once for each silence. */
static bool expires(struct watch *watch, bool advanced)
{
    if (advanced)
        end_silence(watch);
    if (advanced || watch->timeout == 0 || watch->has_expired)
        return false;

    int64_t now = monotonic_nanoseconds();

    if (watch->quiet_since == 0)
        watch->quiet_since = now;
    watch->has_expired = now - watch->quiet_since >= watch->timeout;
    return watch->has_expired;
}

void watch_step(struct progress *progress, bool advanced)
{
    struct watch *watch = &progress->watch;
    unsigned signals_now = watch->signals_seen != 0 ? signals : 0;
    bool is_asked = signals_now != watch->signals_seen;

    if (!expires(watch, advanced) && !is_asked)
        return;

    struct report report = { .reason = is_asked ? "signal" : "RAMIFY_WATCHDOG" };

    watch->signals_seen = signals_now;
    list_pending(progress, &report);
    if (is_asked || !report_is_empty(&report))
        report_end(&report);
}
