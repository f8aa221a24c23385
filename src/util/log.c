#include "util/log.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/monotonic.h"

enum {
    FIRST_NAP_MICROSECONDS = 10,
    LONGEST_NAP_MICROSECONDS = 1000,
    PATIENCE_SECONDS = 5,

    /* Open MPI reads 4 KiB at a time, and labels the lines in a buffer of twice that. */
    PIECE_SIZE = 3072,
};

static atomic_int job_rank = -1;
static void (*_Atomic job_abort)(void);

_Thread_local struct log_subject log_subject;

void log_join_job(int rank, void (*abort_job)(void))
{
    job_rank = rank;
    job_abort = abort_job;
}

__attribute__((format(printf, 2, 0))) static void print(const char *severity, const char *format,
                                                        va_list arguments)
{
    char text[2048];
    int rank = job_rank;

    vsnprintf(text, sizeof(text), format, arguments);
    if (rank < 0)
        fprintf(stderr, "ramify: %s%s\n", severity, text);
    else
        fprintf(stderr, "ramify: rank %d: %s%s\n", rank, severity, text);
}

void log_note(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print("", format, arguments);
    va_end(arguments);
}

void log_warning(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print("warning: ", format, arguments);
    va_end(arguments);
}

void log_error(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print("error: ", format, arguments);
    va_end(arguments);
}

static bool has_unread_output(void)
{
    struct stat file;
    int unread;

    return fstat(STDERR_FILENO, &file) == 0 && S_ISFIFO(file.st_mode) &&
           ioctl(STDERR_FILENO, FIONREAD, &unread) == 0 && unread > 0;
}

/* Some readers begin only when the process has ended, so one that has stalled gets no second wait
 * until it has caught up. */
void log_await_reader(void)
{
    static atomic_bool has_stalled;
    int64_t deadline = monotonic_nanoseconds() + (int64_t)PATIENCE_SECONDS * SECOND;

    for (unsigned nap = FIRST_NAP_MICROSECONDS; has_unread_output();
         nap *= nap < LONGEST_NAP_MICROSECONDS ? 2 : 1) {
        if (has_stalled || monotonic_nanoseconds() > deadline) {
            has_stalled = true;
            return;
        }
        usleep(nap);
    }
    has_stalled = false;
}

void log_lines(const char *text)
{
    fflush(stderr);
    for (size_t length; (length = strnlen(text, PIECE_SIZE)) > 0; text += length) {
        const char *last_end = memrchr(text, '\n', length);

        if (last_end != NULL)
            length = (size_t)(last_end + 1 - text);
        log_await_reader();
        fwrite(text, 1, length, stderr);
        fflush(stderr);
    }
}

void log_fatal(const char *format, ...)
{
    void (*abort_job)(void) = job_abort;
    va_list arguments;

    va_start(arguments, format);
    print("error: ", format, arguments);
    va_end(arguments);
    fflush(stderr);
    if (abort_job != NULL)
        abort_job();
    _Exit(EXIT_FAILURE);
}

void log_fault(const char *format, ...)
{
    char cause[1024];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(cause, sizeof(cause), format, arguments);
    va_end(arguments);
    if (log_subject.has_tag)
        log_fatal("%s (peer %d, tag %" PRIu64 ")", cause, log_subject.peer, log_subject.tag);
    if (log_subject.has_peer)
        log_fatal("%s (peer %d)", cause, log_subject.peer);
    log_fatal("%s", cause);
}
