/* libFuzzer target: engines whose packets are altered, repeated, lost or invented either go on, or
 * end the job with a message. They touch no memory but their own, and name no unknown rank. */
#include "engine/engine.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include <utlist.h>

#include "fuzz/input.h"
#include "fuzz/sandbox.h"

enum {
    RANKS = 4,
    LONGEST_MESSAGE = 1 << 16
};

/* What the link has been given. */
struct operation {
    const void *source;
    void *target;
    size_t length;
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
    struct input *input;
    struct operation *operations;
    struct packet *inbox;
    double time;
};

static struct puppet puppets[RANKS];

struct receive {
    struct engine_receive receive;
    void *bytes;
};

static struct puppet *puppet_of(const struct link *link)
{
    return CONTAINER_OF(link, struct puppet, link);
}

static void add_operation(struct link *link, int peer, struct operation operation)
{
    struct operation *copy = allocate(sizeof(*copy));

    assert(peer >= 0 && peer < RANKS && operation.length <= INT32_MAX);
    *copy = operation;
    DL_APPEND(puppet_of(link)->operations, copy);
}

static void send_bytes(struct link *link, int peer, enum lane lane, const void *bytes,
                       size_t length, bool confirm, struct completion done)
{
    (void)confirm;
    add_operation(link, peer,
                  (struct operation){ .source = bytes, .length = length, .done = done });
    if (lane != LANE_PACKET)
        return;

    struct packet *packet = allocate(sizeof(*packet) + length);

    *packet = (struct packet){ .sender = link->rank, .length = length };
    memcpy(packet->words, bytes, length);
    DL_APPEND(puppets[peer].inbox, packet);
}

static void receive_segment(struct link *link, int peer, void *bytes, size_t length,
                            struct completion done)
{
    add_operation(link, peer,
                  (struct operation){ .target = bytes, .length = length, .done = done });
}

/* The buffer is touched at the last moment at which a link may. */
static void complete_operation(struct puppet *puppet, unsigned position)
{
    static unsigned char wire[SANDBOX_LARGEST_BLOCK];
    struct operation *operation = puppet->operations;

    while (position-- > 0 && operation->next != NULL)
        operation = operation->next;
    if (operation->target != NULL)
        memcpy(operation->target, wire, operation->length);
    else
        memcpy(wire, operation->source, operation->length);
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
    void *bytes = input_packet(input, input_byte(input), &length);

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
    unsigned choice = input_byte(puppet->input);

    puppet->time += 1e-5;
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
    struct receive *self = CONTAINER_OF(receive, struct receive, receive);

    self->bytes = length <= LONGEST_MESSAGE ? allocate(length) : NULL;
    return self->bytes;
}

static void end_receive(void *receive)
{
    free(((struct receive *)receive)->bytes);
    free(receive);
}

static void start_receive(struct engine *engine, int origin)
{
    struct receive *receive = allocate(sizeof(*receive));

    *receive = (struct receive){
        .receive = { .origin = origin, .place = place, .done = { end_receive, receive } }
    };
    engine_receive(engine, &receive->receive);
}

static void start_send(struct engine *engine, struct input *input)
{
    unsigned ranks = input_byte(input), style = input_byte(input);
    size_t length = (size_t)input_byte(input) << (style % 8);
    struct engine_recipient recipients[2 * RANKS];
    void *data = allocate(length);
    struct engine_message message = { .data = data,
                                      .length = length,
                                      .recipients = recipients,
                                      .wish = { style / 16 % (RAMIFY_TREE_CIRCULANT + 1), 3000 },
                                      .synchronous = (style & 8) != 0,
                                      .done = { free, data } };

    for (int i = 0; i < 2 * RANKS; i++)
        if (ranks >> i & 1)
            recipients[message.recipient_count++] = (struct engine_recipient){ .rank = i % RANKS };
    engine_send(engine, &message);
}

static void start_engines(struct input *input)
{
    static const int hosts[RANKS] = { 0, 1, 2, 2 };
    static struct engine_counters counters;
    unsigned style = input_byte(input);
    struct engine_setup setup = { .peers_listen = (style & 1) == 0,
                                  .hosts = style & 2 ? hosts : NULL,
                                  .early_limit = (uint64_t)(style >> 2 & 7) << 10,
                                  .relay_limit = (uint64_t)(style >> 5) << 10,
                                  .counters = &counters };

    for (int rank = 0; rank < RANKS; rank++) {
        puppets[rank] = (struct puppet){ .link = { .rank = rank,
                                                   .size = RANKS,
                                                   .send = send_bytes,
                                                   .receive_segment = receive_segment,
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
            start_receive(engine, (int)action);
        else if (action == RANKS)
            start_send(engine, input);
        else if (action == RANKS + 1)
            engine_flush(engine, NULL, (struct completion){ 0 });
        else if (action == RANKS + 2)
            engine_fence(engine, NULL, (struct completion){ 0 });
        else
            engine_advance(engine);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    sandbox_run(play, &(struct input){ bytes, length });
    return 0;
}
