#include "endpoint/statistics.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "endpoint/link_log.h"
#include "endpoint/placement.h"
#include "endpoint/summary.h"
#include "link/mpi_check.h"
#include "link/mpi_history.h"
#include "schedule/estimator.h"
#include "util/log.h"
#include "util/memory.h"
#include "util/monotonic.h"

enum {
    /* Counting StarPU's tasks takes locks that its workers need. */
    WORK_SAMPLE_INTERVAL = 200 * MICROSECOND,
    LINE_SIZE = 1024,
};

void statistics_agree(MPI_Comm comm, bool *stats, bool *link_stats)
{
    int wanted[] = { *stats || *link_stats, *link_stats };

    CHECK_MPI(MPI_Allreduce(MPI_IN_PLACE, wanted, 2, MPI_INT, MPI_LOR, comm));
    *stats = wanted[0];
    *link_stats = wanted[1];
}

void statistics_open(struct endpoint *endpoint)
{
    if (endpoint->tally != NULL)
        return;
    endpoint->tally = allocate_zeroed(1, sizeof(struct tally) +
                                             (size_t)endpoint->size * sizeof(struct tally_link));
    endpoint->tally->opened_at = monotonic_nanoseconds();
}

/* What one poll finds is taken to hold until the next. */
void statistics_sample_waits(struct endpoint *endpoint)
{
    struct tally *tally = endpoint->tally;
    const struct engine_program *program = &endpoint->program;
    bool waits = engine_awaits_data(endpoint->engine) ||
                 (endpoint->former != NULL && engine_awaits_data(endpoint->former));

    if (!waits && !tally->was_waiting)
        return;

    int64_t now = monotonic_nanoseconds();

    if (tally->was_waiting)
        tally->times.waited += now - tally->polled_at;
    if (tally->was_waiting && tally->was_idle)
        tally->times.waited_idle += now - tally->polled_at;
    if (waits && now - tally->asked_for_work_at >= WORK_SAMPLE_INTERVAL) {
        tally->was_idle = program->work == NULL || program->work(program->argument) == ENGINE_IDLE;
        tally->asked_for_work_at = now;
    }
    tally->was_waiting = waits;
    tally->polled_at = now;
}

static void print_counters(const struct endpoint *endpoint, const struct rank_report *report)
{
    const struct engine_counters *counters = &endpoint->counters;
    const struct tally_times *times = &report->times;
    uint64_t outside_bytes = counters->sent_bytes - report->all_links.bytes;
    char line[LINE_SIZE];

    snprintf(line, sizeof(line),
             "[ramify] rank=%d trees=%d sends=%" PRIu64 " multicasts=%" PRIu64 " receives=%" PRIu64
             " sent_bytes=%" PRIu64 " relayed_bytes=%" PRIu64 " received_bytes=%" PRIu64
             " peak_early_bytes=%" PRIu64 " declined=%" PRIu64 " adoptions=%" PRIu64
             " direct_bytes=%" PRIu64 " elapsed_us=%" PRId64 " waited_us=%" PRId64
             " waited_idle_us=%" PRId64 " starpu=%d\n",
             endpoint->rank, endpoint->relays, counters->sends, counters->multicasts,
             counters->receives, counters->sent_bytes, counters->relayed_bytes,
             counters->received_bytes, counters->peak_early_bytes, counters->declined,
             counters->adoptions, report->all_links.logical_bytes + outside_bytes,
             times->elapsed / MICROSECOND, times->waited / MICROSECOND,
             times->waited_idle / MICROSECOND, endpoint->serves_starpu);
    log_lines(line);
}

static void print_device(const struct endpoint *endpoint)
{
    const struct device_access *access = &endpoint->access;
    char line[LINE_SIZE];

    snprintf(line, sizeof(line),
             "[ramify device] rank=%d path=%s in_place_bytes=%" PRIu64 " copied_bytes=%" PRIu64
             "\n",
             endpoint->rank, access->path == DEVICE_DIRECT ? "direct" : "host",
             access->device.in_place_bytes, access->device.copied_bytes);
    log_lines(line);
}

