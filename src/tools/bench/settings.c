#include "tools/bench/settings.h"

#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "tools/bench/mode.h"
#include "tools/compare/side.h"
#include "util/quantity.h"

enum {
    FIRST_CODE = 256, /* getopt's codes for long flags lie beyond the letters */
    MAX_NUMBER = 1000000000,
    MAX_SECONDS = 3600,
    USUAL_NEIGHBOURS = 6,
    COMMON_FLAGS = FLAG(SPIN) | FLAG(WARMUP) | FLAG(REPEAT) | FLAG(CSV) | FLAG(PLOT)
};

const char *const layer_names[] = {
    [LAYER_STARPU] = "starpu", [LAYER_STOCK] = "stock", [LAYER_ENGINE] = "engine", NULL
};
const char *const pattern_names[] = {
    [PATTERN_PAIRS] = "pairs", [PATTERN_RING] = "ring", [PATTERN_STAR] = "star", NULL
};
const char *const order_names[] = {
    [ORDER_FORWARD] = "in-order", [ORDER_REVERSED] = "reversed", [ORDER_SHUFFLED] = "shuffled", NULL
};

#define OPTION(flag, name, argument) [flag] = { name, argument, NULL, FIRST_CODE + (flag) }

static const struct option flags[FLAGS + 2] = {
    OPTION(FLAG_LAYER, "layer", required_argument),
    OPTION(FLAG_PATTERN, "pattern", required_argument),
    OPTION(FLAG_NEIGHBOURS, "neighbours", required_argument),
    OPTION(FLAG_ORDER, "order", required_argument),
    OPTION(FLAG_SIZES, "sizes", required_argument),
    OPTION(FLAG_MULTIPLIER, "multiplier", required_argument),
    OPTION(FLAG_INCREMENT, "increment", required_argument),
    OPTION(FLAG_COUNT, "count", required_argument),
    OPTION(FLAG_TIME, "time", required_argument),
    OPTION(FLAG_READY, "ready", no_argument),
    OPTION(FLAG_SPIN, "spin", no_argument),
    OPTION(FLAG_SEED, "seed", required_argument),
    OPTION(FLAG_WARMUP, "warmup", required_argument),
    OPTION(FLAG_REPEAT, "repeat", required_argument),
    OPTION(FLAG_CSV, "csv", no_argument),
    OPTION(FLAG_PLOT, "plot", required_argument),
    OPTION(FLAG_HELP, "help", no_argument),
    [FLAGS] = { "neighbors", required_argument, NULL, FIRST_CODE + FLAG_NEIGHBOURS },
};

/* Adds to the problem, and returns false. */
__attribute__((format(printf, 2, 3))) static bool refuse(struct settings *settings,
                                                         const char *format, ...)
{
    size_t used = strlen(settings->problem);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(settings->problem + used, PROBLEM_SIZE - used, format, arguments);
    va_end(arguments);
    return false;
}

static bool refuse_value(struct settings *settings, enum flag flag, const char *text,
                         const char *reason)
{
    return refuse(settings, "--%s cannot be '%.100s': %s", flags[flag].name, text, reason);
}

/* The index of the name, or -1 after adding the choices to the problem. */
static int choose(struct settings *settings, const char *text, const char *const names[],
                  const char *what)
{
    for (int i = 0; names[i] != NULL; i++)
        if (strcasecmp(text, names[i]) == 0)
            return i;
    refuse(settings, "%s cannot be '%.100s': it takes %s", what, text, names[0]);
    for (int i = 1; names[i] != NULL; i++)
        refuse(settings, "%s%s", names[i + 1] != NULL ? ", " : " or ", names[i]);
    return -1;
}

static bool read_integer(struct settings *settings, enum flag flag, const char *text, int least,
                         int *value)
{
    if (parse_integer(text, least, MAX_NUMBER, value))
        return true;
    refuse_value(settings, flag, text, "it takes a whole number");
    return refuse(settings, " from %d to %d", least, MAX_NUMBER);
}

