#include "simulation/script.h"

#include <stdlib.h>

#include "engine/wire.h"
#include "support/unit.h"
#include "util/fabric.h"
#include "util/memory.h"

struct writer {
    struct script *script;
    uint64_t *seed;
    UT_array owed; /* the receives that earlier sends still lack */
};

static int roll(struct writer *writer, int sides)
{
    return draw(writer->seed, sides);
}

static void add(struct writer *writer, struct action action)
{
    utarray_push_back(&writer->script->actions, &action);
}

static uint64_t draw_length(struct writer *writer)
{
    static const uint64_t edges[] = { 0, 1, 8, 129, WIRE_EAGER_LIMIT, WIRE_EAGER_LIMIT + 1, 4096 };

    if (writer->script->has_pipelines && roll(writer, 4) > 0)
        return (uint64_t)roll(writer, 40 << 10);
    if (roll(writer, 2))
        return edges[roll(writer, COUNT(edges))];
    if (roll(writer, 50) == 0)
        return (uint64_t)roll(writer, LONGEST_MESSAGE);
    return (uint64_t)roll(writer, roll(writer, 4) ? 12 << 10 : 48 << 10);
}

/* A receive that comes before its send cannot block. Nor, for simplicity, can a synchronous send.
 */
static void add_send(struct writer *writer, struct action send)
{
    int ranks = writer->script->ranks;
    struct engine_message *message = &send.message;
    bool is_pipeline = writer->script->has_pipelines;
    bool joins = writer->script->has_joiners;
    uint32_t count =
        (!is_pipeline || joins) && roll(writer, 2) ? 1 : (uint32_t)roll(writer, ranks + 2);
    struct engine_recipient *recipients = allocate(count * sizeof(*recipients));

    message->recipients = recipients;
    message->recipient_count = count;
    message->channel = (uint64_t)roll(writer, CHANNELS);
    message->synchronous = count == 1 && roll(writer, 6) == 0;
    message->wish.tree = (ramify_tree)roll(writer, RAMIFY_TREE_CIRCULANT + 1);
    message->wish.segment_size =
        is_pipeline ? WIRE_EAGER_LIMIT + 8 : 1024 * (uint32_t)roll(writer, 5);
    send.blocks = !message->synchronous && roll(writer, 6) == 0;
    for (uint32_t i = 0; i < count; i++) {
        recipients[i].rank = roll(writer, ranks);
        if (joins && recipients[i].rank == send.rank)
            recipients[i].rank = roll(writer, ranks);
        recipients[i].priority = joins && roll(writer, 8) > 0 ? 0 : roll(writer, 5) - 2;
        recipients[i].tag = (uint64_t)roll(writer, TAGS);

        struct action receive = { .kind = ACTION_RECEIVE,
                                  .rank = recipients[i].rank,
                                  .origin = send.rank,
                                  .channel = message->channel,
                                  .tag = recipients[i].tag };

        if (roll(writer, 4) == 0)
            add(writer, receive);
        else
            utarray_push_back(&writer->owed, &receive);
    }
    add(writer, send);
}

/* Several sends of one value may be gathered into a multicast. */
static void add_sends(struct writer *writer)
{
    static const char identities[VALUES];
    struct action send = { .kind = ACTION_SEND,
                           .value = (int)(utarray_len(&writer->script->actions) % VALUES) };

    send.rank = roll(writer, writer->script->ranks);
    send.message.length = draw_length(writer);
    if ((writer->script->has_joiners || roll(writer, 2)) &&
        utarray_len(&writer->script->actions) < VALUES)
        send.message.identity = &identities[send.value];
    for (int sends = 1 + roll(writer, writer->script->has_joiners ? 6 : 3); sends > 0; sends--)
        add_send(writer, send);
}

