#include "endpoint/summary.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "util/log.h"
#include "util/memory.h"
#include "util/monotonic.h"
#include "util/option_types.h"
#include "util/quantity.h"

#define LINE "[ramify summary] "

struct job_report {
    FILE *text;
    const struct rank_report *reports;
    const int *hosts;
    int ranks, host_count;
    struct rank_report sum; /* of the counts that add up */
};

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static void add_report(struct rank_report *sum, const struct rank_report *report)
{
    sum->counters.sends += report->counters.sends;
    sum->counters.multicasts += report->counters.multicasts;
    sum->counters.sent_bytes += report->counters.sent_bytes;
    sum->all_links.bytes += report->all_links.bytes;
    sum->times.waited += report->times.waited;
    sum->times.waited_idle += report->times.waited_idle;
    for (int i = 0; i < TALLY_FAN_OUTS; i++) {
        sum->fan_outs[i].logical_bytes += report->fan_outs[i].logical_bytes;
        for (int tree = 0; tree < TALLY_TREES; tree++)
            sum->fan_outs[i].multicasts[tree] += report->fan_outs[i].multicasts[tree];
    }
}

static void write_heading(const struct job_report *job)
{
    const struct engine_counters *sum = &job->sum.counters;
    int hosts = job->host_count;

    fprintf(job->text,
            LINE "%d rank%s on %d host%s: %" PRIu64 " transfer%s, %" PRIu64 " multicast%s\n",
            job->ranks, plural((uint64_t)job->ranks), hosts, plural((uint64_t)hosts), sum->sends,
            plural(sum->sends), sum->multicasts, plural(sum->multicasts));
}

static void write_column_names(FILE *text)
{
    char name[OPTION_TEXT_SIZE];

    fprintf(text, LINE "%12s", "recipients");
    for (ramify_tree tree = RAMIFY_TREE_FLAT; tree <= RAMIFY_TREE_CIRCULANT; tree++) {
        tree_type.format(&tree, name);
        fprintf(text, " %10s", name);
    }
    fprintf(text, " %12s\n", "delivered");
}

static void write_fan_out(FILE *text, int index, const struct tally_fan_out *fan_out)
{
    uint64_t below = UINT64_C(1) << index;
    char range[2 * OPTION_TEXT_SIZE] = "2";

    if (index > 0)
        snprintf(range, sizeof(range), "%" PRIu64 "-%" PRIu64, below + 1, 2 * below);
    fprintf(text, LINE "%12s", range);
    for (int tree = RAMIFY_TREE_FLAT; tree < TALLY_TREES; tree++)
        fprintf(text, " %10" PRIu64, fan_out->multicasts[tree]);
    fprintf(text, " %12s\n", rounded_bytes(fan_out->logical_bytes).text);
}

static void write_multicasts(const struct job_report *job)
{
    int rows = 0;

    for (int i = 0; i < TALLY_FAN_OUTS; i++) {
        uint64_t count = 0;

        for (int tree = 0; tree < TALLY_TREES; tree++)
            count += job->sum.fan_outs[i].multicasts[tree];
        if (count > 0 && rows++ == 0)
            write_column_names(job->text);
        if (count > 0)
            write_fan_out(job->text, i, &job->sum.fan_outs[i]);
    }
}

/* The lowest rank in whose report the count at this offset is greatest, and that count. */
static int leader(const struct job_report *job, size_t offset, uint64_t *most)
{
    int first = 0;

    *most = 0;
    for (int rank = 0; rank < job->ranks; rank++) {
        uint64_t count = *(const uint64_t *)((const char *)&job->reports[rank] + offset);

        if (count > *most) {
            *most = count;
            first = rank;
        }
    }
    return first;
}

/* The most bytes that any one sender sent, and the most that any would have sent directly. */
struct busiest {
    int sender, direct_sender;
    struct tally_link most;
};

static void consider(struct busiest *busiest, int sender, struct tally_link sent)
{
    if (sent.bytes > busiest->most.bytes) {
        busiest->most.bytes = sent.bytes;
        busiest->sender = sender;
    }
    if (sent.logical_bytes > busiest->most.logical_bytes) {
        busiest->most.logical_bytes = sent.logical_bytes;
        busiest->direct_sender = sender;
    }
}

static struct busiest busiest_rank(const struct job_report *job)
{
    struct busiest busiest = { 0 };

