#include "util/option_types.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "util/hostlist.h"
#include "util/quantity.h"

/* The index of the word in a null-terminated list, whatever its case, or -1. */
static int find_word(const char *word, const char *const list[])
{
    for (int i = 0; list[i] != NULL; i++)
        if (strcasecmp(word, list[i]) == 0)
            return i;
    return -1;
}

static const char *const tree_names[] = {
    [RAMIFY_TREE_AUTO] = "auto",
    [RAMIFY_TREE_FLAT] = "flat",
    [RAMIFY_TREE_CHAIN] = "chain",
    [RAMIFY_TREE_BINARY] = "binary",
    [RAMIFY_TREE_BINOMIAL] = "binomial",
    [RAMIFY_TREE_CIRCULANT] = "circulant",
    NULL,
};

static bool parse_tree(const char *text, void *value)
{
    int index = find_word(text, tree_names);

    if (index >= 0)
        *(ramify_tree *)value = (ramify_tree)index;
    return index >= 0;
}

static void format_tree(const void *value, char text[OPTION_TEXT_SIZE])
{
    snprintf(text, OPTION_TEXT_SIZE, "%s", tree_names[*(const ramify_tree *)value]);
}

static const char *const policy_names[] = {
    [PROGRESS_BY_THREAD] = "thread",
    [PROGRESS_BY_WAITERS] = "waiters",
    [PROGRESS_BY_WORKERS] = "workers",
    NULL,
};

static bool parse_policy(const char *text, void *value)
{
    int index = find_word(text, policy_names);

    if (index >= 0)
        *(enum progress_policy *)value = (enum progress_policy)index;
    return index >= 0;
}

static void format_policy(const void *value, char text[OPTION_TEXT_SIZE])
{
    snprintf(text, OPTION_TEXT_SIZE, "%s", policy_names[*(const enum progress_policy *)value]);
}

static bool parse_switch(const char *text, void *value)
{
    static const char *const off_then_on[] = { "0",  "1",     "no",   "yes", "off",
                                               "on", "false", "true", NULL };
    int index = find_word(text, off_then_on);

    if (index >= 0)
        *(bool *)value = index % 2 == 1;
    return index >= 0;
}

static void format_switch(const void *value, char text[OPTION_TEXT_SIZE])
{
    snprintf(text, OPTION_TEXT_SIZE, "%d", *(const bool *)value);
}

static bool is_auto(const char *text)
{
    return strcasecmp(text, "auto") == 0;
}

static bool parse_chunk_size(const char *text, void *value)
{
    uint64_t bytes = 0;

    if (!is_auto(text) && !(parse_bytes(text, &bytes) && bytes >= KIB && bytes <= GIB))
        return false;
    *(uint32_t *)value = (uint32_t)bytes;
    return true;
}

static void format_chunk_size(const void *value, char text[OPTION_TEXT_SIZE])
{
    if (*(const uint32_t *)value == 0)
        snprintf(text, OPTION_TEXT_SIZE, "auto");
    else
        format_bytes(*(const uint32_t *)value, text);
}

static bool parse_latency(const char *text, void *value)
{
    double seconds = 0;

    if (!is_auto(text) && !(parse_seconds(text, &seconds) && seconds >= 1e-9 && seconds <= 10))
        return false;
    *(double *)value = seconds;
    return true;
}

static bool latency_is_ambiguous(const char *text, char meanings[MEANINGS_TEXT_SIZE])
{
    double number;

    if (!parse_number(text, &number) || number == 0)
        return false;
    snprintf(meanings, MEANINGS_TEXT_SIZE, "%sus (microseconds) or %ss (seconds)", text, text);
    return true;
}

/* Whole numbers, because a decimal point would follow the program's locale. */
static void format_in_thousands(double number, const char *const units[],
                                char text[OPTION_TEXT_SIZE])
{
    uint64_t whole = (uint64_t)(number + 0.5);
    int unit = 0;

    for (; whole > 0 && whole % 1000 == 0 && units[unit + 1] != NULL; whole /= 1000)
        unit++;
    if (whole == 0)
        snprintf(text, OPTION_TEXT_SIZE, "auto");
    else
        snprintf(text, OPTION_TEXT_SIZE, "%" PRIu64 "%s", whole, units[unit]);
}

static void format_latency(const void *value, char text[OPTION_TEXT_SIZE])
{
    format_in_thousands(*(const double *)value * 1e9,
                        (const char *const[]){ "ns", "us", "ms", "s", NULL }, text);
}

static bool parse_bandwidth(const char *text, void *value)
{
    double rate = 0;

    if (!is_auto(text) && !(parse_rate(text, &rate) && rate >= 1e3 / 8 && rate <= 1e15 / 8))
        return false;
    *(double *)value = rate;
    return true;
}

static void format_bandwidth(const void *value, char text[OPTION_TEXT_SIZE])
{
    format_in_thousands(
        *(const double *)value * 8,
        (const char *const[]){ "bit/s", "kbit/s", "Mbit/s", "Gbit/s", "Tbit/s", NULL }, text);
}

