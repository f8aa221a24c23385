/* libFuzzer target: engines whose packets are altered, repeated, lost or invented either go on, or
 * end the job with a message. They touch no memory but their own, and name no unknown rank. */
#include "engine/engine.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include <utlist.h>

#include "fuzz/input.h"
#include "fuzz/sandbox.h"
#include "support/rotated.h"

enum {
    RANKS = 4,
    LONGEST_MESSAGE = 1 << 16
};

/* What the link has been given. */
struct operation {
    struct span span;
    bool is_receive;
    struct completion done;
    struct operation *prev, *next;
};

struct packet {
    int sender;
    size_t length;
    struct packet *prev, *next;
    uint32_t words[];
};

/* A rank, on a link that does what the input says. */
struct puppet {
    struct link link;
    struct engine *engine;
    struct input *input; /* NULL while the link is honest */
    struct operation *operations;
    struct packet *inbox;
    double time;
    unsigned recalls;
};

static struct puppet puppets[RANKS];

struct receive {
    struct engine_receive receive;
    struct rotated payload;
};

static struct puppet *puppet_of(const struct link *link)
{
    return CONTAINER_OF(link, struct puppet, link);
}

static void add_operation(struct link *link, int peer, struct operation operation)
{
    struct operation *copy = allocate(sizeof(*copy));

    assert(peer >= 0 && peer < RANKS && operation.span.length <= LINK_LARGEST_SEGMENT);
    *copy = operation;
    DL_APPEND(puppet_of(link)->operations, copy);
}

static void send_packet(struct link *link, int peer, const void *bytes, size_t length,
                        struct completion done)
{
    assert(length > 0 && length <= LINK_PACKET_SIZE);
    add_operation(link, peer, (struct operation){ { (void *)bytes, length, NULL }, .done = done });

    struct packet *packet = allocate(sizeof(*packet) + length);

    *packet = (struct packet){ .sender = link->rank, .length = length };
    memcpy(packet->words, bytes, length);
    DL_APPEND(puppets[peer].inbox, packet);
}

static void send_segment(struct link *link, int peer, unsigned tag, struct span span,
                         struct completion done)
{
    assert(tag < link->tags);
    add_operation(link, peer, (struct operation){ span, .done = done });
}

static void receive_segment(struct link *link, int peer, unsigned tag, struct span span,
                            struct completion done)
{
    assert(tag < link->tags);
    add_operation(link, peer, (struct operation){ span, .is_receive = true, .done = done });
}

/* Every other one comes too late. */
static void recall(struct link *link, const void *argument, struct completion recalled)
{
    struct operation *operation;

    DL_SEARCH_SCALAR(puppet_of(link)->operations, operation, done.argument, argument);
    if (operation != NULL && ++puppet_of(link)->recalls % 2 == 1)
        *operation = (struct operation){ .done = recalled, operation->prev, operation->next };
}

/* The buffer is touched at the last moment at which a link may. */
static void complete_operation(struct puppet *puppet, unsigned position)
{
    static unsigned char wire[SANDBOX_LARGEST_BLOCK];
    struct operation *operation = puppet->operations;

    while (position-- > 0 && operation->next != NULL)
        operation = operation->next;

    struct span far_end = { wire, operation->span.length, NULL };

    if (operation->is_receive)
        span_copy(operation->span, far_end);
    else
        span_copy(far_end, operation->span);
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is in the list */
    DL_DELETE(puppet->operations, operation);
    completion_run(operation->done);
    free(operation);
}

static void deliver(struct puppet *puppet, packet_handler *handler, void *argument)
{
    const struct packet *packet = puppet->inbox;
    void *bytes = memcpy(allocate(packet->length), packet->words, packet->length);

    handler(argument, packet->sender, bytes, packet->length);
    free(bytes);
}

static void discard(struct puppet *puppet)
{
    struct packet *packet = puppet->inbox;

    DL_DELETE(puppet->inbox, packet);
    free(packet);
}

static void alter(struct packet *packet, struct input *input)
{
    size_t index = input_byte(input) % (packet->length / sizeof(uint32_t));

    packet->words[index] = input_word(input);
}

static void invent(struct input *input, packet_handler *handler, void *argument)
{
    int sender = (int)(input_byte(input) % RANKS);
    size_t length;
    void *bytes = input_packet(input, &length);

    handler(argument, sender, bytes, length);
    free(bytes);
}

static bool poll_link(struct link *link, packet_handler *handler, void *argument)
{
    enum {
        DELIVER = 1,
        DISCARD = 2,
        ALTER = 4,
        COMPLETE = 8,
        POSITION = 16, /* and the bits above it */
        INVENT = 0,
    };
    struct puppet *puppet = puppet_of(link);
    unsigned choice =
        puppet->input != NULL ? input_byte(puppet->input) : DELIVER | DISCARD | COMPLETE;

    puppet->time += choice == UINT8_MAX ? 1 : 1e-5;
    if (choice == INVENT)
        invent(puppet->input, handler, argument);
    if ((choice & ALTER) && puppet->inbox != NULL)
        alter(puppet->inbox, puppet->input);
    if ((choice & DELIVER) && puppet->inbox != NULL)
        deliver(puppet, handler, argument);
    if ((choice & DISCARD) && puppet->inbox != NULL)
        discard(puppet);
    if ((choice & COMPLETE) && puppet->operations != NULL)
        complete_operation(puppet, choice / POSITION);
    return true;
}

