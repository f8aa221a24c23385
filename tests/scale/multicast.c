#include <stdlib.h>
#include <string.h>

#include "link/mpi_check.h"
#include "scale/trials.h"
#include "support/pattern.h"
#include "util/log.h"
#include "util/memory.h"

/* For the receive buffers of all ranks. Those who find no room share one, which nobody reads. */
static const size_t memory_for_checks = (size_t)1 << 29;

static unsigned char *data, *sink;

struct part {
    struct engine_receive receive;
    size_t length;
    int recipient_count;
    struct engine_recipient *recipients;
    unsigned char *bytes;
};

static void *place(struct engine_receive *receive, uint64_t length)
{
    const struct part *part = CONTAINER_OF(receive, struct part, receive);

    if (length != part->length)
        log_fatal("a message has the wrong length");
    return part->bytes != NULL ? part->bytes : sink;
}

static void start(struct node *node, void *argument)
{
    struct part *part = argument;

    if (node->rank > 0) {
        part->receive = (struct engine_receive){ .place = place, .done = node_expect(node) };
        engine_receive(node->engine, &part->receive);
        return;
    }
    engine_send(node->engine,
                &(struct engine_message){ .data = data,
                                          .length = part->length,
                                          .recipients = part->recipients,
                                          .recipient_count = (uint32_t)part->recipient_count,
                                          .done = node_expect(node) });
}

static void prepare_origin(struct part *part)
{
    static int messages;

    part->recipients = allocate_zeroed((size_t)part->recipient_count, sizeof(*part->recipients));
    for (int i = 0; i < part->recipient_count; i++)
        part->recipients[i].rank = i + 1;
    data = reallocate(data, part->length, 1);
    sink = reallocate(sink, part->length, 1);
    fill(data, part->length, ++messages);
}

struct outcome trial_multicast(struct node *node, size_t length, int recipients)
{
    struct part part = { .length = length, .recipient_count = recipients };
    size_t stride = 1 + (size_t)recipients * length / memory_for_checks;

    if (node->rank == 0)
        prepare_origin(&part);
    else if (node->rank <= recipients && (size_t)(recipients - node->rank) % stride == 0)
        part.bytes = allocate_zeroed(length, 1);

    struct outcome outcome = node_run_trial(node, recipients + 1, start, &part);

    if (part.bytes != NULL && memcmp(part.bytes, data, length) != 0)
        log_fatal("rank %d received wrong bytes", node->rank);
    free(part.bytes);
    free(part.recipients);
    CHECK_MPI(MPI_Barrier(node->comm)); /* before the data changes */
    return outcome;
}
