/* The built-in ways to merge an element. */
#ifndef RAMIFY_EXCHANGE_MERGE_H
#define RAMIFY_EXCHANGE_MERGE_H

#include <ramify/records.h>

struct built_in_merge {
    ramify_unpack function;
    size_t unit; /* an element is a whole number of these bytes */

    /* The function for many elements of this size, without a call for each. */
    void (*merge_all)(void *array, size_t size, const size_t indices[], size_t count,
                      const void *values);
};

/* NULL for a function of the program's, and for ramify_merge_ignore(). */
const struct built_in_merge *merge_find_built_in(ramify_unpack function);

struct merger {
    ramify_unpack function;
    void *argument;
    const struct built_in_merge *built_in; /* may be NULL */
};

#endif
