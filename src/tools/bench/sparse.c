#include "tools/bench/sparse.h"

#include <limits.h>
#include <malloc.h>
#include <stdlib.h>

#include "tools/bench/job.h"
#include "tools/bench/payload.h"
#include "util/compare.h"
#include "util/log.h"
#include "util/memory.h"

enum {
    USUAL_EXCHANGES = 20,
    USUAL_VOLUME = 4 << 20, /* that a rank sends in a round */
    LARGEST_HEAP_BLOCK = 32 << 20
};

void sparse_note_arrival(struct sparse *sparse, int source, void *bytes, size_t length)
{
    if (sparse->arrival_count == sparse->neighbours)
        log_fatal("an exchange delivered more than its %d messages", sparse->neighbours);
    sparse->arrivals[sparse->arrival_count++] = (struct sparse_arrival){ source, length, bytes };
}

void *sparse_allocate_arrival(struct sparse *sparse, int source, size_t length)
{
    void *bytes = allocate(length);

    sparse_note_arrival(sparse, source, bytes, length);
    return bytes;
}

void sparse_free_arrivals(struct sparse *sparse)
{
    for (int i = 0; i < sparse->arrival_count; i++)
        free(sparse->arrivals[i].bytes);
}

static double time_since(double start)
{
    return job_largest(job_now()) - start;
}

const struct sparse_meter sparse_stopwatch = { job_start_together, time_since };

void sparse_start(const struct sparse_method *method)
{
    /* A round holds all its arrivals until they are checked. If the kernel took that memory back
     * each time, page faults would count for as much as the transfers. */
    mallopt(M_MMAP_THRESHOLD, LARGEST_HEAP_BLOCK);
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    mallopt(M_ARENA_MAX, 1);
    if (method->start != NULL)
        method->start();
}

void sparse_stop(const struct sparse_method *method)
{
    if (method->stop != NULL)
        method->stop();
}

static uint64_t seed_between(uint64_t seed, int source, int target)
{
    return seed_mix(seed_mix(seed, (uint64_t)source), (uint64_t)target);
}

static void fill(const struct sparse *sparse, unsigned char *bytes, uint64_t seed)
{
    for (int i = 0; i < sparse->neighbours; i++, bytes += sparse->size)
        payload_fill(bytes, sparse->size, seed_between(seed, job.rank, sparse->targets[i]));
}

static int by_source(const void *first, const void *second)
{
    const struct sparse_arrival *a = first, *b = second;

    return COMPARE(a->source, b->source);
}

static void check(struct sparse *sparse, uint64_t seed)
{
    qsort(sparse->arrivals, (size_t)sparse->arrival_count, sizeof(*sparse->arrivals), by_source);
    for (int i = 0; i < sparse->neighbours; i++) {
        const struct sparse_arrival *arrival = &sparse->arrivals[i];

        if (i >= sparse->arrival_count || arrival->source != sparse->sources[i] ||
            arrival->length != sparse->size)
            log_fatal("an exchange did not deliver the %zu bytes from rank %d", sparse->size,
                      sparse->sources[i]);
        payload_check(arrival->bytes, arrival->length,
                      seed_between(seed, arrival->source, job.rank));
    }
}

static int exchange_count(const struct trial *trial, size_t volume)
{
    size_t fitting = volume > 0 ? USUAL_VOLUME / volume : USUAL_EXCHANGES;

    return trial_count(trial, fitting < USUAL_EXCHANGES ? (int)fitting : USUAL_EXCHANGES, 1);
}

double sparse_round(struct trial *trial, const struct sparse_method *method,
                    const struct sparse_meter *meter)
{
    int neighbours = trial->settings->neighbours;
    struct neighbourhood around = neighbourhood_of(job.rank, trial->line, job.ranks, neighbours,
                                                   (uint64_t)trial->settings->seed);
    size_t volume = (size_t)neighbours * trial->size;
    int count = exchange_count(trial, volume);
    struct buffer *buffers = trial_buffers(trial, (size_t)count, volume);
    struct sparse *all = allocate_zeroed((size_t)count, sizeof(*all));

    for (int i = 0; i < count; i++) {
        all[i] = (struct sparse){
            .neighbours = neighbours,
            .targets = around.targets,
            .sources = around.sources,
            .size = trial->size,
            .outgoing = buffers[i].bytes,
            .arrivals = allocate_zeroed((size_t)neighbours, sizeof(struct sparse_arrival)),
        };
        fill(&all[i], buffers[i].bytes, seed_mix(trial->seed, (uint64_t)i));
    }

    double start = meter->start();

    for (int i = 0; i < count; i++)
        method->run(&all[i]);

    double figure = meter->stop(start);

    for (int i = 0; i < count; i++) {
        check(&all[i], seed_mix(trial->seed, (uint64_t)i));
        method->release(&all[i]);
        free(all[i].arrivals);
    }
    free(all);
    neighbourhood_free(&around);
    return figure / count;
}
