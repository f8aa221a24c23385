/* Messages on standard error, one write a line. Callable from any thread. */
#ifndef RAMIFY_UTIL_LOG_H
#define RAMIFY_UTIL_LOG_H

#define PRINTF_LIKE __attribute__((format(printf, 1, 2)))

/* From now on, lines carry the rank, and log_fatal() ends the other ranks through abort_job. */
void log_join_job(int rank, void (*abort_job)(void));

PRINTF_LIKE void log_warning(const char *format, ...);
PRINTF_LIKE void log_error(const char *format, ...);
PRINTF_LIKE _Noreturn void log_fatal(const char *format, ...);

/* Log why a call is refused, and evaluate to RAMIFY_ERR_INVALID. */
#define REFUSE(...) (log_error(__VA_ARGS__), RAMIFY_ERR_INVALID)

#endif
