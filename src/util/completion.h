/* What to call when something asynchronous has ended. */
#ifndef RAMIFY_UTIL_COMPLETION_H
#define RAMIFY_UTIL_COMPLETION_H

#include <stddef.h>

struct completion {
    void (*function)(void *argument); /* NULL if nobody cares */
    void *argument;
};

static inline void completion_run(struct completion completion)
{
    if (completion.function != NULL)
        completion.function(completion.argument);
}

#endif