static bool read_value(struct settings *settings, enum flag flag, const char *text)
{
    int choice = 0;

    switch (flag) {
    case FLAG_LAYER:
        settings->layer = choice = choose(settings, text, layer_names, "--layer");
        break;
    case FLAG_PATTERN:
        settings->pattern = choice = choose(settings, text, pattern_names, "--pattern");
        break;
    case FLAG_ORDER:
        settings->order = choice = choose(settings, text, order_names, "--order");
        break;
    case FLAG_MULTIPLIER:
        return (parse_number(text, &settings->multiplier) && settings->multiplier >= 1) ||
               refuse_value(settings, flag, text, "it takes a number from 1 up, such as 1.5");
    case FLAG_INCREMENT:
        return parse_bytes(text, &settings->increment) ||
               refuse_value(settings, flag, text, "it takes a size, such as 64K");
    case FLAG_TIME:
        return (parse_seconds(text, &settings->time) && settings->time <= MAX_SECONDS) ||
               refuse_value(settings, flag, text, "it takes a time up to 3600s, such as 20ms");
    case FLAG_COUNT:
        return read_integer(settings, flag, text, 1, &settings->count);
    case FLAG_NEIGHBOURS:
        return read_integer(settings, flag, text, 0, &settings->neighbours);
    case FLAG_SEED:
        return read_integer(settings, flag, text, 0, &settings->seed);
    case FLAG_WARMUP:
        return read_integer(settings, flag, text, 0, &settings->warmup);
    case FLAG_REPEAT:
        return read_integer(settings, flag, text, 1, &settings->repeat);
    case FLAG_PLOT:
        settings->plot = text;
        return strpbrk(text, "\n\r") == NULL ||
               refuse(settings, "--plot cannot take a name with a line break, as gnuplot cannot");
    default:
        break;
    }
    return choice >= 0;
}

/* Leaves the other words from `optind` on. */
static bool collect_flags(int argc, char *argv[], struct settings *settings,
                          const char *values[FLAGS])
{
    int code;

    opterr = 0;
    while ((code = getopt_long(argc, argv, ":h", flags, NULL)) != -1) {
        if (code == ':')
            return refuse(settings, "'%s' needs a value", argv[optind - 1]);
        if (code == '?' && optopt >= FIRST_CODE)
            return refuse(settings, "--%s takes no value", flags[optopt - FIRST_CODE].name);
        if (code == '?' && optopt != 0)
            return refuse(settings, "unknown flag '-%c'", optopt);
        if (code == '?')
            return refuse(settings, "unknown flag '%.100s'", argv[optind - 1]);

        int flag = code == 'h' ? FLAG_HELP : code - FIRST_CODE;

        settings->given |= 1u << flag;
        values[flag] = optarg;
    }
    return true;
}

static bool read_mode(struct settings *settings, const char *name)
{
    if (name == NULL)
        return refuse(settings, "'bench' needs a mode");
    for (const struct mode *const *mode = modes; *mode != NULL; mode++)
        if (strcasecmp(name, (*mode)->name) == 0) {
            settings->mode = *mode;
            settings->time = (*mode)->time;
            settings->warmup = 1;
            settings->repeat = (*mode)->repeat;
            return true;
        }
    return refuse(settings, "unknown mode '%.100s'", name);
}

static bool read_values(struct settings *settings, const char *values[FLAGS])
{
    const struct mode *mode = settings->mode;

    for (int flag = 0; flag < FLAGS; flag++) {
        if (settings->given & ~(mode->flags | COMMON_FLAGS) & 1u << flag)
            return refuse(settings, "--%s does not apply to '%s'", flags[flag].name, mode->name);
        if (values[flag] != NULL && !read_value(settings, flag, values[flag]))
            return false;
    }
    return true;
}

