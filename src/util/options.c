#include "util/options.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "util/log.h"

#define PREFIX "RAMIFY_"

enum {
    KIB = 1 << 10,
    GIB = 1 << 30
};

/* The index of the word in a null-terminated list, whatever its case, or -1. */
static int find_word(const char *word, const char *const list[])
{
    for (int i = 0; list[i] != NULL; i++)
        if (strcasecmp(word, list[i]) == 0)
            return i;
    return -1;
}

static const char *const tree_names[] = {
    [RAMIFY_TREE_AUTO] = "auto",         [RAMIFY_TREE_FLAT] = "flat",
    [RAMIFY_TREE_CHAIN] = "chain",       [RAMIFY_TREE_BINARY] = "binary",
    [RAMIFY_TREE_BINOMIAL] = "binomial", NULL,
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

/* strtod() would follow the program's locale, and accept signs, "nan" and hexadecimal. */
static const char *read_decimal(const char *text, double *number)
{
    double place = 1;

    for (*number = 0; isdigit((unsigned char)*text); text++)
        *number = *number * 10 + (*text - '0');
    if (*text == '.')
        for (text++; isdigit((unsigned char)*text); text++) {
            place /= 10;
            *number += place * (*text - '0');
        }
    return text;
}

static bool parse_chunk_size(const char *text, void *value)
{
    /* Three spellings for each power of 1024. */
    static const char *const units[] = { "",   "b",   "bytes", "k",  "kb",  "kib", "m",
                                         "mb", "mib", "g",     "gb", "gib", NULL };
    double bytes = 0;

    if (strcasecmp(text, "auto") != 0) {
        const char *suffix = read_decimal(text, &bytes);
        int unit = find_word(suffix + strspn(suffix, " "), units);

        if (unit < 0)
            return false;
        bytes *= 1 << (10 * (unit / 3));
        if (bytes < KIB || bytes > GIB)
            return false;
    }
    *(uint32_t *)value = (uint32_t)(bytes + 0.5);
    return true;
}

static void format_chunk_size(const void *value, char text[OPTION_TEXT_SIZE])
{
    static const char *const units[] = { "", "KiB", "MiB", "GiB" };
    uint32_t number = *(const uint32_t *)value;
    int unit = 0;

    if (number == 0) {
        snprintf(text, OPTION_TEXT_SIZE, "auto");
        return;
    }
    for (; number % KIB == 0; number /= KIB)
        unit++;
    snprintf(text, OPTION_TEXT_SIZE, "%" PRIu32 "%s", number, units[unit]);
}

static const struct option_type tree_type = {
    "auto, flat, chain, binary or binomial",
    parse_tree,
    format_tree,
};
static const struct option_type switch_type = {
    "0 or 1 (also no/yes, off/on, false/true)",
    parse_switch,
    format_switch,
};
static const struct option_type chunk_size_type = {
    "auto, or a size from 1KiB to 1GiB, such as 65536, 64K or 1.5MiB",
    parse_chunk_size,
    format_chunk_size,
};

const struct option_spec option_specs[] = {
    { PREFIX "TREE", &tree_type, "auto", offsetof(struct options, tree),
      "Shape of the multicasts that this rank starts; auto goes by size and fan-out." },
    { PREFIX "CHUNK_SIZE", &chunk_size_type, "auto", offsetof(struct options, chunk_size),
      "Size of the pieces in which this rank's payloads are sent and relayed." },
    { PREFIX "STATS", &switch_type, "0", offsetof(struct options, stats),
      "Print a line of counters to standard error at shutdown." },
    { PREFIX "RAISE_THREAD_LEVEL", &switch_type, "1", offsetof(struct options, raise_thread_level),
      "Ask MPI for MPI_THREAD_MULTIPLE, which trees need, whatever the program asks." },
    { NULL, NULL, NULL, 0, NULL },
};

/* A blank value counts as none. */
static bool parse_trimmed(const struct option_type *type, const char *text, void *value)
{
    char trimmed[2 * OPTION_TEXT_SIZE];
    size_t length;

    while (isspace((unsigned char)*text))
        text++;
    for (length = strlen(text); length > 0 && isspace((unsigned char)text[length - 1]);)
        length--;
    if (length >= sizeof(trimmed))
        return false;
    memcpy(trimmed, text, length);
    trimmed[length] = '\0';
    return length == 0 || type->parse(trimmed, value);
}

bool options_read(struct options *options)
{
    bool valid = true;

    for (const struct option_spec *spec = option_specs; spec->name != NULL; spec++) {
        const char *text = getenv(spec->name);
        void *value = (char *)options + spec->offset;

        spec->type->parse(spec->fallback, value);
        if (text != NULL && !parse_trimmed(spec->type, text, value)) {
            log_error("%s cannot be '%.100s': it takes %s", spec->name, text, spec->type->accepted);
            valid = false;
        }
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

void options_warn_of_unknown(void)
{
    if (getenv(OPTIONS_WARNED_MARK) != NULL)
        return;
    for (char **entry = environ; entry != NULL && *entry != NULL; entry++) {
        size_t length = strcspn(*entry, "=");

        if (strncmp(*entry, PREFIX, strlen(PREFIX)) == 0 && !is_known(*entry, length))
            log_warning("ignoring unknown variable %.*s; 'ramify --help' lists the options",
                        (int)length, *entry);
    }
}

void option_format(const struct option_spec *spec, const struct options *options,
                   char text[OPTION_TEXT_SIZE])
{
    spec->type->format((const char *)options + spec->offset, text);
}
