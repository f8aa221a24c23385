#include "util/countdown.h"

#include <stdlib.h>

struct completion countdown_add(struct countdown *countdown)
{
    countdown->unfinished++;
    return (struct completion){ countdown_finish_part, countdown };
}

void countdown_finish_part(void *argument)
{
    struct countdown *countdown = argument;

    if (--countdown->unfinished > 0)
        return;
    completion_run(countdown->done);
    free(countdown);
}
