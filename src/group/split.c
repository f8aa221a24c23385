#include "group/split.h"

#include <stdlib.h>

#include "group/index.h"
#include "util/memory.h"

/* Label each position with the first one in its part, so that sorting puts the parts in order. */
static int *label_parts(const struct topology *topology, enum level level, const int members[],
                        int count)
{
    int *labels = allocate((size_t)count * sizeof(*labels));

    for (int i = 0; i < count; i++)
        labels[i] = topology->parts[members[i]][level];

    struct index_entry *index = index_create(labels, count);

    for (int i = 0, first = 0; i < count; i++) {
        if (index[i].value != index[first].value)
            first = i;
        labels[index[i].position] = index[first].position;
    }
    free(index);
    return labels;
}

struct split split_create(const struct topology *topology, enum level level, const int members[],
                          int count)
{
    int *labels = label_parts(topology, level, members, count);
    struct index_entry *index = index_create(labels, count);
    struct split split = {
        .members = allocate((size_t)count * sizeof(int)),
        .starts = allocate(((size_t)count + 1) * sizeof(int)),
    };

    for (int i = 0; i < count; i++) {
        if (index[i].value == index[i].position)
            split.starts[split.part_count++] = i;
        split.members[i] = members[index[i].position];
    }
    split.starts[split.part_count] = count;
    free(index);
    free(labels);
    return split;
}

void split_destroy(struct split *split)
{
    free(split->members);
    free(split->starts);
}
