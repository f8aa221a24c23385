/* The leaf switches of a job that has several. */
#ifndef RAMIFY_UTIL_FABRIC_H
#define RAMIFY_UTIL_FABRIC_H

struct fabric {
    /* Of its link's rate, what a host gets through the uplinks while all of its switch send. */
    double uplink_share;

    struct site {
        int leaf;  /* equal for the ranks of one switch, and below the number of ranks */
        int place; /* in the order of the switches, and of each one's hosts by name */
    } sites[];     /* by rank */
};

#endif
