/* The engine's interface on 6 ranks. With an argument, it runs under MPI_THREAD_SERIALIZED. */
#include <stdatomic.h>
#include <string.h>

#include <ramify.h>

#include "support/expect.h"

enum {
    RANKS = 6
};

static ramify_context *context;

static void finish(ramify_request *request, ramify_status status, size_t length)
{
    size_t reported = SIZE_MAX;

    RETURNS(status, ramify_wait(request, &reported));
    EXPECT(reported == length, "the length is %zu, not %zu", reported, length);
    RETURNS(status, ramify_test(request, NULL));
    ramify_request_free(request);
}

static ramify_request *post(void *buffer, size_t capacity, int origin, uint64_t tag)
{
    ramify_request *request;

    OK(ramify_receive(context, buffer, capacity, origin, tag, NULL, NULL, &request));
    return request;
}

static void expect_message(int origin, uint64_t tag, size_t length, int value)
{
    unsigned char *bytes = allocate(length + 1);

    finish(post(bytes, length + 1, origin, tag), RAMIFY_OK, length);
    verify(bytes, length, value);
    EXPECT(bytes[length] == 0, "the byte after the message was written");
    free(bytes);
}

static void free_bytes(ramify_status status, size_t length, void *bytes)
{
    (void)length;
    OK(status);
    free(bytes);
}

static void send_value(int to, uint64_t tag, size_t length, int value)
{
    unsigned char *bytes = allocate(length);

    fill(bytes, length, value);
    OK(ramify_send(context, bytes, length, to, tag, 0, free_bytes, bytes, NULL));
}

/* To every rank, the origin included, each under a tag of its own. */
static void multicast(int origin, size_t length, int value)
{
    if (rank == origin) {
        unsigned char *bytes = allocate(length);
        ramify_recipient recipients[RANKS];

        for (int to = 0; to < RANKS; to++)
            recipients[to] = (ramify_recipient){ to, to % 3, UINT64_MAX - (uint64_t)to };
        fill(bytes, length, value);
        OK(ramify_multicast(context, bytes, length, recipients, RANKS, free_bytes, bytes, NULL));
    }
    expect_message(origin, UINT64_MAX - (uint64_t)rank, length, value);
}

static void every_tree_delivers_every_length(void)
{
    static const size_t lengths[] = { 0, 1, 2048, 2049, 65536, LARGE };

    for (int tree = RAMIFY_TREE_AUTO; tree <= RAMIFY_TREE_CIRCULANT; tree++) {
        OK(ramify_set_tree(context, (ramify_tree)tree));
        for (int i = 0; i < COUNT(lengths); i++)
            multicast((tree + i) % RANKS, lengths[i], tree * COUNT(lengths) + i);
    }
}

static void tags_have_64_bits(void)
{
    for (int bit = 0; bit < 64; bit++)
        send_value((rank + 1) % RANKS, UINT64_C(1) << bit, 100, bit);
    for (int bit = 63; bit >= 0; bit--)
        expect_message((rank + RANKS - 1) % RANKS, UINT64_C(1) << bit, 100, bit);
}

static void a_cancelled_receive_takes_no_message(void)
{
    unsigned char byte = 0;
    ramify_request *request = post(&byte, 1, rank, TAG);

    RETURNS(RAMIFY_PENDING, ramify_test(request, NULL));
    OK(ramify_cancel(request));
    finish(request, RAMIFY_CANCELLED, 0);
    send_value(rank, TAG, 1, 1);
    request = post(&byte, 1, rank, TAG);
    OK(ramify_wait(request, NULL));
    OK(ramify_cancel(request));
    finish(request, RAMIFY_OK, 1);
    verify(&byte, 1, 1);
}

static void a_long_message_leaves_the_buffer_and_the_next_message(void)
{
    unsigned char bytes[100];

    fill(bytes, sizeof(bytes), 3);
    send_value(rank ^ 1, TAG, LARGE, 1);
    send_value(rank ^ 1, TAG, 50, 2);
    finish(post(bytes, 50, rank ^ 1, TAG), RAMIFY_ERR_TRUNCATED, LARGE);
    verify(bytes, sizeof(bytes), 3);
    expect_message(rank ^ 1, TAG, 50, 2);
}

static void bad_arguments_are_refused(void)
{
    ramify_recipient recipients[] = { { .rank = 0 }, { .rank = RANKS } };
    ramify_request *request = NULL;
    char byte = 0;

    RETURNS(RAMIFY_ERR_INVALID,
            ramify_multicast(context, &byte, 1, recipients, 2, NULL, NULL, &request));
    RETURNS(RAMIFY_ERR_INVALID,
            ramify_multicast(context, &byte, 1, recipients, SIZE_MAX, NULL, NULL, &request));
    RETURNS(RAMIFY_ERR_INVALID, ramify_send(context, NULL, 1, 0, TAG, 0, NULL, NULL, &request));
    RETURNS(RAMIFY_ERR_INVALID, ramify_receive(context, &byte, 1, -7, TAG, NULL, NULL, &request));
    RETURNS(RAMIFY_ERR_INVALID, ramify_set_tree(context, (ramify_tree)99));
    EXPECT(request == NULL, "a refused call wrote its request");
    OK(ramify_multicast(context, &byte, 1, NULL, 0, NULL, NULL, &request));
    RETURNS(RAMIFY_ERR_INVALID, ramify_cancel(request));
    finish(request, RAMIFY_OK, 1);
}

enum {
    LAPS = 20,
    RING_TAG = 1000
};
static atomic_int laps;

/* Callbacks alone keep a token going round, while every rank is in ramify_finalize(). */
static void pass_token(ramify_status status, size_t length, void *unused)
{
    (void)length, (void)unused;
    OK(status);
    RETURNS(RAMIFY_ERR_INVALID, ramify_finalize(context));
    if (++laps < LAPS)
        OK(ramify_receive(context, NULL, 0, (rank + RANKS - 1) % RANKS, RING_TAG, pass_token, NULL,
                          NULL));
    if (laps < LAPS || rank != 0)
        send_value((rank + 1) % RANKS, RING_TAG, 0, 0);
}

static void finalizing_waits_for_callbacks_and_cancels_the_rest(void)
{
    ramify_request *unmatched = post(NULL, 0, 0, TAG);

    OK(ramify_receive(context, NULL, 0, (rank + RANKS - 1) % RANKS, RING_TAG, pass_token, NULL,
                      NULL));
    if (rank == 0)
        send_value(1, RING_TAG, 0, 0);
    OK(ramify_finalize(context));
    EXPECT(laps == LAPS, "the token made %d laps", (int)laps);
    finish(unmatched, RAMIFY_CANCELLED, 0);
}

int main(int argc, char **argv)
{
    (void)argv;
    RETURNS(RAMIFY_ERR_INVALID, ramify_init(MPI_COMM_WORLD, &context));
    start_mpi(RANKS, argc > 1 ? MPI_THREAD_SERIALIZED : MPI_THREAD_MULTIPLE);
    RETURNS(RAMIFY_ERR_INVALID, ramify_init(MPI_COMM_NULL, &context));
    OK(ramify_init(MPI_COMM_WORLD, &context));
    every_tree_delivers_every_length();
    tags_have_64_bits();
    a_cancelled_receive_takes_no_message();
    a_long_message_leaves_the_buffer_and_the_next_message();
    if (rank == 0)
        bad_arguments_are_refused();
    finalizing_waits_for_callbacks_and_cancels_the_rest();
    OK(MPI_Finalize());
    return EXIT_SUCCESS;
}
