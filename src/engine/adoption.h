/*
 * A message with relays, at its origin, until every subtree has reported and every rank that has
 * declined it has asked for it after all.
 *
 * The origin alone keeps the route and the payload, so it stands in for any relay. To go round one,
 * it sends that relay's children their headers, and tells all whom it feeds to ask the origin.
 */
#ifndef RAMIFY_ENGINE_ADOPTION_H
#define RAMIFY_ENGINE_ADOPTION_H

#include "engine/send.h"

struct adopter {
    struct sender *sender;
    struct multicast *multicasts; /* by serial; starts as NULL */
};

/* Copies the header, as send_start() had it, and takes the reference to the send, if there is one.
 */
void adopter_keep(struct adopter *adopter, const struct record *header, uint32_t stop_count,
                  struct send *send, struct interest interest);

bool adopter_take_late_cts(struct adopter *adopter, const struct late_cts *cts);
void adopter_take_suspect(struct adopter *adopter, int accuser, const struct suspect *suspect);

/* Once in each tick. */
void adopter_sweep(struct adopter *adopter);

#endif
