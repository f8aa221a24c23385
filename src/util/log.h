/* Messages on standard error, one write a line. Callable from any thread. */
#ifndef RAMIFY_UTIL_LOG_H
#define RAMIFY_UTIL_LOG_H

#include <stdbool.h>
#include <stdint.h>

#define PRINTF_LIKE __attribute__((format(printf, 1, 2)))

/* From now on, lines carry the rank, and log_fatal() ends the other ranks through abort_job. */
void log_join_job(int rank, void (*abort_job)(void));

/* Where standard error is a pipe, wait a few seconds at most for it to be read. */
void log_await_reader(void);

/* Write lines as they are. A launcher mixes what it reads from each rank, cut wherever its buffer
 * ends, so they go in small pieces of whole lines, each when the one before has been read. */
void log_lines(const char *text);

/* The message that a thread is working on. */
struct log_subject {
    bool has_peer, has_tag;
    int peer;
    uint64_t tag;
};

extern _Thread_local struct log_subject log_subject;

static inline void log_set_subject(int peer, uint64_t tag)
{
    log_subject = (struct log_subject){ true, true, peer, tag };
}

static inline void log_set_peer(int peer)
{
    log_subject = (struct log_subject){ .has_peer = true, .peer = peer };
}

static inline void log_clear_subject(void)
{
    log_subject = (struct log_subject){ 0 };
}

PRINTF_LIKE void log_note(const char *format, ...);
PRINTF_LIKE void log_warning(const char *format, ...);
PRINTF_LIKE void log_error(const char *format, ...);
PRINTF_LIKE _Noreturn void log_fatal(const char *format, ...);

/* Like log_fatal(), where MPI or memory has failed us: it adds the subject. */
PRINTF_LIKE _Noreturn void log_fault(const char *format, ...);

/* Log why a call is refused, and evaluate to RAMIFY_ERR_INVALID. */
#define REFUSE(...) (log_error(__VA_ARGS__), RAMIFY_ERR_INVALID)

#endif
