/* Ending the job when StarPU fails. */
#ifndef RAMIFY_TOOLS_BENCH_STARPU_CHECK_H
#define RAMIFY_TOOLS_BENCH_STARPU_CHECK_H

#include <string.h>

#include "util/log.h"

#define CHECK_STARPU(call) check_starpu((call), #call)

static inline void check_starpu(int code, const char *call)
{
    if (code != 0)
        log_fatal("%.*s failed with code %d", (int)strcspn(call, "("), call, code);
}

#endif
