#include "util/hostlist.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define SPACES " \t\r\n"

enum {
    MOST_DIGITS = 9
};

static bool ends_name(char letter)
{
    return letter == '\0' || strchr(",;" SPACES, letter) != NULL;
}

/* Reads "N" or "N-M", and returns what follows, or NULL. */
static const char *read_range(const char *text, long *first, long *last, size_t *width)
{
    char *end;

    *width = strspn(text, DIGITS);
    if (*width == 0 || *width > MOST_DIGITS)
        return NULL;
    *first = *last = strtol(text, &end, 10);
    if (*end != '-')
        return end;
    if (!isdigit((unsigned char)end[1]) || strspn(end + 1, DIGITS) > MOST_DIGITS)
        return NULL;
    *last = strtol(end + 1, &end, 10);
    return *first <= *last ? end : NULL;
}

bool hostlist_is_valid(const char *sets)
{
    for (const char *text = sets; *text != '\0'; text++) {
        long first, last;
        size_t width;

        if (*text == ']')
            return false;
        if (*text != '[')
            continue;
        do
            text = read_range(text + 1, &first, &last, &width);
        while (text != NULL && *text == ',');
        if (text == NULL || *text != ']')
            return false;
    }
    return true;
}

/* A range's numbers are padded with zeros to the width of its first. */
static bool has_number(const char *ranges, long number, size_t digits, bool is_padded)
{
    long first, last;
    size_t width;

    while (*ranges != ']' && (ranges = read_range(ranges + 1, &first, &last, &width)) != NULL)
        if (number >= first && number <= last && (is_padded ? digits == width : digits >= width))
            return true;
    return false;
}

/* Where digits follow a bracket, it leaves that many of the host's to them. */
static bool matches(const char *name, const char *host)
{
    while (!ends_name(*name)) {
        if (*name != '[') {
            if (tolower((unsigned char)*name++) != tolower((unsigned char)*host++))
                return false;
            continue;
        }

        const char *rest = strchr(name, ']') + 1;
        size_t digits = strspn(host, DIGITS) - strspn(rest, DIGITS);
        char number[MOST_DIGITS + 1] = "";

        if (digits == 0 || digits > MOST_DIGITS)
            return false;
        memcpy(number, host, digits);
        if (!has_number(name, strtol(number, NULL, 10), digits, *host == '0'))
            return false;
        host += digits;
        name = rest;
    }
    return *host == '\0' || *host == '.';
}

/* Spaces beside a comma do not end a set. */
int hostlist_find(const char *sets, const char *host)
{
    const char *name = sets + strspn(sets, ",;" SPACES);

    for (int set = 0; *name != '\0';) {
        if (matches(name, host))
            return set;
        while (!ends_name(*name))
            name = *name == '[' ? strchr(name, ']') : name + 1;

        size_t gap = strspn(name, ",;" SPACES);

        set += memchr(name, ';', gap) != NULL || memchr(name, ',', gap) == NULL;
        name += gap;
    }
    return HOSTLIST_NONE;
}
