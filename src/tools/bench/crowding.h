/* Where ranks outnumber cores, a poller that only yields starves the others. This program then
 * makes sched_yield() sleep, in every library and so for both backends alike. */
#ifndef RAMIFY_TOOLS_BENCH_CROWDING_H
#define RAMIFY_TOOLS_BENCH_CROWDING_H

#include <stdbool.h>

/* Collective. */
void crowding_detect(void);

/* While the calling thread is exempt, its yields are real. */
void crowding_exempt(bool exempt);

#endif
