/* Ending the job when Ramify fails. */
#ifndef RAMIFY_TOOLS_BENCH_RAMIFY_CHECK_H
#define RAMIFY_TOOLS_BENCH_RAMIFY_CHECK_H

#include <ramify/status.h>

#include "util/log.h"

#define CHECK_RAMIFY(call) check_ramify((call), #call)

static inline void check_ramify(ramify_status status, const char *call)
{
    if (status != RAMIFY_OK)
        log_fatal("%s failed: %s", call, ramify_status_string(status));
}

#endif
