#include "tools/bench/trial.h"

#include <stdlib.h>

#include <utlist.h>

#include "tools/bench/payload.h"
#include "util/memory.h"

struct batch {
    struct buffer *buffers;
    unsigned char *bytes;
    size_t count;
    struct batch *next;
};

struct buffer *trial_buffers(struct trial *trial, size_t count, size_t size)
{
    struct batch *batch = trial->next_batch;

    if (batch != NULL) {
        trial->next_batch = batch->next;
        return batch->buffers;
    }
    batch = allocate(sizeof(*batch));
    *batch = (struct batch){
        .buffers = allocate_zeroed(count, sizeof(struct buffer)),
        .bytes = allocate_zeroed(count, size),
        .count = count,
    };
    for (size_t i = 0; i < count; i++) {
        batch->buffers[i] = (struct buffer){ .bytes = batch->bytes + i * size, .size = size };
        if (trial->layer != NULL)
            trial->layer->attach(&batch->buffers[i]);
    }
    LL_APPEND(trial->batches, batch);
    return batch->buffers;
}

int trial_count(const struct trial *trial, int total, int shares)
{
    if (trial->settings->given & FLAG(COUNT))
        return trial->settings->count;
    return total > shares ? total / shares : 1;
}

void trial_begin_round(struct trial *trial)
{
    trial->seed = seed_mix(trial->seed, 0);
    trial->next_batch = trial->batches;
    trial->rounds++;
}

void trial_release_buffers(struct trial *trial)
{
    struct batch *batch, *next;

    LL_FOREACH_SAFE (trial->batches, batch, next) {
        for (size_t i = 0; trial->layer != NULL && i < batch->count; i++)
            trial->layer->detach(&batch->buffers[i]);
        free(batch->bytes);
        free(batch->buffers);
        free(batch);
    }
    trial->batches = NULL;
    trial->rounds = 0;
}
