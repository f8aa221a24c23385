#include "tools/bench/traffic.h"

#include "tools/bench/job.h"
#include "tools/bench/payload.h"

/* No rank has two sources, so the recipient identifies the link. */
static uint64_t seed_of(const struct traffic *traffic, size_t message, int recipient)
{
    return seed_mix(seed_mix(traffic->trial->seed, (uint64_t)recipient),
                    (uint64_t)traffic->first_tag + message);
}

struct traffic traffic_prepare(struct trial *trial, int count, size_t size, int first_tag)
{
    const struct peers *peers = &trial->peers;
    size_t targets = (size_t)peers->target_count;
    struct traffic traffic = {
        .trial = trial,
        .count = count,
        .first_tag = first_tag,
        .incoming_count = peers->source != NOBODY ? (size_t)count : 0,
        .outgoing_count = (size_t)count * targets,
    };

    traffic.incoming = trial_buffers(trial, traffic.incoming_count, size);
    traffic.outgoing = trial_buffers(trial, traffic.outgoing_count, size);
    for (size_t i = 0; i < traffic.incoming_count; i++)
        payload_spoil(traffic.incoming[i].bytes, size, seed_of(&traffic, i, job.rank));
    for (size_t i = 0; i < traffic.outgoing_count; i++)
        payload_fill(traffic.outgoing[i].bytes, size,
                     seed_of(&traffic, i / targets, peers->targets[i % targets]));
    return traffic;
}

void traffic_post_sends(const struct traffic *traffic, int message, int priority)
{
    const struct peers *peers = &traffic->trial->peers;
    struct buffer *buffers = traffic->outgoing + (size_t)message * (size_t)peers->target_count;

    for (int i = 0; i < peers->target_count; i++)
        traffic->trial->layer->post_send(&buffers[i], peers->targets[i],
                                         traffic->first_tag + message, priority);
}

void traffic_post_receive(const struct traffic *traffic, int message)
{
    const struct trial *trial = traffic->trial;

    if (trial->peers.source != NOBODY)
        trial->layer->post_receive(&traffic->incoming[message], trial->peers.source,
                                   traffic->first_tag + message);
}

void traffic_post(const struct traffic *traffic)
{
    for (int message = 0; message < traffic->count; message++) {
        traffic_post_receive(traffic, message);
        traffic_post_sends(traffic, message, 0);
    }
}

void traffic_wait(const struct traffic *traffic)
{
    for (size_t i = 0; i < traffic->outgoing_count; i++)
        traffic->trial->layer->wait(&traffic->outgoing[i]);
    for (size_t i = 0; i < traffic->incoming_count; i++)
        traffic->trial->layer->wait(&traffic->incoming[i]);
}

void traffic_check(const struct traffic *traffic)
{
    for (size_t i = 0; i < traffic->incoming_count; i++)
        payload_check(traffic->incoming[i].bytes, traffic->incoming[i].size,
                      seed_of(traffic, i, job.rank));
}
