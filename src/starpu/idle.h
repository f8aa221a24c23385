/* Idle workers as helpers of the progress thread, under RAMIFY_PROGRESS=workers. */
#ifndef RAMIFY_STARPU_IDLE_H
#define RAMIFY_STARPU_IDLE_H

#include "progress/progress.h"

void idle_workers_enlist(struct progress *progress);

/* Returns once no worker is helping. Does nothing if none was enlisted. */
void idle_workers_dismiss(void);

#endif
