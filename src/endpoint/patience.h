/* A short wait for the other ranks, where going on without them is right too, but costs more. */
#ifndef RAMIFY_ENDPOINT_PATIENCE_H
#define RAMIFY_ENDPOINT_PATIENCE_H

#include <stdbool.h>

/* Nap until the condition holds, or for two seconds. Returns whether it does. */
bool wait_a_while(bool (*holds)(void *argument), void *argument);

#endif