static struct link_figure figure_of(double value, double fixed, double assumed)
{
    if (fixed > 0)
        return (struct link_figure){ value, FIGURE_SET };
    return (struct link_figure){ value, value == assumed ? FIGURE_ASSUMED : FIGURE_MEASURED };
}

static void describe_link_classes(const struct endpoint *endpoint, struct rank_report *report)
{
    static const struct link_model unknown;

    for (enum link_class link_class = 0; link_class < LINK_CLASSES; link_class++) {
        const struct estimator *learnt = engine_estimator(endpoint->engine, link_class);
        struct link_model assumed = estimator_start(link_class, unknown, unknown).model;

        report->classes[link_class] = (struct link_figures){
            figure_of(learnt->model.bandwidth, learnt->fixed.bandwidth, assumed.bandwidth),
            figure_of(learnt->model.latency, learnt->fixed.latency, assumed.latency),
        };
    }
}

static void add_link(struct tally_link *sum, const struct tally_link *link)
{
    sum->logical_bytes += link->logical_bytes;
    sum->bytes += link->bytes;
}

static void write_report(const struct endpoint *endpoint, struct rank_report *report)
{
    const struct tally *tally = endpoint->tally;

    report->counters = endpoint->counters;
    report->times = tally->times;
    report->has_tasks = endpoint->serves_starpu;
    report->hindrances[HINDRANCE_THREAD_LEVEL] = mpi_thread_level() != MPI_THREAD_MULTIPLE;
    report->hindrances[HINDRANCE_FLAT_TREE] = endpoint->options.tree == RAMIFY_TREE_FLAT;
    report->hindrances[HINDRANCE_NO_GROUPING] = tally->grouping_was_off;
    memcpy(report->fan_outs, tally->fan_outs, sizeof(report->fan_outs));
    describe_link_classes(endpoint, report);
    for (int peer = 0; peer < endpoint->size; peer++) {
        add_link(&report->all_links, &tally->links[peer]);
        if (endpoint->hosts[peer] != endpoint->hosts[endpoint->rank])
            add_link(&report->network_links, &tally->links[peer]);
        if (tally->links[peer].bytes > report->busiest_link_bytes) {
            report->busiest_link_bytes = tally->links[peer].bytes;
            report->busiest_peer = peer;
        }
    }
}

/* Rank 0's own report is the first of an array for all. */
static void print_summary(const struct endpoint *endpoint, struct rank_report reports[])
{
    bool is_root = endpoint->rank == 0;

    CHECK_MPI(MPI_Gather(is_root ? MPI_IN_PLACE : reports, sizeof(*reports), MPI_BYTE, reports,
                         sizeof(*reports), MPI_BYTE, 0, endpoint->comm));
    if (is_root) {
        char *text = summary_write(reports, endpoint->hosts, endpoint->size);

        log_lines(text);
        free(text);
    }
}

static void print_all(struct endpoint *endpoint)
{
    struct tally *tally = endpoint->tally;
    struct rank_report *reports =
        allocate_zeroed(endpoint->rank == 0 ? (size_t)endpoint->size : 1, sizeof(*reports));

    tally->links[endpoint->rank] = (struct tally_link){ 0 };
    tally->times.elapsed = monotonic_nanoseconds() - tally->opened_at;
    write_report(endpoint, reports);
    print_counters(endpoint, reports);
    if (endpoint->access.path != DEVICE_UNUSED)
        print_device(endpoint);
    if (endpoint->options.link_stats)
        link_log_print(endpoint->comm, tally->links);
    print_summary(endpoint, reports);
    free(reports);

    /* Or what the program prints next on another rank could fall among those lines. */
    CHECK_MPI(MPI_Barrier(endpoint->comm));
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
