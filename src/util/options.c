#include "util/options.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/log.h"
#include "util/option_types.h"

#define PREFIX "RAMIFY_"

const struct option_spec option_specs[] = {
    { PREFIX "TREE", &tree_type, "auto", offsetof(struct options, tree),
      "Shape of the multicasts that this rank starts; auto uses a tree for a clear gain." },
    { PREFIX "CHUNK_SIZE", &chunk_size_type, "auto", offsetof(struct options, chunk_size),
      "Size of the segments in which this rank's payloads are sent and relayed." },
    { PREFIX "NETWORK_LATENCY", &latency_type, "auto",
      offsetof(struct options, links[LINK_NETWORK].latency),
      "One-way latency between hosts; auto measures it at start-up." },
    { PREFIX "NETWORK_BANDWIDTH", &bandwidth_type, "auto",
      offsetof(struct options, links[LINK_NETWORK].bandwidth),
      "Bandwidth between hosts; auto measures it at start-up, and raises it if traffic is "
      "faster." },
    { PREFIX "HOST_LATENCY", &latency_type, "auto",
      offsetof(struct options, links[LINK_HOST].latency),
      "One-way latency within a host; auto assumes 1us." },
    { PREFIX "HOST_BANDWIDTH", &bandwidth_type, "auto",
      offsetof(struct options, links[LINK_HOST].bandwidth),
      "Bandwidth within a host; auto assumes 5GB/s." },
    { PREFIX "SWITCHES", &host_sets_type, "auto", offsetof(struct options, switches),
      "The hosts under each leaf switch; auto takes them from Slurm." },
    { PREFIX "EARLY_LIMIT", &limit_type, "1GiB", offsetof(struct options, early_limit),
      "Data that this rank holds before its receive is posted; exceeded only to avoid deadlock." },
    { PREFIX "RELAY_LIMIT", &limit_type, "64MiB", offsetof(struct options, relay_limit),
      "Copies that this rank keeps for slow children, beyond which its own receives wait for "
      "them." },
    { PREFIX "WATCHDOG", &period_type, "off", offsetof(struct options, watchdog),
      "Print a hang report when something is pending and nothing has moved for this long." },
    { PREFIX "REPORT_SIGNAL", &signal_type, "USR2", offsetof(struct options, report_signal),
      "Print a hang report on this signal, unless the program handles it itself." },
    { PREFIX "PROGRESS", &policy_type, "waiters", offsetof(struct options, progress),
      "Who advances transfers: the progress thread alone, also waiters, or also idle workers." },
    { PREFIX "STATS", &switch_type, "0", offsetof(struct options, stats),
      "At shutdown, print each rank's counters and a summary of the job to standard error." },
    { PREFIX "LINK_STATS", &switch_type, "0", offsetof(struct options, link_stats),
      "Print the statistics and also the bytes on each link, for the heat map." },
    { PREFIX "RAISE_THREAD_LEVEL", &switch_type, "1", offsetof(struct options, raise_thread_level),
      "Start MPI at MPI_THREAD_MULTIPLE, which trees need, unless that costs a feature or a "
      "transport." },
    { NULL, NULL, NULL, 0, NULL },
};

/* A blank value counts as none. */
static bool read_value(const struct option_spec *spec, const char *text, void *value)
{
    const struct option_type *type = spec->type;
    char trimmed[2 * OPTION_TEXT_SIZE] = "", meanings[MEANINGS_TEXT_SIZE];
    size_t length;

    while (isspace((unsigned char)*text))
        text++;
    for (length = strlen(text); length > 0 && isspace((unsigned char)text[length - 1]);)
        length--;
    if (type->keeps_text) {
        if (length == 0 || type->parse(text, value))
            return true;
    } else if (length < sizeof(trimmed)) {
        memcpy(trimmed, text, length);
        if (length == 0 || type->parse(trimmed, value))
            return true;
    }
    if (type->is_ambiguous != NULL && type->is_ambiguous(trimmed, meanings))
        log_error("%s cannot be '%s', which is ambiguous: write %s", spec->name, trimmed, meanings);
    else
        log_error("%s cannot be '%.100s': it takes %s", spec->name, text, type->accepted);
    return false;
}

bool options_read(struct options *options)
{
    bool valid = true;

    for (const struct option_spec *spec = option_specs; spec->name != NULL; spec++) {
        const char *text = getenv(spec->name);
        void *value = (char *)options + spec->offset;

        spec->type->parse(spec->fallback, value);
        if (text != NULL && !read_value(spec, text, value))
            valid = false;
    }
    return valid;
}

static bool is_known(const char *name, size_t length)
{
    for (const struct option_spec *spec = option_specs; spec->name != NULL; spec++)
        if (strlen(spec->name) == length && strncmp(spec->name, name, length) == 0)
            return true;
    return false;
}

/* Module files and build systems set these, as RAMIFY_ROOT or RAMIFY_INCLUDE_DIR. */
static bool describes_installation(const char *name, size_t length)
{
    static const char *const endings[] = {
        "_ROOT",    "_HOME", "DIR",  "_PREFIX", "_PATH",    "_BASE", "_VERSION", "_BIN",
        "_INCLUDE", "_INC",  "_LIB", "_LIBS",   "_LIBRARY", "FLAGS", NULL,
    };

    for (const char *const *ending = endings; *ending != NULL; ending++)
        if (length >= strlen(*ending) &&
            strncmp(name + length - strlen(*ending), *ending, strlen(*ending)) == 0)
            return true;
    return false;
}

void options_warn_of_unknown(void)
{
    if (getenv(OPTIONS_WARNED_MARK) != NULL)
        return;
    for (char **entry = environ; entry != NULL && *entry != NULL; entry++) {
        size_t length = strcspn(*entry, "=");

        if (strncmp(*entry, PREFIX, strlen(PREFIX)) == 0 && !is_known(*entry, length) &&
            !describes_installation(*entry, length))
            log_warning("ignoring unknown variable %.*s; 'ramify --help' lists the options",
                        (int)length, *entry);
    }
}

void option_format(const struct option_spec *spec, const struct options *options,
                   char text[OPTION_TEXT_SIZE])
{
    spec->type->format((const char *)options + spec->offset, text);
}
