/* Transfers through ramify.h. */
#include <stdlib.h>

#include "tools/bench/job.h"
#include "tools/bench/layer.h"
#include "tools/bench/ramify_check.h"
#include "util/memory.h"

struct pending {
    ramify_request **requests;
    size_t count, capacity;
};

static ramify_context *context;
static ramify_recipient *recipients;

static void start(void)
{
    CHECK_RAMIFY(ramify_init(MPI_COMM_WORLD, &context));
    recipients = allocate_zeroed((size_t)job.ranks, sizeof(*recipients));
}

static void stop(void)
{
    CHECK_RAMIFY(ramify_finalize(context));
    free(recipients);
}

static void make_room(struct pending *pending)
{
    pending->capacity = 2 * pending->capacity + 1;
    pending->requests = reallocate(pending->requests, pending->capacity, sizeof(ramify_request *));
}

static void attach(struct buffer *buffer)
{
    buffer->state = allocate_zeroed(1, sizeof(struct pending));
    make_room(buffer->state);
}

static void detach(struct buffer *buffer)
{
    struct pending *pending = buffer->state;

    free(pending->requests);
    free(pending);
}

static ramify_request **next_request(struct buffer *buffer)
{
    struct pending *pending = buffer->state;

    if (pending->count == pending->capacity)
        make_room(pending);
    return &pending->requests[pending->count++];
}

static void post_send(struct buffer *buffer, int rank, int tag, int priority)
{
    CHECK_RAMIFY(ramify_send(context, buffer->bytes, buffer->size, rank, (uint64_t)tag, priority,
                             NULL, NULL, next_request(buffer)));
}

static void note_arrival(ramify_status status, size_t length, void *buffer)
{
    (void)status;
    (void)length;
    ((struct buffer *)buffer)->arrived = job_now();
}

static void post_receive(struct buffer *buffer, int rank, int tag)
{
    CHECK_RAMIFY(ramify_receive(context, buffer->bytes, buffer->size, rank, (uint64_t)tag,
                                buffer->timed ? note_arrival : NULL, buffer, next_request(buffer)));
}

static void post_multicast(struct buffer *buffer, const int *ranks, int count, int tag, bool ready)
{
    (void)ready;
    for (int i = 0; i < count; i++)
        recipients[i] = (ramify_recipient){ .rank = ranks[i], .tag = (uint64_t)tag };
    CHECK_RAMIFY(ramify_multicast(context, buffer->bytes, buffer->size, recipients, (size_t)count,
                                  NULL, NULL, next_request(buffer)));
}

static void wait_for(struct buffer *buffer)
{
    struct pending *pending = buffer->state;

    for (size_t i = 0; i < pending->count; i++) {
        CHECK_RAMIFY(ramify_wait(pending->requests[i], NULL));
        ramify_request_free(pending->requests[i]);
    }
    pending->count = 0;
}

static void send_now(struct buffer *buffer, int rank, int tag)
{
    post_send(buffer, rank, tag, 0);
    wait_for(buffer);
}

static void receive_now(struct buffer *buffer, int rank, int tag)
{
    post_receive(buffer, rank, tag);
    wait_for(buffer);
}

/* Callbacks have run before a wait returns. */
static void settle(void)
{
}

const struct layer engine_layer = {
    .start = start,
    .stop = stop,
    .attach = attach,
    .detach = detach,
    .send = send_now,
    .receive = receive_now,
    .post_send = post_send,
    .post_receive = post_receive,
    .post_multicast = post_multicast,
    .wait = wait_for,
    .settle = settle,
};
