#include "endpoint/patience.h"

#include "util/monotonic.h"

/* The ranks of most jobs reach the same call within this time. */
static const int64_t patience = 2 * (int64_t)SECOND;

bool wait_a_while(bool (*holds)(void *argument), void *argument)
{
    static const struct timespec nap = { .tv_nsec = 500L * MICROSECOND };
    int64_t end = monotonic_nanoseconds() + patience;

    while (!holds(argument)) {
        if (monotonic_nanoseconds() > end)
            return false;
        nanosleep(&nap, NULL);
    }
    return true;
}
