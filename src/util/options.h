/* The RAMIFY_* variables. One table drives their parsing, the help and the manual. */
#ifndef RAMIFY_UTIL_OPTIONS_H
#define RAMIFY_UTIL_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <ramify/tree.h>

#include "util/link_model.h"
#include "util/quantity.h"

/* In the environment once the launcher has warned of unknown names, so that nobody repeats it. */
#define OPTIONS_WARNED_MARK "_RAMIFY_WARNED"

enum {
    OPTION_TEXT_SIZE = 32
};

/* Each includes those before it. */
enum progress_policy {
    PROGRESS_BY_THREAD,
    PROGRESS_BY_WAITERS,
    PROGRESS_BY_WORKERS,
};

struct options {
    ramify_tree tree;
    uint32_t chunk_size;                   /* 0: chosen for each message */
    struct link_model links[LINK_CLASSES]; /* 0: auto */
    uint64_t early_limit, relay_limit;     /* 0: none */
    const char *switches; /* sets of hosts, in the environment; NULL: auto; empty: none */
    enum progress_policy progress;
    double watchdog;   /* in seconds; 0: off */
    int report_signal; /* 0: none */
    bool stats, link_stats;
    bool raise_thread_level;
};

struct option_type {
    const char *accepted;
    bool (*parse)(const char *text, void *value);
    void (*format)(const void *value, char text[OPTION_TEXT_SIZE]);

    /* Whether a text that `parse` refuses has two meanings, and which. May be NULL. */
    bool (*is_ambiguous)(const char *text, char meanings[MEANINGS_TEXT_SIZE]);
    bool keeps_text; /* `parse` gets it as it is in the environment, however long */
};

struct option_spec {
    const char *name;
    const struct option_type *type;
    const char *fallback;
    size_t offset; /* in struct options */
    const char *help;
};

/* Ends with a null name. */
extern const struct option_spec option_specs[];

/* Read the environment. Logs every bad value, leaving the default in its place, and then fails. */
bool options_read(struct options *options);

/* Warn of each RAMIFY_* variable that is not in the table, and describes no installation. */
void options_warn_of_unknown(void);

void option_format(const struct option_spec *spec, const struct options *options,
                   char text[OPTION_TEXT_SIZE]);

#endif
