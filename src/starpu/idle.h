/* What idle workers do in place of spinning. They have one of these roles at a time. */
#ifndef RAMIFY_STARPU_IDLE_H
#define RAMIFY_STARPU_IDLE_H

#include "progress/progress.h"

/* They help the progress thread, under RAMIFY_PROGRESS=workers. */
void idle_workers_enlist(struct progress *progress);

/* They nap, unless there are tasks. Beside a worker that spins, each round of a blocking collective
 * would wait for a time slice. */
void idle_workers_calm(void);

/* Ends either role, if there is one, and returns once no worker is helping. */
void idle_workers_dismiss(void);

#endif
