#include "group/split.h"

#include <stdlib.h>

#include "group/index.h"
#include "util/memory.h"

/* Label each position with the first one on its host, so that sorting puts the hosts in order. */
static int *label_hosts(const struct topology *topology, const int members[], int count)
{
    int *labels = allocate((size_t)count * sizeof(*labels));

    for (int i = 0; i < count; i++)
        labels[i] = topology->hosts[members[i]];

    struct index_entry *index = index_create(labels, count);

    for (int i = 0, first = 0; i < count; i++) {
        if (index[i].value != index[first].value)
            first = i;
        labels[index[i].position] = index[first].position;
    }
    free(index);
    return labels;
}

struct split split_create(const struct topology *topology, const int members[], int count)
{
    int *labels = label_hosts(topology, members, count);
    struct index_entry *index = index_create(labels, count);
    struct split split = {
        .members = allocate((size_t)count * sizeof(int)),
        .starts = allocate(((size_t)count + 1) * sizeof(int)),
    };

    for (int i = 0; i < count; i++) {
        if (index[i].value == index[i].position)
            split.starts[split.host_count++] = i;
        split.members[i] = members[index[i].position];
    }
    split.starts[split.host_count] = count;
    free(index);
    free(labels);
    return split;
}

void split_destroy(struct split *split)
{
    free(split->members);
    free(split->starts);
}
