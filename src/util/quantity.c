#include "util/quantity.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum {
    KIB = 1 << 10,
    MIB = 1 << 20,
    GIB = 1 << 30
};

struct suffix {
    const char *name;
    double factor;
};

/* strtod() would follow the program's locale, and accept signs, "nan" and hexadecimal. */
static bool parse_scaled(const char *text, const struct suffix *suffix, double *value)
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
    text += strspn(text, " ");
    while (suffix->name != NULL && strcasecmp(text, suffix->name) != 0)
        suffix++;
    number = number / divisor * suffix->factor;
    if (digits == 0 || suffix->name == NULL || !(number < 0x1p63))
        return false;
    *value = number;
    return true;
}

bool parse_number(const char *text, double *number)
{
    static const struct suffix none[] = { { "", 1 }, { NULL, 0 } };

    return parse_scaled(text, none, number);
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
        { "s", 1 }, { "ms", 1e-3 }, { "us", 1e-6 }, { "µs", 1e-6 }, { NULL, 0 },
    };

    return parse_scaled(strcmp(text, "0") == 0 ? "0s" : text, suffixes, seconds);
}

void format_bytes(uint64_t bytes, char text[BYTES_TEXT_SIZE])
{
    static const char *const units[] = { "", "KiB", "MiB", "GiB", NULL };
    int unit = 0;

    for (; bytes > 0 && bytes % KIB == 0 && units[unit + 1] != NULL; bytes /= KIB)
        unit++;
    snprintf(text, BYTES_TEXT_SIZE, "%" PRIu64 "%s", bytes, units[unit]);
}
