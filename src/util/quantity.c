#include "util/quantity.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct suffix {
    const char *names; /* each between two bars */
    double factor;
};

/* Such as e-6, if there is one. Returns what follows it. */
static const char *read_exponent(const char *text, double *number, double *divisor)
{
    enum {
        BEYOND_DOUBLES = 400
    };
    char *end;

    if (tolower((unsigned char)text[0]) != 'e' ||
        !isdigit((unsigned char)text[1 + (text[1] == '-' || text[1] == '+')]))
        return text;

    long exponent = strtol(text + 1, &end, 10);

    for (long i = 0; i < BEYOND_DOUBLES && i < exponent; i++)
        *number *= 10;
    for (long i = 0; i > -BEYOND_DOUBLES && i > exponent; i--)
        *divisor *= 10;
    return end;
}

/* strtod() would follow the program's locale, and accept signs, "nan" and hexadecimal. */
static const char *read_decimal(const char *text, double *value)
{
    double number = 0, divisor = 1;
    int digits = 0;

    for (; isdigit((unsigned char)*text); text++, digits++)
        number = number * 10 + (*text - '0');
    if (*text == '.')
        for (text++; isdigit((unsigned char)*text); text++, digits++) {
            number = number * 10 + (*text - '0');
            divisor *= 10;
        }
    text = read_exponent(text, &number, &divisor);
    *value = number / divisor;
    return digits > 0 ? text + strspn(text, " \t") : NULL;
}

static bool is_among(const char *word, const char *names)
{
    char barred[BYTES_TEXT_SIZE];

    return strchr(word, '|') == NULL &&
           snprintf(barred, sizeof(barred), "|%s|", word) < (int)sizeof(barred) &&
           strcasestr(names, barred) != NULL;
}

/* Fails on a NULL unit, and on a result that 63 bits cannot hold. */
static bool scale(double number, const char *unit, const struct suffix *suffix, double *value)
{
    if (unit == NULL)
        return false;
    while (suffix->names != NULL && !is_among(unit, suffix->names))
        suffix++;
    if (suffix->names == NULL || !(number * suffix->factor < 0x1p63))
        return false;
    *value = number * suffix->factor;
    return true;
}

static bool parse_scaled(const char *text, const struct suffix *suffixes, double *value)
{
    double number;
    const char *unit = read_decimal(text, &number);

    return scale(number, unit, suffixes, value);
}

bool parse_number(const char *text, double *number)
{
    static const struct suffix none[] = { { "||", 1 }, { NULL, 0 } };

    return parse_scaled(text, none, number);
}

bool parse_integer(const char *text, int least, int most, int *integer)
{
    double number;

    if (!parse_number(text, &number) || number < least || number > most || number != (int)number)
        return false;
    *integer = (int)number;
    return true;
}

bool parse_bytes(const char *text, uint64_t *bytes)
{
    static const struct suffix suffixes[] = {
        { "||b|byte|bytes|", 1 },
        { "|k|kb|ki|kib|", KIB },
        { "|m|mb|mi|mib|", MIB },
        { "|g|gb|gi|gib|", GIB },
        { "|t|tb|ti|tib|", (double)KIB * GIB },
        { NULL, 0 },
    };
    double number;

    if (!parse_scaled(text, suffixes, &number))
        return false;
    *bytes = (uint64_t)(2 * number + 1) / 2;
    return true;
}

bool parse_seconds(const char *text, double *seconds)
{
    static const struct suffix suffixes[] = {
        { "|ns|nsec|nsecs|nanosecond|nanoseconds|", 1e-9 },
        { "|us|usec|usecs|microsecond|microseconds|", 1e-6 },
        { "|\u00b5s|\u00b5sec|\u03bcs|\u03bcsec|", 1e-6 }, /* the micro sign, and the letter mu */
        { "|ms|msec|msecs|millisecond|milliseconds|", 1e-3 },
        { "|s|sec|secs|second|seconds|", 1 },
        { "|m|min|mins|minute|minutes|", 60 },
        { "|h|hr|hrs|hour|hours|", 3600 },
        { "|d|day|days|", 86400 },
        { NULL, 0 },
    };

    return parse_scaled(strcmp(text, "0") == 0 ? "0s" : text, suffixes, seconds);
}

enum rate_unit {
    RATE_INVALID,
    RATE_BITS,
    RATE_BYTES,
    RATE_AMBIGUOUS,
};

/* A lone b means bits and a lone B bytes. But who types all in one case may have paid no heed to
 * that, so there the letter must agree with custom, which writes bits as Gbps and bytes as GB/s. */