    for (int rank = 0; rank < job->ranks; rank++)
        consider(&busiest, rank, job->reports[rank].all_links);
    return busiest;
}

/* By what left each host, whose ranks share its link. */
static struct busiest busiest_host(const struct job_report *job)
{
    struct tally_link *sent = allocate_zeroed((size_t)job->ranks, sizeof(*sent));
    struct busiest busiest = { 0 };

    for (int rank = 0; rank < job->ranks; rank++) {
        sent[job->hosts[rank]].bytes += job->reports[rank].network_links.bytes;
        sent[job->hosts[rank]].logical_bytes += job->reports[rank].network_links.logical_bytes;
    }
    for (int host = 0; host < job->ranks; host++)
        consider(&busiest, host, sent[host]);
    free(sent);
    return busiest;
}

static int percent(double part, double whole)
{
    return whole > 0 ? (int)(100 * part / whole + 0.5) : 0;
}

static struct rounded rounded_nanoseconds(int64_t nanoseconds)
{
    return rounded_seconds((double)nanoseconds / SECOND);
}

static void write_busiest(FILE *text, const char *what, const char *whose, struct busiest busiest)
{
    uint64_t bytes = busiest.most.bytes, direct = busiest.most.logical_bytes;
    int change =
        percent((double)(bytes < direct ? direct - bytes : bytes - direct), (double)direct);

    fprintf(text, LINE "busiest %s: rank %d%s, %s (with direct sends: rank %d%s, %s), ", what,
            busiest.sender, whose, rounded_bytes(bytes).text, busiest.direct_sender, whose,
            rounded_bytes(direct).text);
    if (change == 0)
        fputs("so trees saved it nothing\n", text);
    else
        fprintf(text, "so trees %s it %d%%\n", bytes < direct ? "saved" : "cost", change);
}

/* How much of the job's time the busiest link to the network accounts for. */
static void write_network_time(const struct job_report *job, struct busiest host)
{
    const struct rank_report *report = &job->reports[host.sender];
    struct link_figure rate = report->classes[LINK_NETWORK].bandwidth;

    if (rate.source != FIGURE_ASSUMED)
        fprintf(job->text, LINE "sending that takes %s (with direct sends: %s) of the job's %s\n",
                rounded_seconds((double)host.most.bytes / rate.value).text,
                rounded_seconds((double)host.most.logical_bytes / rate.value).text,
                rounded_nanoseconds(report->times.elapsed).text);
}

static void write_senders(const struct job_report *job)
{
    struct busiest rank = busiest_rank(job), host = busiest_host(job);

    if (rank.most.bytes > 0)
        write_busiest(job->text, "sender", "", rank);
    if (host.most.bytes == 0)
        return;
    if (job->host_count < job->ranks)
        write_busiest(job->text, "host, on the network", "'s", host);
    write_network_time(job, host);
}

/* StarPU posts receives long before it needs them, so the time without a task says more. */
static void write_waits(const struct job_report *job)
{
    const struct rank_report *longest = job->reports;

    if (job->sum.times.waited == 0)
        return;
    for (int rank = 0; rank < job->ranks; rank++) {
        const struct tally_times *times = &job->reports[rank].times;

        if (times->waited_idle > longest->times.waited_idle ||
            (times->waited_idle == longest->times.waited_idle &&
             times->waited > longest->times.waited))
            longest = &job->reports[rank];
    }
    fprintf(job->text, LINE "receives waited: rank %d, %s of %s (mean of all ranks: %s)\n",
            (int)(longest - job->reports), rounded_nanoseconds(longest->times.waited).text,
            rounded_nanoseconds(longest->times.elapsed).text,
            rounded_nanoseconds(job->sum.times.waited / job->ranks).text);
    if (longest->has_tasks)
        fprintf(job->text,
                LINE "with no task to run: %s, %d%% of its time (mean of all ranks: %s)\n",
                rounded_nanoseconds(longest->times.waited_idle).text,
                percent((double)longest->times.waited_idle, (double)longest->times.elapsed),
                rounded_nanoseconds(job->sum.times.waited_idle / job->ranks).text);
}

static void write_link_class(FILE *text, const char *where, struct link_figures figures)
{
    static const char *const sources[] = {
        [FIGURE_ASSUMED] = "assumed", [FIGURE_MEASURED] = "measured", [FIGURE_SET] = "set"
    };

    fprintf(text, LINE "links %s: %s (%s), latency %s (%s)\n", where,
            rounded_rate(figures.bandwidth.value).text, sources[figures.bandwidth.source],
            rounded_seconds(figures.latency.value).text, sources[figures.latency.source]);
}

