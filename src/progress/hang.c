/* Hang reports, after a silence or on a signal. */
#include <signal.h>

#include <utlist.h>

#include "progress/state.h"
#include "util/elf.h"
#include "util/monotonic.h"

static void count_signal(int number);

/* libramify and the backend share the first one's: a change to it needs a new NOTE_TYPE. A watch
 * that has seen 0 takes no signal, like that of a thread whose endpoint is yet to open. */
__attribute__((used, visibility("hidden"))) struct signals {
    atomic_uint count;
    void (*handler)(int number);
    pthread_mutex_t lock;
    unsigned catchers[NSIG];
} own_signals = { .count = 1, .handler = count_signal, .lock = PTHREAD_MUTEX_INITIALIZER };

#define NOTE_TYPE 3
ELF_PUBLISH(own_signals, NOTE_TYPE);

static void count_signal(int number)
{
    (void)number;
    own_signals.count++;
}

static void replace_handler(int number, void (*from)(int), void (*to)(int))
{
    struct sigaction current;

    if (sigaction(number, NULL, &current) == 0 && current.sa_handler == from)
        sigaction(number, &(struct sigaction){ .sa_handler = to, .sa_flags = SA_RESTART }, NULL);
}

/* A handler of the program's is left alone, whenever it was set. */
void watch_catch_signal(const struct watch *watch, bool catches)
{
    struct signals *signals = watch->signals;

    if (watch->signal == 0)
        return;
    pthread_mutex_lock(&signals->lock);
    if (catches) {
        signals->catchers[watch->signal]++;
        replace_handler(watch->signal, SIG_DFL, signals->handler);
    } else if (--signals->catchers[watch->signal] == 0) {
        replace_handler(watch->signal, signals->handler, SIG_DFL);
    }
    pthread_mutex_unlock(&signals->lock);
}

/* The signal stays caught until the thread ends, so that one which comes late kills nothing. */
void watch_start(struct watch *watch, const struct progress_settings *settings)
{
    struct watch earlier = *watch;

    *watch = (struct watch){
        .timeout = (int64_t)(settings->watchdog * SECOND),
        .signal = settings->report_signal != 0 ? settings->report_signal : earlier.signal,
        .signals = elf_first_published(NOTE_TYPE, &own_signals),
    };
    if (settings->report_signal == 0)
        return;
    watch->signals_seen = watch->signals->count;
    watch_catch_signal(watch, true);
    watch_catch_signal(&earlier, false);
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
    unsigned signals_now = watch->signals_seen != 0 ? watch->signals->count : 0;
    bool is_asked = signals_now != watch->signals_seen;

    if (!expires(watch, advanced) && !is_asked)
        return;

    struct report report = { .reason = is_asked ? "signal" : "RAMIFY_WATCHDOG" };

    watch->signals_seen = signals_now;
    list_pending(progress, &report);
    if (is_asked || !report_is_empty(&report))
        report_end(&report);
}