static enum rate_unit unit_of_rate(const char *prefix, const char *unit)
{
    bool is_customary_bits = strcasecmp(unit, "bps") == 0;

    if (is_among(unit, "|bit|bits|bit/s|bits/s|bit/sec|bits/sec|bitps|"))
        return RATE_BITS;
    if (is_among(unit, "|byte|bytes|byte/s|bytes/s|byte/sec|bytes/sec|"))
        return RATE_BYTES;
    if (is_among(unit, "||/s|/sec|"))
        return RATE_AMBIGUOUS;
    if (!is_among(unit, "|b|bps|b/s|b/sec|"))
        return RATE_INVALID;
    if (*unit == 'B')
        return strcmp(unit, "BPS") == 0 ? RATE_AMBIGUOUS : RATE_BYTES;
    return prefix != unit && islower((unsigned char)*prefix) && !is_customary_bits ? RATE_AMBIGUOUS
                                                                                   : RATE_BITS;
}

/* The number is of that unit a second, with the prefix applied. */
static enum rate_unit read_rate(const char *text, double *number)
{
    static const char prefixes[] = "kmgt";
    const char *start = read_decimal(text, number), *unit = start;

    if (start == NULL)
        return RATE_INVALID;

    const char *prefix = *unit != '\0' ? strchr(prefixes, tolower((unsigned char)*unit)) : NULL;

    if (prefix != NULL) {
        bool binary = tolower((unsigned char)*++unit) == 'i';

        for (const char *step = prefixes; step <= prefix; step++)
            *number *= binary ? KIB : 1000;
        unit += binary;
    }
    return *number < 0x1p60 ? unit_of_rate(start, unit) : RATE_INVALID;
}

bool parse_rate(const char *text, double *bytes_per_second)
{
    double number;
    enum rate_unit unit = read_rate(text, &number);

    if (unit != RATE_BITS && unit != RATE_BYTES)
        return false;
    *bytes_per_second = unit == RATE_BITS ? number / 8 : number;
    return true;
}

bool rate_is_ambiguous(const char *text, char meanings[MEANINGS_TEXT_SIZE])
{
    double number;

    if (read_rate(text, &number) != RATE_AMBIGUOUS)
        return false;

    const char *unit = read_decimal(text, &number);
    int digits = (int)strcspn(text, " \t");
    char prefix[] = "\0\0";

    if (digits > unit - text)
        digits = (int)(unit - text);
    if (*unit != '\0' && strchr("kmgtKMGT", *unit) != NULL) {
        prefix[0] = (char)toupper((unsigned char)*unit);
        prefix[1] = tolower((unsigned char)unit[1]) == 'i' ? 'i' : '\0';
    }
    snprintf(meanings, MEANINGS_TEXT_SIZE, "%.*s%sbit/s (bits) or %.*s%sB/s (bytes)", digits, text,
             prefix, digits, text, prefix);
    return true;
}

void format_bytes(uint64_t bytes, char text[BYTES_TEXT_SIZE])
{
    static const char *const units[] = { "", "KiB", "MiB", "GiB", NULL };
    int unit = 0;

    for (; bytes > 0 && bytes % KIB == 0 && units[unit + 1] != NULL; bytes /= KIB)
        unit++;
    snprintf(text, BYTES_TEXT_SIZE, "%" PRIu64 "%s", bytes, units[unit]);
}

/* Whole numbers, because a decimal point would follow the program's locale. */
static struct rounded round_in_units(double number, double step, const char *const units[])
{
    struct rounded rounded;

    for (; number >= step - 0.5 && units[1] != NULL; units++)
        number /= step;

    uint64_t tenths = number < 100 ? (uint64_t)(10 * number + 0.5) : 10 * (uint64_t)(number + 0.5);

    if (tenths % 10 == 0)
        snprintf(rounded.text, sizeof(rounded.text), "%" PRIu64 " %s", tenths / 10, *units);
    else
        snprintf(rounded.text, sizeof(rounded.text), "%d.%d %s", (int)tenths / 10, (int)tenths % 10,
                 *units);
    return rounded;
}

struct rounded rounded_bytes(uint64_t bytes)
{
    return round_in_units(
        (double)bytes, KIB,
        (const char *const[]){ "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB", NULL });
}

struct rounded rounded_seconds(double seconds)
{
    return round_in_units(seconds * 1e9, 1000,
                          (const char *const[]){ "ns", "us", "ms", "s", NULL });
}

struct rounded rounded_rate(double bytes_per_second)
{
    return round_in_units(
        8 * bytes_per_second, 1000,
        (const char *const[]){ "bit/s", "kbit/s", "Mbit/s", "Gbit/s", "Tbit/s", NULL });
}
