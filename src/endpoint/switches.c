#include "endpoint/switches.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "link/mpi_check.h"
#include "util/compare.h"
#include "util/hostlist.h"
#include "util/log.h"
#include "util/memory.h"

/* Uplinks are seldom thinner than this. */
static const double assumed_share = 0.25;

struct address {
    struct switch_names names;
    int rank, leader;
};

/* Slurm's address is "top.leaf.node", with as many switches as there are levels. Its pattern tells
 * how many, since a node's name may have dots too. */
static void read_slurm(struct switch_names *names)
{
    const char *leaf = getenv("SLURM_TOPOLOGY_ADDR"), *end;
    const char *pattern = getenv("SLURM_TOPOLOGY_ADDR_PATTERN");

    if (leaf == NULL || (end = strchr(leaf, '.')) == NULL)
        return;
    if (pattern != NULL && (pattern = strchr(pattern, '.')) == NULL)
        return;
    while (strchr(end + 1, '.') != NULL &&
           (pattern == NULL || (pattern = strchr(pattern + 1, '.')) != NULL)) {
        leaf = end + 1;
        end = strchr(leaf, '.');
    }
    snprintf(names->leaf, sizeof(names->leaf), "%.*s", (int)(end - leaf), leaf);
}

struct switch_names switches_look_up(const char *option)
{
    struct switch_names names = { 0 };
    char host[MPI_MAX_PROCESSOR_NAME];
    int length;

    CHECK_MPI(MPI_Get_processor_name(host, &length));
    snprintf(names.host, sizeof(names.host), "%.*s", SWITCH_NAME_SIZE - 1, host);
    if (option == NULL) {
        read_slurm(&names);
        return names;
    }

    int set = hostlist_find(option, host);

    if (set != HOSTLIST_NONE)
        snprintf(names.leaf, sizeof(names.leaf), "%d", set);
    else
        names.is_left_out = *option != '\0';
    return names;
}

/* Static routes are laid out for traffic between hosts that are in the order of their names. */
static int by_switch_and_host(const void *first, const void *second)
{
    const struct address *a = first, *b = second;
    int order = strverscmp(a->names.leaf, b->names.leaf);

    order = order != 0 ? order : strverscmp(a->names.host, b->names.host);
    order = order != 0 ? order : COMPARE(a->leader, b->leader);
    return order != 0 ? order : COMPARE(a->rank, b->rank);
}

static bool share_switch(const struct address *a, const struct address *b)
{
    return a->leader == b->leader ||
           (a->names.leaf[0] != '\0' && strcmp(a->names.leaf, b->names.leaf) == 0);
}

static struct fabric *arrange(struct address addresses[], int size)
{
    struct fabric *fabric = allocate(sizeof(*fabric) + (size_t)size * sizeof(struct site));
    int leaf = 0;

    for (int rank = 0; rank < size; rank++) {
        addresses[rank] = addresses[addresses[rank].leader];
        addresses[rank].rank = rank;
    }
    qsort(addresses, (size_t)size, sizeof(*addresses), by_switch_and_host);
    for (int place = 0; place < size; place++) {
        leaf += place > 0 && !share_switch(&addresses[place - 1], &addresses[place]);
        fabric->sites[addresses[place].rank] = (struct site){ leaf, place };
    }
    fabric->uplink_share = assumed_share;
    if (leaf > 0)
        return fabric;
    free(fabric);
    return NULL;
}

struct fabric *switches_survey(MPI_Comm comm, const int hosts[], const struct switch_names *names)
{
    int rank, size;

    CHECK_MPI(MPI_Comm_rank(comm, &rank));
    CHECK_MPI(MPI_Comm_size(comm, &size));

    struct address own = { *names, rank, hosts[rank] };
    int is_known = names->leaf[0] != '\0';

    if (names->is_left_out && rank == own.leader)
        log_warning("RAMIFY_SWITCHES does not name the host %s, which is taken to have a switch to "
                    "itself",
                    names->host);
    CHECK_MPI(MPI_Allreduce(MPI_IN_PLACE, &is_known, 1, MPI_INT, MPI_LOR, comm));
    if (!is_known)
        return NULL;

    struct address *addresses = allocate((size_t)size * sizeof(own));

    CHECK_MPI(MPI_Allgather(&own, sizeof(own), MPI_BYTE, addresses, sizeof(own), MPI_BYTE, comm));

    struct fabric *fabric = arrange(addresses, size);

    free(addresses);
    return fabric;
}
