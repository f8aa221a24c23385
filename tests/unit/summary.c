/* The job's summary, and the tally that feeds it. */
#include "endpoint/summary.h"

#include <stdlib.h>
#include <string.h>

#include "support/unit.h"
#include "util/monotonic.h"
#include "util/quantity.h"

enum {
    RANKS = 4
};

static const int hosts[RANKS] = { 0, 0, 2, 2 };
static struct rank_report reports[RANKS];

static bool says(const char *words)
{
    char *text = summary_write(reports, hosts, RANKS);
    bool found = strstr(text, words) != NULL;

    free(text);
    return found;
}

/* Rank 1 multicasts 2 MiB to the others, and rank 2 relays to rank 3 and sends it 1 MiB more. */
static int run_a_job(void **state)
{
    (void)state;
    memset(reports, 0, sizeof(reports));
    reports[1] = (struct rank_report){
        .counters = { .sends = 3, .multicasts = 1, .sent_bytes = 4L * MIB },
        .fan_outs[1] = { .multicasts[RAMIFY_TREE_CHAIN] = 1, .logical_bytes = 6L * MIB },
        .all_links = { .logical_bytes = 6L * MIB, .bytes = 4L * MIB },
        .network_links = { .logical_bytes = 4L * MIB, .bytes = 2L * MIB },
        .busiest_link_bytes = 2L * MIB,
    };
    reports[2] = (struct rank_report){
        .counters = { .sends = 1, .sent_bytes = 3L * MIB, .relayed_bytes = 2L * MIB },
        .all_links = { .logical_bytes = MIB, .bytes = 3L * MIB },
        .busiest_link_bytes = 3L * MIB,
        .busiest_peer = 3,
    };
    for (int rank = 0; rank < RANKS; rank++) {
        reports[rank].has_tasks = true;
        reports[rank].times.elapsed = 4L * SECOND;
        reports[rank].classes[LINK_HOST] =
            (struct link_figures){ { 5e9, FIGURE_ASSUMED }, { 2e-6, FIGURE_SET } };
        reports[rank].classes[LINK_NETWORK] =
            (struct link_figures){ { MIB, FIGURE_MEASURED }, { 45e-6, FIGURE_MEASURED } };
    }
    reports[2].times = (struct tally_times){ 4L * SECOND, 4L * SECOND, SECOND };
    reports[3].times = (struct tally_times){ 4L * SECOND, 3L * SECOND, 2L * SECOND };
    reports[0].counters.peak_early_bytes = 100;
    reports[3].counters.peak_early_bytes = 1536;
    return 0;
}

static void a_job_adds_up(void **state)
{
    char *text = summary_write(reports, hosts, RANKS);

    (void)state;
    assert_string_equal(
        text,
        "[ramify summary] 4 ranks on 2 hosts: 4 transfers, 1 multicast\n"
        "[ramify summary] busiest sender: rank 1, 4 MiB (with direct sends: rank 1, 6 MiB), so "
        "trees saved it 33%\n"
        "[ramify summary] busiest host, on the network: rank 0's, 2 MiB (with direct sends: rank "
        "0's, 4 MiB), so trees saved it 50%\n"
        "[ramify summary] sending that takes 2 s (with direct sends: 4 s) of the job's 4 s\n"
        "[ramify summary] receives waited: rank 3, 3 s of 4 s (mean of all ranks: 1.8 s)\n"
        "[ramify summary] with no task to run: 2 s, 50% of its time (mean of all ranks: 750 ms)\n"
        "[ramify summary] links between hosts: 8.4 Mbit/s (measured), latency 45 us (measured)\n"
        "[ramify summary] links within a host: 40 Gbit/s (assumed), latency 2 us (set)\n"
        "[ramify summary]   recipients       flat      chain     binary   binomial  circulant"
        "    delivered\n"
        "[ramify summary]          3-4          0          1          0          0          0"
        "        6 MiB\n"
        "[ramify summary] busiest link: rank 2 to rank 3, within a host, 3 MiB\n"
        "[ramify summary] peak early data: rank 3, 1.5 KiB\n");
    free(text);
    reports[2].busiest_peer = 0;
    assert_true(says("rank 2 to rank 0, between hosts"));
}

