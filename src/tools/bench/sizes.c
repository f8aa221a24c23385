#include "tools/bench/sizes.h"

#include <stdlib.h>
#include <string.h>

#include "util/quantity.h"

static const char *add_range(char *range, double multiplier, uint64_t increment,
                             struct sizes *sizes)
{
    const char *start = strsep(&range, ":");
    uint64_t size, last;

    if (!parse_bytes(start, &size) || !parse_bytes(range != NULL ? range : start, &last))
        return "it takes sizes and ranges, such as 8,64K or 1KiB:4MiB";
    if (size < 1 || last > MAX_BYTES)
        return "sizes go from 1 to 1GiB";
    if (size > last)
        return "a range ends before it starts";
    while (size <= last) {
        double next = (double)size * multiplier + (double)increment;

        if (sizes->count == MAX_SIZES)
            return "that makes over 4096 sizes";
        sizes->bytes[sizes->count++] = size;
        if (next >= (double)last + 1)
            break;
        size = (uint64_t)next > size ? (uint64_t)next : size + 1;
    }
    return NULL;
}

const char *sizes_expand(const char *list, double multiplier, uint64_t increment,
                         struct sizes *sizes)
{
    char *rest = strdupa(list);
    const char *problem = NULL;

    sizes->count = 0;
    while (problem == NULL && rest != NULL)
        problem = add_range(strsep(&rest, ","), multiplier, increment, sizes);
    return problem;
}
