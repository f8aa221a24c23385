/*
 * A random program for all ranks. Each runs its own actions in order, and whatever one waits for
 * stands earlier in the list, so the program ends on any backend that holds early data without
 * limit.
 */
#ifndef RAMIFY_TESTS_SCRIPT_H
#define RAMIFY_TESTS_SCRIPT_H

#include "engine/engine.h"
#include "util/vector.h"

enum {
    MOST_RANKS = 128,
    LONGEST_MESSAGE = 640 << 10, /* enough to fill the windows of several peers */
    VALUES = 4096,
    CHANNELS = 2,
    TAGS = 2,
    EVERY_RANK = -1,
};

enum action_kind {
    ACTION_SEND,
    ACTION_RECEIVE,
    ACTION_CANCEL, /* of the rank's oldest receive, which it then posts again */
    ACTION_COMPUTE,
    ACTION_EXCHANGE,
    ACTION_BARRIER,
    ACTION_PLAIN_BARRIER,
};

struct action {
    enum action_kind kind;
    int rank;
    bool blocks;
    int value; /* chooses the bytes of a send, or the pattern of an exchange */

    struct engine_message message; /* without data or completion; it owns its recipients */

    int origin; /* of a receive */
    uint64_t channel, tag;
};

struct script {
    int ranks;
    bool has_pipelines; /* mostly long multicasts among few ranks, for mishaps to cut into */
    bool has_joiners;   /* and with them, sends of one value that follow each other closely */
    int hosts[MOST_RANKS];
    struct engine_setup setup;
    UT_array actions;
};

void script_write(struct script *script, uint64_t *seed);
void script_clear(struct script *script);

#endif
