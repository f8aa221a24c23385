/* patterns ROUNDS [serialized]: seeded random exchanges give what MPI_Alltoallv() gives, with 32 in
 * flight, awaited in any order, beside a slow rank and multicasts. */
#include <string.h>

#include <ramify.h>

#include "exchange/fake_hosts.h"

enum {
    IN_FLIGHT = 32,
    MOST_MESSAGES = 6,
    MOST_RANKS = 16,
    MULTICAST_LENGTH = 100003,
};

enum kind {
    UNKNOWN,
    KNOWN_SENDERS,
    KNOWN_LENGTHS,
    KINDS
};

struct message {
    int to, length, value;
};

/* Any rank can work out what any other sends. */
struct outgoing {
    int count;
    struct message messages[MOST_MESSAGES];
};

struct flight {
    int round;
    ramify_exchange *exchange;
    ramify_request *request;
    unsigned char *buffers[MOST_MESSAGES];
    bool allocates;
};

static ramify_context *context;

static struct outgoing outgoing_of(int round, int sender)
{
    static const int longest[] = { 1, 9, 200, 1100, 1100, 3000, 70000 };
    uint64_t seed = scramble((uint64_t)round * MOST_RANKS + (uint64_t)sender + 1);
    struct outgoing outgoing = { .count = draw(&seed, MOST_MESSAGES + 1) };

    for (int i = 0; i < outgoing.count; i++) {
        struct message *message = &outgoing.messages[i];

        if (i > 0 && draw(&seed, 3) == 0) { /* the same buffer again */
            *message = message[-1];
        } else {
            message->length = draw(&seed, longest[draw(&seed, COUNT(longest))]);
            message->value = draw(&seed, 1 << 20);
        }
        message->to = draw(&seed, ranks);
    }
    return outgoing;
}

static void *own_memory(const ramify_message *message, void *unused)
{
    (void)unused;
    EXPECT(message->length > 0, "the allocator was asked for nothing");
    return allocate(message->length);
}

static void expect_senders(const struct flight *flight, bool with_lengths)
{
    for (int sender = ranks - 1; sender >= 0; sender--) {
        struct outgoing outgoing = outgoing_of(flight->round, sender);

        for (int i = 0; i < outgoing.count; i++) {
            if (outgoing.messages[i].to != rank)
                continue;
            OK(ramify_exchange_expect(flight->exchange, sender,
                                      with_lengths ? (size_t)outgoing.messages[i].length
                                                   : RAMIFY_ANY_COUNT));
            if (!with_lengths)
                break;
        }
    }
}

static void take_off(struct flight *flight, int round)
{
    struct outgoing outgoing = outgoing_of(round, rank);
    enum kind kind = (enum kind)(scramble((uint64_t)round) % KINDS);
    const unsigned char *buffer = NULL;

    *flight = (struct flight){ .round = round, .allocates = (round + rank) % 2 == 0 };
    OK(ramify_exchange_create(context,
                              kind == UNKNOWN ? RAMIFY_SENDERS_UNKNOWN : RAMIFY_SENDERS_KNOWN,
                              &flight->exchange));
    for (int i = 0; i < outgoing.count; i++) {
        const struct message *message = &outgoing.messages[i];

        if (i == 0 || message->value != message[-1].value ||
            message->length != message[-1].length) {
            buffer = flight->buffers[i] = allocate((size_t)message->length);
            fill(flight->buffers[i], (size_t)message->length, message->value);
        }
        OK(ramify_exchange_add(flight->exchange, message->to, buffer, (size_t)message->length));
    }
    if (kind != UNKNOWN)
        expect_senders(flight, kind == KNOWN_LENGTHS);
    if (flight->allocates)
        OK(ramify_exchange_set_allocator(flight->exchange, own_memory, NULL));
    if (round % 5 > 1)
        OK(ramify_exchange_set_priority(flight->exchange, round % 5));
    OK(ramify_exchange_start(flight->exchange, NULL, NULL, &flight->request));
}

/* Each message as its length and then its bytes, so that empty ones and boundaries show. */
static int serialise(unsigned char *stream, int length, const void *bytes)
{
    memcpy(stream, &length, sizeof(length));
    if (length > 0)
        memcpy(stream + sizeof(length), bytes, (size_t)length);
    return (int)sizeof(length) + length;
}

