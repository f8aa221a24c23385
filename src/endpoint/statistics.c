#include "endpoint/statistics.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "endpoint/placement.h"
#include "endpoint/summary.h"
#include "link/mpi_check.h"
#include "link/mpi_history.h"
#include "util/memory.h"

void statistics_agree(MPI_Comm comm, bool *stats, bool *link_stats)
{
    int wanted[] = { *stats || *link_stats, *link_stats };

    CHECK_MPI(MPI_Allreduce(MPI_IN_PLACE, wanted, 2, MPI_INT, MPI_LOR, comm));
    *stats = wanted[0];
    *link_stats = wanted[1];
}

void statistics_open(struct endpoint *endpoint)
{
    if (endpoint->tally == NULL)
        endpoint->tally = allocate_zeroed(1, sizeof(struct tally) + (size_t)endpoint->size *
                                                                        sizeof(struct tally_link));
}

static void print_counters(const struct endpoint *endpoint)
{
    const struct engine_counters *counters = &endpoint->counters;

    fprintf(stderr,
            "[ramify] rank=%d trees=%d sends=%" PRIu64 " multicasts=%" PRIu64 " receives=%" PRIu64
            " sent_bytes=%" PRIu64 " relayed_bytes=%" PRIu64 " received_bytes=%" PRIu64
            " peak_early_bytes=%" PRIu64 " declined=%" PRIu64 " adoptions=%" PRIu64 "\n",
            endpoint->rank, endpoint->relays, counters->sends, counters->multicasts,
            counters->receives, counters->sent_bytes, counters->relayed_bytes,
            counters->received_bytes, counters->peak_early_bytes, counters->declined,
            counters->adoptions);
}

static void print_device(const struct endpoint *endpoint)
{
    const struct device_access *access = &endpoint->access;

    fprintf(stderr,
            "[ramify device] rank=%d path=%s in_place_bytes=%" PRIu64 " copied_bytes=%" PRIu64 "\n",
            endpoint->rank, access->path == DEVICE_DIRECT ? "direct" : "host",
            access->device.in_place_bytes, access->device.copied_bytes);
}

static bool is_used(const struct tally_link *link)
{
    return link->bytes > 0 || link->logical_bytes > 0;
}

/* The first line lets `ramify heatmap` know that it has all the others. */
static void print_links(const struct endpoint *endpoint)
{
    const struct tally_link *links = endpoint->tally->links;
    int used = 0;

    for (int peer = 0; peer < endpoint->size; peer++)
        used += is_used(&links[peer]);
    fprintf(stderr, "[ramify links] rank=%d ranks=%d links=%d\n", endpoint->rank, endpoint->size,
            used);
    for (int peer = 0; peer < endpoint->size; peer++)
        if (is_used(&links[peer]))
            fprintf(stderr,
                    "[ramify link] from=%d to=%d logical_bytes=%" PRIu64 " bytes=%" PRIu64 "\n",
                    endpoint->rank, peer, links[peer].logical_bytes, links[peer].bytes);
}

static void write_report(const struct endpoint *endpoint, struct rank_report *report)
{
    const struct tally *tally = endpoint->tally;
    int level;

    level = mpi_thread_level();
    report->counters = endpoint->counters;
    report->hindrances[HINDRANCE_THREAD_LEVEL] = level != MPI_THREAD_MULTIPLE;
    report->hindrances[HINDRANCE_FLAT_TREE] = endpoint->options.tree == RAMIFY_TREE_FLAT;
    report->hindrances[HINDRANCE_NO_GROUPING] = tally->grouping_was_off;
    memcpy(report->fan_outs, tally->fan_outs, sizeof(report->fan_outs));
    for (int peer = 0; peer < endpoint->size; peer++) {
        report->all_links.logical_bytes += tally->links[peer].logical_bytes;
        report->all_links.bytes += tally->links[peer].bytes;
        if (tally->links[peer].bytes > report->busiest_link_bytes) {
            report->busiest_link_bytes = tally->links[peer].bytes;
            report->busiest_peer = peer;
        }
    }
}

static void print_summary(const struct endpoint *endpoint)
{
    bool is_root = endpoint->rank == 0;
    struct rank_report *reports =
        allocate_zeroed(is_root ? (size_t)endpoint->size : 1, sizeof(*reports));

    write_report(endpoint, reports);
    CHECK_MPI(MPI_Gather(is_root ? MPI_IN_PLACE : reports, sizeof(*reports), MPI_BYTE, reports,
                         sizeof(*reports), MPI_BYTE, 0, endpoint->comm));
    if (is_root) {
        char *text = summary_write(reports, endpoint->hosts, endpoint->size);

        fputs(text, stderr);
        free(text);
    }
    free(reports);
}

static void print_all(struct endpoint *endpoint)
{
    endpoint->tally->links[endpoint->rank] = (struct tally_link){ 0 };
    print_counters(endpoint);
    if (endpoint->access.path != DEVICE_UNUSED)
        print_device(endpoint);
    if (endpoint->options.link_stats)
        print_links(endpoint);
    print_summary(endpoint);
}

/* Without a private communicator, the ranks have had no earlier chance to agree. */
void statistics_close(struct endpoint *endpoint)
{
    struct options *options = &endpoint->options;

    if (!endpoint->owns_comm)
        statistics_agree(endpoint->comm, &options->stats, &options->link_stats);
    if (options->stats && endpoint->hosts == NULL)
        endpoint->hosts = placement_hosts(endpoint->comm);
    if (options->stats)
        print_all(endpoint);
    free(endpoint->tally);
    endpoint->tally = NULL;
}
