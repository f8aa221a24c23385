/*
 * Giving mailboxes to the slices of a pattern that stay on one host. The rank that receives a slice
 * in a forward run provides the memory, and invites its peer. A slice keeps to the link unless both
 * succeed.
 */
#ifndef RAMIFY_EXCHANGE_PATTERN_SHARING_H
#define RAMIFY_EXCHANGE_PATTERN_SHARING_H

#include "exchange/pattern.h"
#include "exchange/shared_memory.h"

struct invitation {
    struct shared_key key;
    uint64_t offset, length;
    int32_t guest, lane;
};

/* Once the banks are laid out: append an invitation for each slice. `hosts` is by rank. */
void sharing_invite(struct pattern *pattern, int rank, const int hosts[], UT_array *invitations);

void sharing_accept(struct pattern *pattern, int inviter, const struct invitation *invitation);

/* When no guest will accept any more. */
void sharing_settle(struct pattern *pattern, const UT_array *invitations);

#endif
