#include "endpoint/summary.h"

#include <inttypes.h>
#include <stdio.h>

#include "util/log.h"
#include "util/option_types.h"
#include "util/quantity.h"

#define LINE "[ramify summary] "

struct job_report {
    FILE *text;
    const struct rank_report *reports;
    const int *hosts;
    int ranks;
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
    sum->counters.relayed_bytes += report->counters.relayed_bytes;
    sum->all_links.logical_bytes += report->all_links.logical_bytes;
    sum->all_links.bytes += report->all_links.bytes;
    for (int i = 0; i < TALLY_FAN_OUTS; i++) {
        sum->fan_outs[i].logical_bytes += report->fan_outs[i].logical_bytes;
        for (int tree = 0; tree < TALLY_TREES; tree++)
            sum->fan_outs[i].multicasts[tree] += report->fan_outs[i].multicasts[tree];
    }
}

static void write_heading(const struct job_report *job)
{
    const struct engine_counters *sum = &job->sum.counters;
    int hosts = 0;

    for (int rank = 0; rank < job->ranks; rank++)
        hosts += job->hosts[rank] == rank;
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

static void write_spared(const struct job_report *job)
{
    uint64_t logical = job->sum.all_links.logical_bytes;
    uint64_t spared = logical - (job->sum.all_links.bytes - job->sum.counters.relayed_bytes);

    if (logical > 0)
        fprintf(job->text, LINE "origins were spared %s of %s (%.0f%%)\n",
                rounded_bytes(spared).text, rounded_bytes(logical).text,
                100 * (double)spared / (double)logical);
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

static void write_busiest(const struct job_report *job)
{
    uint64_t bytes, direct;
    int rank = leader(job, offsetof(struct rank_report, busiest_link_bytes), &bytes);
    int peer = job->reports[rank].busiest_peer;

    if (bytes == 0)
        return;
    fprintf(job->text, LINE "busiest link: rank %d to rank %d, %s, %s\n", rank, peer,
            job->hosts[rank] == job->hosts[peer] ? "within a host" : "between hosts",
            rounded_bytes(bytes).text);
    rank = leader(job, offsetof(struct rank_report, all_links.bytes), &bytes);
    peer = leader(job, offsetof(struct rank_report, all_links.logical_bytes), &direct);
    fprintf(job->text, LINE "busiest sender: rank %d, %s (with direct sends: rank %d, %s)\n", rank,
            rounded_bytes(bytes).text, peer, rounded_bytes(direct).text);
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
    for (int rank = 0; rank < ranks; rank++)
        add_report(&job.sum, &reports[rank]);
    write_heading(&job);
    write_multicasts(&job);
    write_spared(&job);
    write_busiest(&job);
    write_early_data(&job);
    write_advice(&job);
    if (fclose(job.text) != 0)
        log_fatal("out of memory: cannot write the summary");
    return text;
}
