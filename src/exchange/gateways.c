#include "exchange/gateways.h"

#include <stdlib.h>

#include "util/memory.h"

struct gateways gateways_create(int size, const int hosts[])
{
    struct gateways gateways = { .hosts = allocate_zeroed((size_t)size, sizeof(int)),
                                 .members = allocate_zeroed((size_t)size, sizeof(int)),
                                 .starts = allocate_zeroed((size_t)size + 1, sizeof(int)) };
    int *numbers =
        allocate_zeroed((size_t)size, sizeof(int)); /* each plus one, by the given name */

    for (int rank = 0; rank < size; rank++) {
        int *number = &numbers[hosts != NULL ? hosts[rank] : rank];

        if (*number == 0)
            *number = ++gateways.host_count;
        gateways.hosts[rank] = *number - 1;
        gateways.starts[*number - 1]++;
    }
    for (int host = 1; host <= gateways.host_count; host++)
        gateways.starts[host] += gateways.starts[host - 1];
    for (int rank = size - 1; rank >= 0; rank--)
        gateways.members[--gateways.starts[gateways.hosts[rank]]] = rank;
    free(numbers);
    return gateways;
}

void gateways_destroy(struct gateways *gateways)
{
    free(gateways->hosts);
    free(gateways->members);
    free(gateways->starts);
}

int gateway_between(const struct gateways *gateways, int rank, int other)
{
    int host = gateways->hosts[rank], first = gateways->starts[host];
    int distance = gateways->hosts[other] - host;

    if (distance < 0)
        distance += gateways->host_count;
    return gateways->members[first + distance % (gateways->starts[host + 1] - first)];
}
