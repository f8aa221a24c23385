#include "tools/compare/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/command.h"
#include "util/log.h"
#include "util/monotonic.h"

enum {
    GRACE_SECONDS = 10, /* for a launcher to stop its ranks */
    EXIT_BY_SIGNAL = 128,
};

static sigset_t awaited, original_mask;
static off_t input_start = -1; /* unless standard input is a file */

/* The user's own stays in front. */
static void add_agent(const char *variable, const char *command)
{
    const char *earlier = getenv(variable);
    char *agent;

    if (asprintf(&agent, "%s%s%s run --", earlier != NULL ? earlier : "",
                 earlier != NULL ? " " : "", command) < 0)
        log_fatal("out of memory: cannot set %s", variable);
    set_variable(variable, agent);
    free(agent);
}

/* Open MPI gives other hosts no LD_AUDIT, but can put a command in front of each rank. It splits
 * that at spaces, and hands it to the remote shell. Versions 4 and 5 name it differently. */
static bool reach_other_hosts(void)
{
    char command[PATH_MAX];

    if (!locate_command(command))
        return false;
    if (strpbrk(command, " \t\n\"$`\\") != NULL) {
        log_warning("Open MPI cannot start '%s' on other hosts, because of a space or a quote in "
                    "that path: for a job on several, put 'ramify run' in the command",
                    command);
        return true;
    }
    add_agent("OMPI_MCA_orte_fork_agent", command);
    add_agent("PRTE_MCA_odls_base_exec_agent", command);
    return true;
}

static void examine_input(void)
{
    struct stat input;
    int unread;

    if (fstat(STDIN_FILENO, &input) != 0)
        return;
    if (S_ISREG(input.st_mode))
        input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    else if (S_ISFIFO(input.st_mode) && ioctl(STDIN_FILENO, FIONREAD, &unread) == 0 && unread > 0)
        log_warning("the job gets no standard input, since a pipe can be read only once: redirect "
                    "it from a file");
}

bool child_prepare(void)
{
    static const int signals[] = { SIGCHLD, SIGINT, SIGTERM, SIGQUIT, SIGUSR1, SIGUSR2, SIGTSTP };
    struct sigaction hangup;

    if (!reach_other_hosts())
        return false;
    examine_input();
    sigemptyset(&awaited);
    for (size_t i = 0; i < sizeof(signals) / sizeof(*signals); i++)
        sigaddset(&awaited, signals[i]);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* nohup */
        sigaddset(&awaited, SIGHUP);
    sigprocmask(SIG_BLOCK, &awaited, &original_mask);
    signal(SIGCHLD, SIG_DFL);
    signal(SIGINT, SIG_DFL);

    /* A script may end before its launcher, which is then ours to wait for. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    return true;
}

/* In a session of its own, the job gets each Ctrl-C once, from us. A second one would make mpirun
 * leave without stopping its ranks. */
static _Noreturn void become_job(const struct child *child)
{
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    sigprocmask(SIG_SETMASK, &original_mask, NULL);
    if (dup2(child->output, STDOUT_FILENO) < 0 || dup2(child->output, STDERR_FILENO) < 0 ||
        (input_start >= 0 ? lseek(STDIN_FILENO, input_start, SEEK_SET) < 0
                          : freopen("/dev/null", "r", stdin) == NULL))
        log_fatal("cannot redirect the job's input and output: %s", strerror(errno));
    set_variable(SIDE_VARIABLE, side_name(child->side));
    _exit(command_run(child->command));
}

/* It has no group until it has begun to run. */
static void signal_job(pid_t job, bool is_running, int number)
{
    if (kill(-job, number) != 0 && is_running)
        kill(job, number);
}

static double seconds_since(int64_t start)
{
    return (double)(monotonic_nanoseconds() - start) / SECOND;
}

struct watch {
    pid_t job;
    int64_t started_at, interrupted_at;
    bool is_running, has_descendants;
    struct child_end end;
};

static void reap(struct watch *watch)
{
    int status;
    pid_t ended;

    while ((ended = waitpid(-1, &status, WNOHANG)) > 0)
        if (ended == watch->job) {
            watch->end.seconds = seconds_since(watch->started_at);
            watch->end.status = status;
            watch->is_running = false;
        }
    watch->has_descendants = ended == 0;
}

static void take_signal(struct watch *watch, int number)
{
    if (number == SIGCHLD) {
        reap(watch);
    } else if (number == SIGTSTP) {
        log_note("a comparison cannot be suspended, since the job would go on; Ctrl-C stops it");
    } else if (number == SIGUSR1 || number == SIGUSR2) {
        if (watch->is_running)
            kill(watch->job, number);
    } else if (watch->end.interruption == 0) {
        watch->end.interruption = number;
        watch->interrupted_at = monotonic_nanoseconds();
        signal_job(watch->job, watch->is_running, number);
    }
}

static bool is_out_of_grace(const struct watch *watch)
{
    return watch->end.interruption != 0 && seconds_since(watch->interrupted_at) > GRACE_SECONDS;
}

struct child_end child_run(const struct child *child)
{
    fflush(NULL);

    struct watch watch = { .started_at = monotonic_nanoseconds(), .is_running = true };

    watch.job = fork();
    if (watch.job == 0)
        become_job(child);
    if (watch.job < 0)
        log_fatal("cannot start the job: %s", strerror(errno));
    while (watch.is_running ||
           (watch.end.interruption != 0 && watch.has_descendants && !is_out_of_grace(&watch))) {
        int number = sigtimedwait(&awaited, NULL, &(struct timespec){ .tv_sec = 1 });

        if (number > 0)
            take_signal(&watch, number);
        else if (watch.end.interruption == 0)
            child->tick(child->argument, seconds_since(watch.started_at));
        if (is_out_of_grace(&watch))
            signal_job(watch.job, watch.is_running, SIGKILL);
    }
    return watch.end;
}

void child_pass_on(int interruption)
{
    fflush(NULL);
    raise(interruption);
    sigprocmask(SIG_SETMASK, &original_mask, NULL);
    _exit(EXIT_BY_SIGNAL + interruption);
}