static void add_receives(struct writer *writer, size_t count)
{
    for (; count > 0 && utarray_len(&writer->owed) > 0; count--) {
        struct action *owed = utarray_front(&writer->owed);
        struct action *receive = &owed[roll(writer, (int)utarray_len(&writer->owed))];

        receive->blocks = roll(writer, 4) == 0;
        add(writer, *receive);
        if (roll(writer, 8) == 0)
            add(writer, (struct action){ .kind = ACTION_CANCEL, .rank = receive->rank });
        *receive = owed[utarray_len(&writer->owed) - 1];
        utarray_pop_back(&writer->owed);
    }
}

/* Routes must be right with any order of places. */
static struct fabric *draw_fabric(struct writer *writer)
{
    const struct script *script = writer->script;
    struct fabric *fabric = allocate(sizeof(*fabric) + (size_t)script->ranks * sizeof(struct site));
    int switches = 1 + roll(writer, script->ranks);

    fabric->uplink_share = roll(writer, 2) ? 1 : 0.125;
    for (int rank = 0; rank < script->ranks; rank++) {
        int host = script->hosts[rank];

        fabric->sites[rank] =
            (struct site){ host < rank ? fabric->sites[host].leaf : roll(writer, switches),
                           script->ranks - 1 - rank };
    }
    return fabric;
}

static void draw_setup(struct writer *writer)
{
    static const uint64_t limits[] = { 0, 1, 3 << 10, 16 << 10, 100 << 10, 4 << 20 };
    struct script *script = writer->script;

    script->ranks = 1 + roll(writer, roll(writer, 100) > 0 ? 12 : MOST_RANKS);
    script->setup.peers_listen = roll(writer, 12) > 0;
    script->setup.early_limit = limits[roll(writer, COUNT(limits))];
    script->setup.relay_limit = limits[roll(writer, COUNT(limits))];
    script->has_pipelines = roll(writer, 4) == 0;
    if (script->has_pipelines) {
        script->has_joiners = roll(writer, 2);
        script->ranks = 3 + roll(writer, script->has_joiners ? 7 : 4);
        script->setup.early_limit = (uint64_t)roll(writer, 3) << 20;
    }
    for (int i = 0; i < LINK_CLASSES; i++)
        if (roll(writer, 3) == 0) /* small windows, and ACKs within a host */
            script->setup.links[i] = (struct link_model){ 1e-6, 1e6 };
    script->setup.hosts = roll(writer, 2) ? script->hosts : NULL;
    for (int rank = 0; rank < script->ranks; rank++)
        script->hosts[rank] = script->setup.hosts != NULL && rank > 0 && roll(writer, 2)
                                  ? script->hosts[roll(writer, rank)]
                                  : rank;
    if (roll(writer, 3) == 0)
        script->setup.fabric = draw_fabric(writer);
}

void script_write(struct script *script, uint64_t *seed)
{
    struct writer writer = { .script = script, .seed = seed, .owed = VECTOR_OF(struct action) };

    *script = (struct script){ .actions = VECTOR_OF(struct action) };
    draw_setup(&writer);
    for (int steps = 1 + roll(&writer, script->has_pipelines ? 12 : 40); steps > 0; steps--) {
        int choice = roll(&writer, 40);
        struct action for_all = { .rank = EVERY_RANK, .blocks = roll(&writer, 2) };

        for_all.kind = choice == 0 ? ACTION_BARRIER : ACTION_EXCHANGE;
        if (choice == 3)
            for_all.kind = ACTION_PLAIN_BARRIER;
        for_all.value = roll(&writer, VALUES);
        if (choice < 4)
            add(&writer, for_all);
        else if (choice == 4)
            add(&writer,
                (struct action){ .kind = ACTION_COMPUTE, .rank = roll(&writer, script->ranks) });
        else if (choice < 16)
            add_receives(&writer, (size_t)roll(&writer, script->ranks + 3));
        else
            add_sends(&writer);
    }
    add_receives(&writer, SIZE_MAX);
    utarray_done(&writer.owed);
}

void script_clear(struct script *script)
{
    struct action *action = NULL;

    while ((action = utarray_next(&script->actions, action)) != NULL)
        free((void *)action->message.recipients);
    utarray_done(&script->actions);
    free((void *)script->setup.fabric);
}