/* Origins may be spared much while a relay takes their place as the busiest. */
static void the_gain_is_the_busiest_senders(void **state)
{
    (void)state;
    reports[2].all_links.bytes = 5L * MIB + 700L * KIB;
    assert_true(says("rank 2, 5.7 MiB (with direct sends: rank 1, 6 MiB), so trees saved it 5%"));
    reports[2].all_links.bytes = 9L * MIB;
    assert_true(says("rank 2, 9 MiB (with direct sends: rank 1, 6 MiB), so trees cost it 50%"));
}

static void an_assumed_rate_predicts_no_time(void **state)
{
    (void)state;
    reports[0].classes[LINK_NETWORK].bandwidth.source = FIGURE_ASSUMED;
    assert_false(says("sending that takes"));
}

static void a_silent_job_has_no_figures_to_divide(void **state)
{
    (void)state;
    memset(reports, 0, sizeof(reports));

    char *text = summary_write(reports, hosts, 1);

    assert_string_equal(text, "[ramify summary] 1 rank on 1 host: 0 transfers, 0 multicasts\n"
                              "[ramify summary] peak early data: none\n");
    free(text);
}

static void advice_names_the_ranks(void **state)
{
    (void)state;
    reports[2].hindrances[HINDRANCE_THREAD_LEVEL] = true;
    assert_true(says("for lack of MPI_THREAD_MULTIPLE on rank 2: ask"));
    assert_false(says("RAMIFY_TREE"));
    reports[1].hindrances[HINDRANCE_FLAT_TREE] = reports[3].hindrances[HINDRANCE_FLAT_TREE] = true;
    assert_true(says("RAMIFY_TREE=flat turned trees off on rank 1 and 1 more: unset it"));
}

static void a_lack_of_multicasts_is_blamed_on_the_program_last(void **state)
{
    (void)state;
    reports[1].counters.multicasts = 0;
    assert_true(says("no message had several recipients"));
    reports[1].hindrances[HINDRANCE_NO_GROUPING] = true;
    assert_false(says("no message had several recipients"));
}

static void fan_outs_are_classed_as_the_summary_names_them(void **state)
{
    static const struct {
        uint32_t recipients;
        int index;
    } classes[] = {
        { 2, 0 }, { 3, 1 }, { 4, 1 }, { 5, 2 }, { 8, 2 }, { 9, 3 }, { UINT32_MAX, 31 }
    };

    (void)state;
    for (int i = 0; i < COUNT(classes); i++) {
        struct tally tally = { 0 };
        struct engine_message message = { .length = 3, .recipient_count = classes[i].recipients };
        const struct tally_fan_out *fan_out = &tally.fan_outs[classes[i].index];

        tally_multicast(&tally, &message, RAMIFY_TREE_BINARY);
        assert_int_equal(fan_out->multicasts[RAMIFY_TREE_BINARY], 1);
        assert_int_equal(fan_out->logical_bytes, UINT64_C(3) * classes[i].recipients);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_job_adds_up, run_a_job),
        cmocka_unit_test_setup(the_gain_is_the_busiest_senders, run_a_job),
        cmocka_unit_test_setup(an_assumed_rate_predicts_no_time, run_a_job),
        cmocka_unit_test(a_silent_job_has_no_figures_to_divide),
        cmocka_unit_test_setup(advice_names_the_ranks, run_a_job),
        cmocka_unit_test_setup(a_lack_of_multicasts_is_blamed_on_the_program_last, run_a_job),
        cmocka_unit_test(fan_outs_are_classed_as_the_summary_names_them),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