/* Each rank learns by itself. These are the figures by which the busiest one planned. */
static void write_link_classes(const struct job_report *job)
{
    if (job->host_count > 1)
        write_link_class(job->text, "between hosts",
                         job->reports[busiest_host(job).sender].classes[LINK_NETWORK]);
    if (job->host_count < job->ranks)
        write_link_class(job->text, "within a host",
                         job->reports[busiest_rank(job).sender].classes[LINK_HOST]);
}

static void write_busiest_link(const struct job_report *job)
{
    uint64_t bytes;
    int rank = leader(job, offsetof(struct rank_report, busiest_link_bytes), &bytes);
    int peer = job->reports[rank].busiest_peer;

    if (bytes > 0)
        fprintf(job->text, LINE "busiest link: rank %d to rank %d, %s, %s\n", rank, peer,
                job->hosts[rank] == job->hosts[peer] ? "within a host" : "between hosts",
                rounded_bytes(bytes).text);
}

static void write_early_data(const struct job_report *job)
{
    uint64_t bytes;
    int rank = leader(job, offsetof(struct rank_report, counters.peak_early_bytes), &bytes);

    if (bytes == 0)
        fputs(LINE "peak early data: none\n", job->text);
    else
        fprintf(job->text, LINE "peak early data: rank %d, %s\n", rank, rounded_bytes(bytes).text);
}

static bool advise_on(const struct job_report *job, enum hindrance hindrance)
{
    static const struct {
        const char *cause, *remedy;
    } advice[HINDRANCES] = {
        [HINDRANCE_THREAD_LEVEL] = { "all trees were off, for lack of MPI_THREAD_MULTIPLE",
                                     "ask MPI for it, or use 'ramify run' with "
                                     "RAMIFY_RAISE_THREAD_LEVEL=1" },
        [HINDRANCE_FLAT_TREE] = { "RAMIFY_TREE=flat turned trees off", "unset it" },
        [HINDRANCE_NO_GROUPING] = { "StarPU's cooperative sends, and so trees, were off",
                                    "unset STARPU_MPI_COOP_SENDS" },
    };
    int first = 0, count = 0;

    for (int rank = 0; rank < job->ranks; rank++)
        if (job->reports[rank].hindrances[hindrance] && count++ == 0)
            first = rank;
    if (count == 0)
        return false;
    fprintf(job->text, LINE "advice: %s on rank %d", advice[hindrance].cause, first);
    if (count > 1)
        fprintf(job->text, " and %d more", count - 1);
    fprintf(job->text, ": %s\n", advice[hindrance].remedy);
    return true;
}

static void write_advice(const struct job_report *job)
{
    uint64_t outside = job->sum.counters.sent_bytes - job->sum.all_links.bytes;
    bool hindered = false;

    for (enum hindrance hindrance = 0; hindrance < HINDRANCES; hindrance++)
        hindered |= advise_on(job, hindrance);
    if (outside > 0)
        fprintf(job->text,
                LINE "advice: %s more went without trees, on communicators with outside ranks: "
                     "start on a communicator that holds them all\n",
                rounded_bytes(outside).text);
    if (!hindered && job->ranks > 2 && job->sum.all_links.bytes > 0 &&
        job->sum.counters.multicasts == 0)
        fputs(LINE "advice: no message had several recipients: if a value has, post its sends "
                   "together, before it is ready\n",
              job->text);
}

char *summary_write(const struct rank_report reports[], const int hosts[], int ranks)
{
    char *text;
    size_t length;
    struct job_report job = {
        .text = open_memstream(&text, &length), .reports = reports, .hosts = hosts, .ranks = ranks
    };

    if (job.text == NULL)
        log_fatal("out of memory: cannot write the summary");
    for (int rank = 0; rank < ranks; rank++) {
        add_report(&job.sum, &reports[rank]);
        job.host_count += hosts[rank] == rank;
    }
    write_heading(&job);
    write_senders(&job);
    write_waits(&job);
    write_link_classes(&job);
    write_multicasts(&job);
    write_busiest_link(&job);
    write_early_data(&job);
    write_advice(&job);
    if (fclose(job.text) != 0)
        log_fatal("out of memory: cannot write the summary");
    return text;
}