static bool is_receiving_packet(const struct link *link)
{
    (void)link;
    return false;
}

static double now(const struct link *link)
{
    return puppet_of(link)->time;
}

static void *place(struct engine_receive *receive, uint64_t length)
{
    struct rotated *payload = &CONTAINER_OF(receive, struct receive, receive)->payload;

    if (length > LONGEST_MESSAGE || payload->kind == ROTATED_KINDS)
        return NULL;
    payload->bytes = allocate(length);
    payload->length = length;
    receive->datatype = rotated_datatype(payload);
    return rotated_data(payload);
}

static void end_receive(void *receive)
{
    free(((struct receive *)receive)->payload.bytes);
    free(receive);
}

/* With ROTATED_KINDS, it discards its message. */
static void start_receive(struct engine *engine, int origin, enum rotated_kind kind)
{
    struct receive *receive = allocate(sizeof(*receive));

    *receive = (struct receive){
        .receive = { .origin = origin, .place = place, .done = { end_receive, receive } },
        .payload.kind = kind,
    };
    engine_receive(engine, &receive->receive);
}

static void end_send(void *payload)
{
    free(((struct rotated *)payload)->bytes);
    free(payload);
}

static void start_send(struct engine *engine, struct input *input)
{
    unsigned ranks = input_byte(input), style = input_byte(input), layout = input_byte(input);
    size_t length = (size_t)input_byte(input) << (style % 8);
    struct engine_recipient recipients[2 * RANKS];
    struct rotated *payload = allocate(sizeof(*payload));

    *payload = (struct rotated){ layout % ROTATED_KINDS, allocate(length), .length = length };

    struct engine_message message = { .data = rotated_data(payload),
                                      .datatype = rotated_datatype(payload),
                                      .length = length,
                                      .recipients = recipients,
                                      .wish = { style / 16 % (RAMIFY_TREE_CIRCULANT + 1),
                                                1500 * (layout / ROTATED_KINDS % 3) },
                                      .synchronous = (style & 8) != 0,
                                      .done = { end_send, payload } };

    for (int i = 0; i < 2 * RANKS; i++)
        if (ranks >> i & 1)
            recipients[message.recipient_count++] = (struct engine_recipient){ .rank = i % RANKS };
    engine_send(engine, &message);
}

/* Honest steps let a short input reach the late stages of a transfer. */
static void advance_honestly(unsigned rounds, struct input *input)
{
    for (unsigned step = 0; step < rounds * RANKS; step++) {
        struct puppet *puppet = &puppets[step % RANKS];

        puppet->input = NULL;
        engine_advance(puppet->engine);
        puppet->input = input;
    }
}

static void start_engines(struct input *input)
{
    static const int hosts[RANKS] = { 0, 1, 2, 2 };
    static struct engine_counters counters;
    unsigned style = input_byte(input), sizes = input_byte(input);
    struct engine_setup setup = { .peers_listen = (style & 1) == 0,
                                  .hosts = style & 2 ? hosts : NULL,
                                  .early_limit = (uint64_t)(style >> 2 & 7)
                                                 << (sizes & 4 ? 15 : 10),
                                  .relay_limit = (uint64_t)(style >> 5) << 10,
                                  .counters = &counters };

    for (int rank = 0; rank < RANKS; rank++) {
        puppets[rank] =
            (struct puppet){ .link = { .rank = rank,
                                       .size = RANKS,
                                       .tags = sizes % 4 > 0 ? sizes % 4 : LINK_MOST_TAGS,
                                       .send_packet = send_packet,
                                       .send = send_segment,
                                       .receive = receive_segment,
                                       .recall = recall,
                                       .poll = poll_link,
                                       .is_receiving_packet = is_receiving_packet,
                                       .now = now },
                             .input = input };
        puppets[rank].engine = engine_create(&puppets[rank].link, &setup);
    }
}

static void play(void *argument)
{
    struct input *input = argument;

    start_engines(input);
    while (input->length > 0) {
        unsigned choice = input_byte(input), action = choice / RANKS % 16;
        struct engine *engine = puppets[choice % RANKS].engine;

        if (action < RANKS)
            start_receive(engine, (int)action, input_byte(input) % (ROTATED_KINDS + 1));
        else if (action == RANKS)
            start_send(engine, input);
        else if (action == RANKS + 1)
            engine_flush(engine, NULL, (struct completion){ 0 });
        else if (action == RANKS + 2)
            engine_fence(engine, NULL, (struct completion){ 0 });
        else if (action == RANKS + 3)
            engine_report(engine, &(struct report){ 0 });
        else if (action <= RANKS + 5)
            advance_honestly(1U << (choice / 64), input);
        else
            engine_advance(engine);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    sandbox_run(play, &(struct input){ bytes, length });
    return 0;
}
