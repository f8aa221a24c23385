/* The choice of a schedule and a segment size for one message, over links of one class. */
#ifndef RAMIFY_SCHEDULE_PLAN_H
#define RAMIFY_SCHEDULE_PLAN_H

#include <stdbool.h>
#include <stdint.h>

#include <ramify/tree.h>

#include "util/link_model.h"

enum {
    PLAN_LARGEST_EAGER = 2 << 10,     /* above this, a payload and its announcement go apart */
    PLAN_SMALLEST_SEGMENT = 16 << 10, /* below this, handing segments to MPI dominates */
    PLAN_MEASURED_SEGMENT = 32 << 10,
};

struct plan {
    ramify_tree tree;
    uint32_t segment_size;
};

struct plan_terms {
    uint64_t length;
    uint32_t recipients;
    struct link_model link;

    /* For a plain tree under a relay: the bandwidth at which that gets the message. Otherwise 0. */
    double feed;

    /* The seconds that each of many segments of the measured size adds to the time of its bytes. 0
     * if that is unknown. */
    double segment_cost;

    double attention;      /* seconds that a message waits for a rank's next poll */
    bool is_memory;        /* as link_is_memory() */
    bool needs_one_source; /* a recipient must get all segments from one peer */
    bool is_graded;        /* the first recipient is more urgent than the last */
    bool is_in_traffic;    /* other messages share the links */
};

/* What the link carries while a question and its answer pass. */
double plan_answer_size(const struct plan_terms *terms);

/* Bytes that hide the fixed cost of a message. Fewer would let urgent data pass sooner. */
double plan_ample_size(const struct plan_terms *terms);

/* The least size of the segments of a direct send. */
double plan_direct_size(const struct plan_terms *terms);

/* The size that divides the message evenly into such segments. */
uint32_t plan_direct_segment(const struct plan_terms *terms);

/* What a relay adds to a message's time, besides the hop to it. */
double plan_relay_seconds(struct plan plan, const struct plan_terms *terms);

/* Whether a route with relays is enough faster than direct sends to be worth its risks. */
bool plan_beats_direct(double seconds, double direct_seconds);

/* Keep what `wish` fixes; choose the tree where it is RAMIFY_TREE_AUTO, the size where it is 0. */
struct plan plan_choose(struct plan wish, const struct plan_terms *terms);

/* The predicted time until the last recipient has the last segment. The plan must be complete. */
double plan_seconds(struct plan plan, const struct plan_terms *terms);

#endif