static bool is_off(const char *text)
{
    return find_word(text, (const char *const[]){ "off", "no", "none", "false", "never", "disabled",
                                                  "unlimited", NULL }) >= 0;
}

/* Zero could mean no data as well as no limit. */
static bool parse_limit(const char *text, void *value)
{
    uint64_t bytes = 0;

    if (!is_off(text) && !(parse_bytes(text, &bytes) && bytes > 0))
        return false;
    *(uint64_t *)value = bytes;
    return true;
}

static void format_limit(const void *value, char text[OPTION_TEXT_SIZE])
{
    if (*(const uint64_t *)value == 0)
        snprintf(text, OPTION_TEXT_SIZE, "none");
    else
        format_bytes(*(const uint64_t *)value, text);
}

static bool parse_period(const char *text, void *value)
{
    double seconds = 0;

    if (!is_off(text) && !parse_seconds(text, &seconds) && !parse_number(text, &seconds))
        return false;
    if (seconds > 1e6 || (seconds > 0 && seconds < 1e-3))
        return false;
    *(double *)value = seconds;
    return true;
}

static void format_period(const void *value, char text[OPTION_TEXT_SIZE])
{
    if (*(const double *)value == 0)
        snprintf(text, OPTION_TEXT_SIZE, "off");
    else
        format_latency(value, text);
}

static const char *const signal_names[] = { "USR1", "USR2", NULL };

static bool parse_signal(const char *text, void *value)
{
    int index = find_word(strncasecmp(text, "SIG", 3) == 0 ? text + 3 : text, signal_names);

    if (index < 0 && !is_off(text) && strcasecmp(text, "0") != 0)
        return false;
    *(int *)value = index < 0 ? 0 : index == 0 ? SIGUSR1 : SIGUSR2;
    return true;
}

static void format_signal(const void *value, char text[OPTION_TEXT_SIZE])
{
    int number = *(const int *)value;

    snprintf(text, OPTION_TEXT_SIZE, "%s", number == 0 ? "none" : signal_names[number == SIGUSR2]);
}

static bool parse_host_sets(const char *text, void *value)
{
    char word[OPTION_TEXT_SIZE], more;
    bool is_word = sscanf(text, "%31s %c", word, &more) == 1;

    if (is_word && is_auto(word))
        text = NULL;
    else if (is_word && is_off(word))
        text = "";
    else if (!hostlist_is_valid(text))
        return false;
    *(const char **)value = text;
    return true;
}

static void format_host_sets(const void *value, char text[OPTION_TEXT_SIZE])
{
    const char *sets = *(const char *const *)value;

    if (snprintf(text, OPTION_TEXT_SIZE, "%s",
                 sets == NULL    ? "auto"
                 : *sets == '\0' ? "none"
                                 : sets) >= OPTION_TEXT_SIZE)
        memcpy(text + OPTION_TEXT_SIZE - sizeof("..."), "...", sizeof("..."));
}

const struct option_type host_sets_type = {
    .accepted =
        "auto, none, or one of Slurm's host lists for each switch, such as n[1-16];n[17-32]",
    .parse = parse_host_sets,
    .format = format_host_sets,
    .keeps_text = true,
};
const struct option_type tree_type = {
    .accepted = "auto, flat, chain, binary, binomial or circulant",
    .parse = parse_tree,
    .format = format_tree,
};
const struct option_type switch_type = {
    .accepted = "0 or 1 (also no/yes, off/on, false/true)",
    .parse = parse_switch,
    .format = format_switch,
};
const struct option_type chunk_size_type = {
    .accepted = "auto, or a size from 1KiB to 1GiB, such as 65536, 64K or 1.5MiB",
    .parse = parse_chunk_size,
    .format = format_chunk_size,
};
const struct option_type policy_type = {
    .accepted = "thread, waiters or workers",
    .parse = parse_policy,
    .format = format_policy,
};
const struct option_type latency_type = {
    .accepted = "auto, or a time from 1ns to 10s, such as 1.5us or 2ms",
    .parse = parse_latency,
    .format = format_latency,
    .is_ambiguous = latency_is_ambiguous,
};
const struct option_type bandwidth_type = {
    .accepted =
        "auto, or a rate from 1kbit/s to 1000Tbit/s, such as 100Gbit/s, 200mbit or 12.5GB/s",
    .parse = parse_bandwidth,
    .format = format_bandwidth,
    .is_ambiguous = rate_is_ambiguous,
};
const struct option_type limit_type = {
    .accepted = "none, or a size above 0, such as 64M, 64MiB or 1G",
    .parse = parse_limit,
    .format = format_limit,
};
const struct option_type period_type = {
    .accepted = "off, or a time from 1ms to 1000000s, such as 60, 60s, 500ms or 5min",
    .parse = parse_period,
    .format = format_period,
};
const struct option_type signal_type = {
    .accepted = "USR1, USR2 or none",
    .parse = parse_signal,
    .format = format_signal,
};
