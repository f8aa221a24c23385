/*
 * One payload goes round each group by blocking calls; a star's centre serves each rank in turn.
 * Checking it whole at each hop would be timed too. Instead, its first byte counts the hops, and
 * damage to the rest travels on until the check at the end.
 */
#include <stdlib.h>

#include "tools/bench/job.h"
#include "tools/bench/mode.h"
#include "tools/bench/payload.h"
#include "tools/bench/statistics.h"
#include "util/log.h"
#include "util/memory.h"

enum {
    TAG = 1
};

static int hops_of_lap(const struct trial *trial)
{
    int size = trial->peers.group_size;

    return trial->settings->pattern == PATTERN_RING ? size : 2 * (size - 1);
}

/* The rank that has the payload after so many hops of a lap. */
static int holder(const struct trial *trial, int hops)
{
    const struct peers *peers = &trial->peers;

    if (trial->settings->pattern == PATTERN_RING)
        return peers->group[hops % peers->group_size];
    return peers->group[hops % 2 == 0 ? 0 : hops / 2 + 1];
}

static void run_lap(const struct trial *trial, struct buffer *buffer, unsigned char *counter)
{
    for (int hop = 0; hop < hops_of_lap(trial); hop++) {
        int from = holder(trial, hop), to = holder(trial, hop + 1);

        ++*counter;
        if (job.rank == from) {
            buffer->bytes[0] = *counter;
            trial->layer->send(buffer, to, TAG);
        } else if (job.rank == to) {
            buffer->bytes[0] = (unsigned char)~*counter;
            trial->layer->receive(buffer, from, TAG);
            if (buffer->bytes[0] != *counter)
                log_fatal("corrupted payload: byte 0 of %zu is 0x%02x, not 0x%02x", buffer->size,
                          buffer->bytes[0], *counter);
        }
    }
}

static int usual_laps(size_t size)
{
    return size > 4 << 20 ? 5 : size > 256 << 10 ? 41 : 201;
}

static double run_round(struct trial *trial)
{
    int hops = hops_of_lap(trial), laps = trial_count(trial, usual_laps(trial->size), hops / 2);
    int leader = holder(trial, 0);
    struct buffer *buffer = trial_buffers(trial, 1, trial->size);
    double *seconds = allocate_zeroed((size_t)laps, sizeof(*seconds));
    uint64_t seed = seed_mix(trial->seed, (uint64_t)leader);
    unsigned char first_byte, counter = 0;

    payload_fill(&first_byte, 1, seed);
    if (job.rank == leader)
        payload_fill(buffer->bytes, buffer->size, seed);
    else
        payload_spoil(buffer->bytes, buffer->size, seed);
    job_start_together();
    for (int lap = 0; lap < laps; lap++) {
        double start = job_now();

        run_lap(trial, buffer, &counter);
        seconds[lap] = (job_now() - start) / hops;
    }

    double slowest = job_largest(job.rank == leader ? summarise(seconds, laps).median : 0);

    free(seconds);
    buffer->bytes[0] = first_byte;
    payload_check(buffer->bytes, buffer->size, seed);
    return slowest;
}

const struct mode pingpong_mode = {
    .name = "pingpong",
    .measure = "time for one hop, half of a round trip",
    .variants = (const char *const[]){ "blocking", NULL },
    .flags = SWEEP_FLAGS | FLAG(PATTERN) | FLAG(COUNT),
    .count_help = "laps in a round, of which the median counts",
    .min_ranks = 2,
    .shows_bandwidth = true,
    .sizes = "4:4M",
    .repeat = 5,
    .round = run_round,
};
