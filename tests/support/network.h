/*
 * Links between ranks in one process, as unhelpful as link.h allows: each delivery and completion
 * is delayed by seed, and a sender's bytes are read only at the last moment. A paced
 * network instead delays them by its model, in virtual time.
 */
#ifndef RAMIFY_TESTS_NETWORK_H
#define RAMIFY_TESTS_NETWORK_H

#include <stdint.h>

#include "link/link.h"
#include "util/link_model.h"

struct network;

/* What a real MPI asks of its ranks. */
struct network_costs {
    double message;     /* seconds of processor to start a send, and to take in a message */
    double copied_byte; /* likewise */

    /* A longer segment moves only once its receiver has offered a buffer and polled. Anything up to
     * this length completes at once. */
    size_t eager_limit;
};

struct network *network_create(int size, uint64_t seed);

/* Each rank then has a full-duplex link, on which a message costs a quarter of the latency more,
 * up to 10 us. */
void network_pace(struct network *network, struct link_model model);

/* For a paced network: the rank's own link is slower by this factor, in both directions. */
void network_slow_down(struct network *network, int rank, double factor);

/* For a paced network, whose ranks are otherwise infinitely fast. */
void network_charge(struct network *network, struct network_costs costs);

/* The rank then shares its core with a worker: soon after it runs out of work, it is away until
 * its next turn. Turns are milliseconds apart, and their times depend only on the seed. */
void network_make_busy(struct network *network, int rank);

/* Run a step of the rank, unless its processor is taken. Both return whether anything was done. */
bool network_run(struct network *network, int rank, bool (*step)(void *argument), void *argument);

/* Charge a copy to the rank whose step is running, if any. The network's own copies are free. */
void network_note_copy(size_t length);

/* Lanes then stall now and then, and sends may complete before they arrive. */
void network_roughen(struct network *network);

/* While a rank is frozen, what it has sent but not completed stays where it is, as over sockets.
 * Otherwise its receivers fetch that without its help. */
void network_freeze(struct network *network, int rank, bool is_frozen);

/* Whether a segment between the two is under way that cannot end while `stopped` stands still, and
 * that `rank` either receives, or sends from these bytes. */
bool network_entangles(const struct network *network, int rank, int stopped, struct span bytes);

void network_limit_tags(struct network *network, unsigned tags);

void network_skip(struct network *network, double seconds);

/* Let some time pass, when no rank has anything to do. Returns whether an event was ahead. */
bool network_wait(struct network *network);

double network_time(const struct network *network);

/* Its links must have been destroyed. */
void network_destroy(struct network *network);

struct link *network_link(struct network *network, int rank);

uint64_t network_segments_sent(const struct network *network, int rank);
uint64_t network_segments_received(const struct network *network, int rank);
uint64_t network_packets_sent(const struct network *network, int rank);
uint64_t network_bytes_copied(const struct network *network, int rank);
uint64_t network_bytes_between(const struct network *network, int sender, int receiver);

#endif
