#include "util/quantity.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

struct suffix {
    const char *name;
    double factor;
};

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
    *value = number / divisor;
    return digits > 0 ? text + strspn(text, " ") : NULL;
}

/* Fails on a NULL unit, and on a result that 63 bits cannot hold. */
static bool scale(double number, const char *unit, const struct suffix *suffix, double *value)
{
    if (unit == NULL)
        return false;
    while (suffix->name != NULL && strcasecmp(unit, suffix->name) != 0)
        suffix++;
    if (suffix->name == NULL || !(number * suffix->factor < 0x1p63))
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
    static const struct suffix none[] = { { "", 1 }, { NULL, 0 } };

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
        { "", 1 },      { "b", 1 },     { "bytes", 1 }, { "k", KIB },   { "kb", KIB },
        { "kib", KIB }, { "m", MIB },   { "mb", MIB },  { "mib", MIB }, { "g", GIB },
        { "gb", GIB },  { "gib", GIB }, { NULL, 0 },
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
        { "s", 1 }, { "ms", 1e-3 }, { "us", 1e-6 }, { "µs", 1e-6 }, { "ns", 1e-9 }, { NULL, 0 },
    };

    return parse_scaled(strcmp(text, "0") == 0 ? "0s" : text, suffixes, seconds);
}

/* Only in "b/s" and "B/s" does case matter. */
bool parse_rate(const char *text, double *bytes_per_second)
{
    static const char prefixes[] = "kmgt";
    static const struct suffix bits[] = { { "bit", 0.125 }, { "bit/s", 0.125 }, { "bits/s", 0.125 },
                                          { "bps", 0.125 }, { "b/s", 0.125 },   { NULL, 0 } };
    double number;
    const char *unit = read_decimal(text, &number);

    if (unit == NULL || *unit == '\0')
        return false;

    const char *prefix = strchr(prefixes, tolower((unsigned char)*unit));

    if (prefix != NULL) {
        bool binary = tolower((unsigned char)*++unit) == 'i';

        for (const char *step = prefixes; step <= prefix; step++)
            number *= binary ? KIB : 1000;
        unit += binary;
    }
    return scale(strcmp(unit, "B/s") == 0 ? 8 * number : number, unit, bits, bytes_per_second);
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
