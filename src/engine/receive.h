/* A message reaching this rank, from its header to the user's buffer: one transition table. */
#ifndef RAMIFY_ENGINE_RECEIVE_H
#define RAMIFY_ENGINE_RECEIVE_H

#include "engine/assembly.h"
#include "engine/credit.h"
#include "engine/match.h"
#include "engine/subtree.h"

struct receiver {
    struct control *control;
    struct credit *credit;
    struct match *match;
    struct relayer *relayer;
    struct subtrees *subtrees;
    struct engine_counters *counters;

    struct assembler assembler;
    struct receive *unmatched; /* oldest first */
    uint64_t matched;          /* posted receives that have their message, and are unfinished */
};

/* The first group of fields must be set, and the rest zero. */
void receiver_init(struct receiver *receiver, struct inbound *inbound, struct order *order);

void receive_take_header(struct receiver *receiver, int peer, const struct record *header);

/* As engine_receive(). */
void receive_post(struct receiver *receiver, struct engine_receive *posted);

/* As engine_offer_again(). */
void receive_offer_again(struct receiver *receiver, uint64_t channel, uint64_t tag);

void receive_report(const struct receiver *receiver, struct report *report);

/* Warns of the messages that nobody has received. */
void receive_drop_unmatched(struct receiver *receiver);

#endif
