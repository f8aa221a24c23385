/*
 * The limit on data that comes before its receive.
 *
 * A sender that blocks on a declined message looks merely slow from here. So while declined
 * messages wait and none is asked for, the limit rises, faster and faster.
 */
#ifndef RAMIFY_ENGINE_BUDGET_H
#define RAMIFY_ENGINE_BUDGET_H

#include "engine/arrival.h"

/* A new arrival has found no receive: count it, or decline it. */
void budget_judge(struct arrival *arrival);

/* It has found one since. Does nothing to an arrival that was never judged. */
void budget_claim(struct arrival *arrival);

/* Let an origin know if this rank has become full, or has room again. */
void budget_inform(struct peer *origin);

/* Let time pass for the declined messages. */
void budget_advance(struct engine *engine);

#endif
