#include "engine/assembly.h"

#include <inttypes.h>
#include <stdlib.h>

#include <utlist.h>

#include "schedule/circulant.h"
#include "util/memory.h"

/* An edge that starts with a relay. Its steps are the segments of its stripe. */
struct edge {
    struct assembly *assembly;
    int relay;
    uint32_t number;
    uint64_t steps;
    uint64_t announced, landed; /* steps, from the relay */
    struct run *latest;
    bool is_left;
};

static struct control *control_of(const struct assembly *assembly)
{
    return assembly->assembler->inbound->control;
}

static void post_answer(const struct assembly *assembly, int peer, enum record_kind kind,
                        uint32_t edge)
{
    struct answer answer = { assembly->key.order, assembly->envelope->origin, { edge } };

    control_post(control_of(assembly), peer, &(struct record){ kind, .answer = answer }, NULL);
}

static void post_late_cts(const struct assembly *assembly, struct late_cts cts)
{
    struct control *control = control_of(assembly);

    cts.serial = assembly->envelope->serial;
    cts.recipient = (struct seat){ assembly->key.order, control->link->rank, assembly->priority };
    cts.seat = assembly->seat;
    control_post(control, assembly->envelope->origin,
                 &(struct record){ .kind = RECORD_LATE_CTS, .late_cts = cts }, NULL);
}

void assembly_ask_origin(struct assembly *assembly)
{
    post_late_cts(assembly, (struct late_cts){ .edge = EDGE_TREE, .was_declined = true });
}

static void add_edge(struct assembly *assembly, int relay, uint32_t number, uint64_t steps,
                     uint32_t most_edges)
{
    if (relay == assembly->envelope->origin)
        return;
    if (assembly->edges == NULL) {
        assembly->edges = allocate(most_edges * sizeof(*assembly->edges));
        DL_APPEND(assembly->assembler->relayed, assembly);
    }
    assembly->edges[assembly->edge_count++] =
        (struct edge){ .assembly = assembly, .relay = relay, .number = number, .steps = steps };
}

static void answer_circle(struct assembly *assembly, const struct seat circle[], bool is_declined)
{
    const struct envelope *envelope = assembly->envelope;
    struct circulant graph = circulant_of(envelope->seats);

    for (uint32_t round = 0; round < graph.rounds; round++) {
        uint32_t previous = circulant_previous(&graph, assembly->seat, round);
        int source = circle[previous].rank;
        uint64_t steps =
            circulant_stripe(&graph, assembly->seat, round, envelope_segment_count(envelope)).count;

        if (steps == 0)
            continue;
        post_answer(assembly, source, is_declined ? RECORD_DECLINE : RECORD_CTS,
                    EDGE_FIRST_ROUND + round);
        if (!is_declined)
            add_edge(assembly, source, EDGE_FIRST_ROUND + round, steps, graph.rounds);
    }
}

void assembly_answer_sources(struct assembly *assembly, int parent, const struct header *header,
                             bool is_declined)
{
    const struct envelope *envelope = assembly->envelope;

    if (envelope_has(envelope, ENVELOPE_WANTS_CTS))
        post_answer(assembly, parent, is_declined ? RECORD_DECLINE : RECORD_CTS, EDGE_TREE);
    if (assembly->seat > 0)
        answer_circle(assembly, header->circle, is_declined);
    else if (is_declined || envelope_has(envelope, ENVELOPE_EAGER))
        return;
    else if (envelope_has(envelope, ENVELOPE_ADOPTED))
        post_late_cts(assembly, (struct late_cts){ .edge = EDGE_TREE });
    else if (envelope->segment_size > 0)
        add_edge(assembly, parent, EDGE_TREE, envelope_segment_count(envelope), 1);
}

void assembly_expect(struct assembly *assembly)
{
    HASH_ADD(hh, assembly->assembler->expected, key, sizeof(assembly->key), assembly);
}

static void segment_landed(void *argument, struct range segment)
{
    struct assembly *assembly = argument;
    struct assembler *assembler = assembly->assembler;

    if (assembly->relay != NULL && !relay_note_landed(assembly->relay, segment))
        log_fatal("rank %d's message with tag %" PRIu64 " came with one segment twice",
                  assembly->envelope->origin, assembly->tag);
    assembly->landed += segment.length;
    if (assembly->reach < segment.offset + segment.length)
        assembly->reach = segment.offset + segment.length;
    if (assembly->landed == assembly->reach)
        assembly->prefix = assembly->reach;
    graft_feed(&assembly->graft, assembly->buffer, assembly->prefix);
    if (assembly->landed < assembly->envelope->length)
        return;
    HASH_DEL(assembler->expected, assembly);
    if (assembly->edges != NULL)
        DL_DELETE(assembler->relayed, assembly);
    free(assembly->edges);
    if (assembly->relay != NULL)
        relay_note_whole(assembly->relay);
    assembler->whole(assembly);
}

static void relayed_segment_landed(void *argument, struct range segment)
{
    struct edge *edge = argument;

    edge->landed++;
    segment_landed(edge->assembly, segment);
}

static void ask_for_rest(const struct edge *edge)
{
    if (edge->announced < edge->steps)
        post_late_cts(edge->assembly, (struct late_cts){ .edge = (uint16_t)edge->number,
                                                         .first_step = edge->announced });
}

