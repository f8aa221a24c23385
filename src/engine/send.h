/*
 * A message leaving this rank, its own or relayed: the headers for its children, a flow for each
 * edge, and their answers.
 *
 * A recipient that has declined gets its segments from the origin later, by a late CTS. A relay
 * that has declined still passes the header on, and turns each CTS of its children into a late one.
 * Each subtree reports how many there will be, and the origin keeps the data until it has had them
 * all.
 */
#ifndef RAMIFY_ENGINE_SEND_H
#define RAMIFY_ENGINE_SEND_H

#include "engine/answer.h"
#include "engine/flow.h"
#include "util/report.h"

struct send;

struct sender {
    struct scheduler *scheduler;
    struct transits *transits;
    bool eager_is_complete; /* once a packet has its copy, since this rank goes on polling */
    struct answers answers;
    struct send *kept;   /* by serial: those for which a late CTS may come */
    struct send *relays; /* for the hang report */
    uint64_t next_serial;
    uint64_t own_multicasts; /* that are still leaving */
};

/* The header's route is a list of whole subtrees, `stop_count` stops in all. */
void send_own(struct sender *sender, struct header header, uint32_t stop_count,
              const struct engine_message *message);

/* Pass on a header that has come from `parent`, and report to it if need be. Returns a send if this
 * rank has segments to forward, for which the three calls below are then due. */
struct send *send_relayed(struct sender *sender, int parent, const struct record *header,
                          bool is_declined);

/* Before the first segment lands. */
void send_attach(struct send *send, struct buffer *buffer);

/* Fails on a segment that has landed before. */
bool send_note_landed(struct send *send, struct range segment);

/* After the last segment. If the buffer `is_users`, it is given back early where possible. */
void send_note_whole(struct send *send, bool is_users);

bool send_take_late_cts(struct sender *sender, const struct late_cts *cts);

void send_report(const struct sender *sender, struct report *report);

#endif
