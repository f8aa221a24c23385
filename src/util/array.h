/* Arrays that grow, and their sorting. An empty one may be NULL. */
#ifndef RAMIFY_UTIL_ARRAY_H
#define RAMIFY_UTIL_ARRAY_H

#include <stdlib.h>

#include "util/memory.h"

/* An array doubles whenever its count reaches a power of two, so it needs no capacity. */
static inline void *array_with_room(void *array, size_t count, size_t size)
{
    enum {
        FIRST_CAPACITY = 8
    };

    if (count == 0)
        return reallocate(array, FIRST_CAPACITY, size);
    if (count < FIRST_CAPACITY || (count & (count - 1)) != 0)
        return array;
    return reallocate(array, 2 * count, size);
}

#define APPEND(array, count, item) \
    ((array) = array_with_room(array, count, sizeof(*(array))), (array)[(count)++] = (item))

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define SORT(array, count, compare) \
    ((count) > 1 ? qsort(array, count, sizeof(*(array)), compare) : (void)0)

#endif