static void run_withdrawn(void *argument, const struct fragment *fragment, uint32_t kept)
{
    struct edge *edge = argument;

    for (uint32_t i = kept; i < fragment->count; i++)
        edge->assembly->announced -= fragment_segment(fragment, i).length;
    edge->announced -= fragment->count - kept;
    edge->is_left = true;
    ask_for_rest(edge);
}

static void leave(struct edge *edge, bool tells_relay)
{
    if (edge->is_left || edge->landed == edge->steps)
        return;
    log_set_subject(edge->relay, edge->assembly->tag);
    edge->is_left = true;
    if (tells_relay)
        post_answer(edge->assembly, edge->relay, RECORD_STOP, edge->number);
    if (edge->latest != NULL)
        inbound_withdraw(edge->latest);
    else
        ask_for_rest(edge);
}

/* A relay's segments may come in any order, but keep to the message's size. Others come in order.
 */
static bool fits(const struct assembly *assembly, struct range segment)
{
    const struct envelope *envelope = assembly->envelope;
    uint64_t size = envelope->segment_size, rest = envelope->length - segment.offset;

    if (segment.length > envelope->length - assembly->announced)
        return false;
    if (assembly->relay == NULL)
        return segment.offset == assembly->announced;
    return segment.offset % size == 0 && segment.length == (rest < size ? rest : size);
}

static bool count_announced(struct assembly *assembly, const struct fragment *fragment)
{
    if (fragment->length != assembly->envelope->length)
        return false;
    for (uint32_t i = 0; i < fragment->count; i++) {
        struct range segment = fragment_segment(fragment, i);

        if (!fits(assembly, segment))
            return false;
        assembly->announced += segment.length;
    }
    return true;
}

static struct assembly *find(const struct assembler *assembler, struct message_key key)
{
    struct assembly *assembly;

    HASH_FIND(hh, assembler->expected, &key, sizeof(key), assembly);
    return assembly;
}

void assembler_take_graft(struct assembler *assembler, struct relayer *relayer,
                          const struct record *header)
{
    const struct envelope *envelope = &header->header.envelope;
    struct message_key key = { envelope->origin, header->header.route->order & ~WIRE_HOLDER };
    struct assembly *assembly = find(assembler, key);
    bool is_arriving = assembly != NULL && assembly->envelope->length == envelope->length;

    graft_open(is_arriving ? &assembly->graft : NULL, relayer, header);
    if (is_arriving)
        graft_feed(&assembly->graft, assembly->buffer, assembly->prefix);
}

static struct edge *find_edge(const struct assembly *assembly, uint32_t number)
{
    for (uint32_t i = 0; assembly != NULL && i < assembly->edge_count; i++)
        if (assembly->edges[i].number == number)
            return &assembly->edges[i];
    return NULL;
}

bool assembler_take_fragment(struct assembler *assembler, int peer, const struct record *record)
{
    const struct fragment *fragment = &record->fragment;
    struct message_key key = { fragment->origin, fragment->order };
    struct assembly *assembly = find(assembler, key);
    struct edge *edge = peer != fragment->origin ? find_edge(assembly, fragment->edge) : NULL;

    if (fragment->tag >= assembler->inbound->control->link->tags)
        return false;
    if (peer != fragment->origin && (edge == NULL || edge->relay != peer || edge->is_left)) {
        if (!order_has_come(assembler->order, key))
            return false;
        inbound_take_fragment(assembler->inbound, peer, record, (struct destination){ 0 });
        return true;
    }
    if (assembly == NULL || !count_announced(assembly, fragment))
        return false;
    log_set_subject(peer, assembly->tag);
    if (assembly->buffer == NULL)
        assembler->choose_buffer(assembly);

    struct destination destination = { assembly->buffer, segment_landed, assembly,
                                       .priority = assembly->priority };

    if (edge != NULL) {
        edge->announced += fragment->count;
        destination =
            (struct destination){ assembly->buffer,   relayed_segment_landed, edge,
                                  assembly->priority, &edge->latest,          run_withdrawn };
    }
    inbound_take_fragment(assembler->inbound, peer, record, destination);
    return true;
}

/* One from the origin speaks for whichever relay has the edge. */
bool assembler_take_cut(struct assembler *assembler, int peer, const struct cut *cut)
{
    if (cut->tag != 0 && !inbound_take_cut(assembler->inbound, peer, cut))
        return false;

    struct edge *edge =
        find_edge(find(assembler, (struct message_key){ cut->origin, cut->order }), cut->edge);

    if (edge != NULL && (peer == edge->relay || peer == cut->origin))
        leave(edge, peer != edge->relay);
    return true;
}

/* A segment that the link has begun to take cannot come from elsewhere. This rank must then wait
 * for its relay after all, but those that it relays for need not. */
void assembler_sweep(struct assembler *assembler)
{
    struct health *health = assembler->inbound->window->health;
    struct assembly *assembly;

    DL_FOREACH (assembler->relayed, assembly)
        for (struct edge *edge = assembly->edges; edge < assembly->edges + assembly->edge_count;
             edge++) {
            if (edge->landed == (edge->is_left ? edge->announced : edge->steps) ||
                !health_watch(health, edge->relay))
                continue;
            if (!edge->is_left) {
                leave(edge, true);
                continue;
            }
            if (assembly->relay != NULL)
                relay_give_up(assembly->relay);
            if (assembly->graft.relay != NULL)
                relay_give_up(assembly->graft.relay);
        }
}
