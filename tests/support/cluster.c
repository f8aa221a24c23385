#include "support/cluster.h"

#include <stdlib.h>
#include <string.h>

#include <utlist.h>

#include "engine/health.h"
#include "support/unit.h"
#include "util/memory.h"

/* The network delays each event with a chance of one in two. */
enum {
    QUIET_STEPS = 64
};

struct cluster *cluster_create(int size, uint64_t seed, struct engine_setup setup)
{
    struct cluster *cluster =
        allocate_zeroed(1, sizeof(*cluster) + (size_t)size * sizeof(struct node));

    cluster->network = network_create(size, seed);
    cluster->size = size;
    for (int rank = 0; rank < size; rank++) {
        setup.counters = &cluster->nodes[rank].counters;
        setup.tally = cluster->nodes[rank].tally =
            allocate_zeroed(1, sizeof(struct tally) + (size_t)size * sizeof(struct tally_link));
        cluster->nodes[rank].engine = engine_create(network_link(cluster->network, rank), &setup);
    }
    return cluster;
}

static bool any_in_transit(const struct cluster *cluster)
{
    for (int rank = 0; rank < cluster->size; rank++)
        if (engine_in_transit(cluster->nodes[rank].engine))
            return true;
    return false;
}

void cluster_destroy(struct cluster *cluster)
{
    struct transfer *transfer, *next;

    LL_FOREACH_SAFE (cluster->transfers, transfer, next) {
        assert_int_not_equal(transfer->completed_as, 0);
        free(transfer);
    }

    /* Reports on eager multicasts wait a little for company, at each level of a tree. */
    for (int level = 0; level < cluster->size && any_in_transit(cluster); level++) {
        network_skip(cluster->network, HEALTH_SHORTEST_TICK / 8);
        cluster_settle(cluster);
    }
    for (int rank = 0; rank < cluster->size; rank++) {
        assert_false(engine_in_transit(cluster->nodes[rank].engine));
        engine_destroy(cluster->nodes[rank].engine);
        free(cluster->nodes[rank].tally);
    }
    network_destroy(cluster->network);
    free(cluster);
}

static bool advance(void *engine)
{
    return engine_advance(engine);
}

bool cluster_step(struct cluster *cluster)
{
    bool advanced = false;

    for (int rank = 0; rank < cluster->size; rank++)
        if (!cluster->nodes[rank].deaf)
            advanced |= network_run(cluster->network, rank, advance, cluster->nodes[rank].engine);
    return advanced || network_wait(cluster->network);
}

void cluster_run_for(struct cluster *cluster, double seconds)
{
    for (double end = network_time(cluster->network) + seconds;
         network_time(cluster->network) < end;)
        if (!cluster_step(cluster))
            network_skip(cluster->network, 1e-3);
}

void cluster_settle(struct cluster *cluster)
{
    for (int quiet = 0; quiet < QUIET_STEPS;)
        quiet = cluster_step(cluster) ? 0 : quiet + 1;
}

static struct transfer *add_transfer(struct cluster *cluster, size_t length, int value)
{
    struct transfer *transfer = allocate(sizeof(*transfer));

    *transfer = (struct transfer){
        .cluster = cluster, .bytes = allocate_zeroed(length, 1), .length = length, .value = value
    };
    LL_PREPEND(cluster->transfers, transfer);
    return transfer;
}

static void complete(void *argument)
{
    struct transfer *transfer = argument;

    assert_int_equal(transfer->completed_as, 0);
    transfer->completed_as = ++transfer->cluster->completions;
    transfer->completed_at = network_time(transfer->cluster->network);
    explicit_bzero(transfer->bytes, transfer->length);
    free(transfer->bytes);
}

struct transfer *cluster_send(struct cluster *cluster, int origin, struct engine_message message,
                              int value)
{
    struct transfer *transfer = add_transfer(cluster, message.length, value);

    fill(transfer->bytes, transfer->length, value);
    message.data = transfer->bytes;
    message.done = (struct completion){ complete, transfer };
    engine_send(cluster->nodes[origin].engine, &message);
    return transfer;
}

static void *place(struct engine_receive *receive, uint64_t length)
{
    struct transfer *transfer = CONTAINER_OF(receive, struct transfer, receive);

    assert_int_equal(length, transfer->length);
    return transfer->bytes;
}

static void check_and_complete(void *argument)
{
    struct transfer *transfer = argument;

    assert_int_equal(first_difference(transfer->bytes, transfer->length, transfer->value),
                     transfer->length);
    complete(transfer);
}

struct transfer *cluster_receive(struct cluster *cluster, int rank, int origin, uint64_t channel,
                                 uint64_t tag, size_t length, int value)
{
    struct transfer *transfer = add_transfer(cluster, length, value);

    transfer->receive = (struct engine_receive){ .origin = origin,
                                                 .channel = channel,
                                                 .tag = tag,
                                                 .place = place,
                                                 .done = { check_and_complete, transfer } };
    engine_receive(cluster->nodes[rank].engine, &transfer->receive);
    return transfer;
}

bool cluster_cancel(struct cluster *cluster, int rank, struct transfer *receive)
{
    bool cancelled = engine_cancel(cluster->nodes[rank].engine, &receive->receive);

    if (cancelled)
        complete(receive);
    return cancelled;
}

void assert_before(const struct transfer *first, const struct transfer *second)
{
    assert_int_not_equal(second->completed_as, 0);
    assert_in_range(first->completed_as, 1, second->completed_as - 1);
}

struct transfer *cluster_mark(struct cluster *cluster, int rank, cluster_operation *operation,
                              const bool listeners[])
{
    struct transfer *transfer = add_transfer(cluster, 0, 0);

    operation(cluster->nodes[rank].engine, listeners, (struct completion){ complete, transfer });
    return transfer;
}