static bool take_side(struct settings *settings)
{
    settings->is_compared = is_compared();
    if (!settings->is_compared)
        return true;
    if (!(settings->mode->flags & FLAG(LAYER)) || settings->mode->lacks_stock)
        return refuse(settings, "the stock backend has no '%s' to compare with",
                      settings->mode->name);
    if (settings->given & FLAG(LAYER))
        return refuse(settings, "'ramify compare' chooses the layer: leave out --layer");
    settings->layer = is_compared_on_stock() ? LAYER_STOCK : LAYER_STARPU;
    return true;
}

static bool read_sizes(struct settings *settings, const char *given)
{
    const char *list = given != NULL ? given : settings->mode->sizes, *problem;

    if (list == NULL) {
        settings->sizes.count = 1;
        return true;
    }
    if (!(settings->given & FLAG(MULTIPLIER)))
        settings->multiplier = settings->increment > 0 ? 1 : 4;
    if (settings->multiplier == 1 && settings->increment == 0)
        return refuse(settings, "--multiplier 1 needs an --increment");
    problem = sizes_expand(list, settings->multiplier, settings->increment, &settings->sizes);
    return problem == NULL || refuse_value(settings, FLAG_SIZES, list, problem);
}

static const char *objection(const struct settings *settings, int variant)
{
    return settings->mode->objection != NULL ? settings->mode->objection(settings, variant) : NULL;
}

static void add_variant(struct settings *settings, int variant)
{
    for (int i = 0; i < settings->variant_count; i++)
        if (settings->variants[i] == variant)
            return;
    settings->variants[settings->variant_count++] = variant;
}

/* With no names, all those that suit the settings. */
static bool read_variants(struct settings *settings, char *const names[])
{
    const char *const *known = settings->mode->variants;
    bool wants_only_first = settings->is_compared && settings->mode->compares_first_variant;

    for (int variant = 0; names[0] == NULL && known[variant] != NULL; variant++)
        if (objection(settings, variant) == NULL && (variant == 0 || !wants_only_first))
            add_variant(settings, variant);
    for (; *names != NULL; names++) {
        int variant = choose(settings, *names, known, "a variant");

        if (variant < 0)
            return false;
        if (objection(settings, variant) != NULL)
            return refuse(settings, "cannot measure '%s': %s", known[variant],
                          objection(settings, variant));
        add_variant(settings, variant);
    }
    return settings->variant_count > 0 || refuse(settings, "cannot measure '%s': %s",
                                                 settings->mode->name, objection(settings, 0));
}

bool settings_read(int argc, char *argv[], struct settings *settings)
{
    const char *values[FLAGS] = { NULL };

    memset(settings, 0, sizeof(*settings));
    if (!collect_flags(argc, argv, settings, values))
        return false;
    return (settings->given & FLAG(HELP)) ||
           (read_mode(settings, argv[optind]) && read_values(settings, values) &&
            take_side(settings) && read_sizes(settings, values[FLAG_SIZES]) &&
            read_variants(settings, argv + optind + 1));
}

bool settings_suit_ranks(struct settings *settings, int ranks)
{
    const struct mode *mode = settings->mode;

    if (ranks < mode->min_ranks)
        return refuse(settings, "'%s' needs at least %d ranks, not %d: start it with mpirun -np %d",
                      mode->name, mode->min_ranks, ranks, mode->min_ranks);
    if ((mode->flags & FLAG(PATTERN)) && settings->pattern == PATTERN_PAIRS && ranks % 2 != 0)
        return refuse(settings,
                      "pairs need an even number of ranks, not %d: "
                      "choose --pattern ring or star",
                      ranks);
    if (!(settings->given & FLAG(NEIGHBOURS)))
        settings->neighbours = ranks > USUAL_NEIGHBOURS ? USUAL_NEIGHBOURS : ranks - (ranks > 1);
    if (settings->neighbours > ranks)
        return refuse(settings, "--neighbours %d needs at least as many ranks, not %d",
                      settings->neighbours, ranks);
    return true;
}
