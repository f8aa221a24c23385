#include "group/index.h"

#include <stdlib.h>

#include "util/compare.h"
#include "util/memory.h"

static int by_value(const void *first, const void *second)
{
    const struct index_entry *a = first, *b = second;

    return COMPARE(a->value, b->value);
}

static int by_value_and_position(const void *first, const void *second)
{
    const struct index_entry *a = first, *b = second;

    return a->value != b->value ? by_value(a, b) : a->position - b->position;
}

struct index_entry *index_create(const int values[], int count)
{
    struct index_entry *index = allocate((size_t)count * sizeof(*index));

    for (int i = 0; i < count; i++)
        index[i] = (struct index_entry){ values[i], i };
    qsort(index, (size_t)count, sizeof(*index), by_value_and_position);
    return index;
}

const struct index_entry *index_find(const struct index_entry index[], int count, int value)
{
    struct index_entry key = { .value = value };

    return bsearch(&key, index, (size_t)count, sizeof(*index), by_value);
}

const struct index_entry *index_find_repeat(const struct index_entry index[], int count)
{
    for (int i = 1; i < count; i++)
        if (index[i].value == index[i - 1].value)
            return &index[i];
    return NULL;
}