static unsigned char *ask_mpi(int round, int counts[], int offsets[])
{
    static unsigned char sent[MOST_MESSAGES * 70004], bytes[70000];
    struct outgoing outgoing = outgoing_of(round, rank);
    int sent_counts[MOST_RANKS], sent_offsets[MOST_RANKS], end = 0;

    for (int to = 0; to < ranks; to++) {
        sent_offsets[to] = end;
        for (const struct message *m = outgoing.messages; m < outgoing.messages + outgoing.count;
             m++)
            if (m->to == to) {
                fill(bytes, (size_t)m->length, m->value);
                end += serialise(sent + end, m->length, bytes);
            }
        sent_counts[to] = end - sent_offsets[to];
    }
    OK(MPI_Alltoall(sent_counts, 1, MPI_INT, counts, 1, MPI_INT, MPI_COMM_WORLD));
    offsets[0] = 0;
    for (int from = 0; from < ranks; from++)
        offsets[from + 1] = offsets[from] + counts[from];

    unsigned char *received = allocate((size_t)offsets[ranks]);

    OK(MPI_Alltoallv(sent, sent_counts, sent_offsets, MPI_BYTE, received, counts, offsets, MPI_BYTE,
                     MPI_COMM_WORLD));
    return received;
}

static void compare_with_mpi(struct flight *flight)
{
    static unsigned char stream[70004];
    int counts[MOST_RANKS], offsets[MOST_RANKS + 1], end = 0;
    unsigned char *expected = ask_mpi(flight->round, counts, offsets);
    const ramify_message *message;

    for (size_t i = 0; (message = ramify_exchange_message(flight->exchange, i)) != NULL; i++) {
        int length = serialise(stream, (int)message->length, message->data);

        EXPECT(end >= offsets[message->source] && end + length <= offsets[message->source + 1] &&
                   memcmp(stream, expected + end, (size_t)length) == 0,
               "round %d: message %zu, from rank %d, differs", flight->round, i, message->source);
        end += length;
        if (flight->allocates)
            free(message->data);
    }
    EXPECT(end == offsets[ranks], "round %d: %d of %d bytes came", flight->round, end,
           offsets[ranks]);
    ramify_exchange_free(flight->exchange);
    free(expected);
}

static void land(struct flight *flight)
{
    OK(ramify_wait(flight->request, NULL));
    ramify_request_free(flight->request);
    flight->request = NULL;
    for (int i = 0; i < MOST_MESSAGES; i++)
        free(flight->buffers[i]);
}

static ramify_request *start_multicast(int round, unsigned char *bytes)
{
    int root = round / IN_FLIGHT % ranks;
    ramify_request *request;
    ramify_group *world;

    if (rank != root) {
        OK(ramify_receive(context, bytes, MULTICAST_LENGTH, root, TAG, NULL, NULL, &request));
        return request;
    }
    fill(bytes, MULTICAST_LENGTH, round);
    OK(ramify_group_world(context, &world));
    OK(ramify_multicast_group(context, bytes, MULTICAST_LENGTH, world, TAG, 2, NULL, NULL,
                              &request));
    ramify_group_free(world);
    return request;
}

/* MPI is asked only afterwards: it would keep the ranks in step. */
static void fly(struct flight flights[], int first, int count)
{
    static unsigned char bytes[MULTICAST_LENGTH];
    uint64_t seed = scramble((uint64_t)first * MOST_RANKS + (uint64_t)rank);
    int aloft[IN_FLIGHT], aloft_count = 0;
    ramify_request *multicast = start_multicast(first, bytes);

    for (int i = 0; i < count; i++) {
        if (rank == ranks / 2 && i % IN_FLIGHT == 3)
            nap(3);
        take_off(&flights[i], first + i);
        aloft[aloft_count++] = i;
        if (aloft_count < IN_FLIGHT && i < count - 1)
            continue;
        while (aloft_count > 0) {
            int chosen = draw(&seed, aloft_count);

            land(&flights[aloft[chosen]]);
            aloft[chosen] = aloft[--aloft_count];
        }
    }
    OK(ramify_wait(multicast, NULL));
    ramify_request_free(multicast);
    verify(bytes, MULTICAST_LENGTH, first);
}

int main(int argc, char *argv[])
{
    static struct flight flights[3 * IN_FLIGHT];
    int rounds = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;

    start_mpi(ANY_RANKS, argc > 2 ? MPI_THREAD_SERIALIZED : MPI_THREAD_MULTIPLE);
    EXPECT(rounds > 0 && ranks <= MOST_RANKS, "give a number of rounds, on up to 16 ranks");
    OK(ramify_init(MPI_COMM_WORLD, &context));
    for (int first = 0; first < rounds; first += COUNT(flights)) {
        fly(flights, first, COUNT(flights));
        for (int i = 0; i < COUNT(flights); i++)
            compare_with_mpi(&flights[i]);
    }
    OK(ramify_finalize(context));
    OK(MPI_Finalize());
    return EXIT_SUCCESS;
}
