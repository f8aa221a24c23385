/* The job's summary, from a report of each rank: a pure function. */
#ifndef RAMIFY_ENDPOINT_SUMMARY_H
#define RAMIFY_ENDPOINT_SUMMARY_H

#include "engine/tally.h"
#include "util/link_model.h"

/* What keeps trees off. */
enum hindrance {
    HINDRANCE_THREAD_LEVEL,
    HINDRANCE_FLAT_TREE,
    HINDRANCE_NO_GROUPING,
    HINDRANCES,
};

enum figure_source {
    FIGURE_ASSUMED,
    FIGURE_MEASURED,
    FIGURE_SET,
};

struct link_figure {
    double value; /* as in a link_model */
    enum figure_source source;
};

struct link_figures {
    struct link_figure bandwidth, latency;
};

struct rank_report {
    struct engine_counters counters; /* they alone include communicators with outside ranks */
    struct tally_fan_out fan_outs[TALLY_FAN_OUTS];
    struct tally_link all_links, network_links;
    struct tally_times times;
    bool has_tasks;
    struct link_figures classes[LINK_CLASSES];
    uint64_t busiest_link_bytes;
    int busiest_peer;
    bool hindrances[HINDRANCES];
};

/* Both arrays go by rank, and `hosts` names a host by its lowest. Release the text with free(). */
char *summary_write(const struct rank_report reports[], const int hosts[], int ranks);

#endif
