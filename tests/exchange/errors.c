/* On 4 ranks, mistakes in exchanges are errors that leave no peer hanging. With an argument, the
 * ranks disagree on whether senders are known. */
#include "exchange/buffers.h"

enum {
    GUARD = 64
};

static unsigned char bytes[LARGE], arena[LARGE + GUARD];
static bool has_tried_to_block;

static void ends_with(ramify_exchange *exchange, ramify_status status, size_t messages)
{
    RETURNS(status, ramify_exchange_run(exchange));
    expect_count(exchange, messages);
    ramify_exchange_free(exchange);
}

static ramify_exchange *create_ring(ramify_senders senders, size_t expected)
{
    ramify_exchange *exchange = create(senders);

    if (senders == RAMIFY_SENDERS_KNOWN)
        OK(ramify_exchange_expect(exchange, previous, expected));
    return exchange;
}

static void bad_rank(ramify_senders senders, int bad)
{
    ramify_exchange *exchange = create_ring(senders, LARGE);
    bool is_told = rank == 2 && senders == RAMIFY_SENDERS_KNOWN;

    RETURNS(rank == 1 ? RAMIFY_ERR_INVALID : RAMIFY_OK,
            ramify_exchange_add(exchange, rank == 1 ? bad : next, bytes, LARGE));
    ends_with(exchange,
              rank == 1 ? RAMIFY_ERR_INVALID
              : is_told ? RAMIFY_ERR_PEER
                        : RAMIFY_OK,
              rank != 2);
}

static void bad_buffer(ramify_senders senders, const void *data, size_t length)
{
    ramify_exchange *exchange = create_ring(senders, RAMIFY_ANY_COUNT);

    RETURNS(rank == 1 ? RAMIFY_ERR_INVALID : RAMIFY_OK,
            ramify_exchange_add(exchange, next, rank == 1 ? data : bytes, rank == 1 ? length : 77));
    OK(ramify_exchange_add(exchange, next, NULL, 0));
    ends_with(exchange,
              rank == 1   ? RAMIFY_ERR_INVALID
              : rank == 2 ? RAMIFY_ERR_PEER
                          : RAMIFY_OK,
              rank == 2 ? 1 : 2);
}

static void *in_arena(const ramify_message *message, void *room)
{
    return message->length <= *(size_t *)room ? arena : NULL;
}

/* Rank 2 has room for `room` bytes, and everybody is sent `length`. */
static void no_room(ramify_senders senders, size_t length, size_t room, ramify_status status)
{
    size_t mine = rank == 2 ? room : length;
    ramify_exchange *exchange = create_ring(senders, status == RAMIFY_ERR_MISMATCH ? mine : length);

    fill(arena, sizeof(arena), 1);
    OK(ramify_exchange_set_allocator(exchange, in_arena, &mine));
    OK(ramify_exchange_add(exchange, next, bytes, length));
    ends_with(exchange, rank == 2 ? status : RAMIFY_OK, rank != 2);
    if (rank == 2)
        verify(arena, sizeof(arena), 1);
    else
        EXPECT(arena[length] == pattern(1, length), "the byte after the message was written");
}

static void wrong_number(int sent)
{
    ramify_exchange *exchange = create_ring(RAMIFY_SENDERS_KNOWN, 5000);

    OK(ramify_exchange_expect(exchange, previous, 5000));
    for (int i = 0; i < (rank == 1 ? sent : 2); i++)
        OK(ramify_exchange_add(exchange, next, bytes, 5000));
    ends_with(exchange, rank == 2 ? RAMIFY_ERR_MISMATCH : RAMIFY_OK, rank == 2 && sent < 2 ? 1 : 2);
}

static void try_to_block(ramify_status status, size_t length, void *exchange)
{
    (void)status, (void)length;
    RETURNS(RAMIFY_ERR_INVALID, ramify_exchange_run(exchange));
    has_tried_to_block = true;
}

static void blocking_in_a_callback(void)
{
    ramify_exchange *first = create(RAMIFY_SENDERS_UNKNOWN),
                    *second = create(RAMIFY_SENDERS_UNKNOWN);
    ramify_request *request;

    OK(ramify_exchange_start(first, try_to_block, second, &request));
    ramify_exchange_free(first);
    OK(ramify_wait(request, NULL));
    EXPECT(has_tried_to_block, "the callback did not run");
    ramify_request_free(request);
    ends_with(second, RAMIFY_OK, 0);
}

static void misuse(void)
{
    ramify_exchange *exchange = create(RAMIFY_SENDERS_UNKNOWN), *none;

    RETURNS(RAMIFY_ERR_INVALID, ramify_exchange_create(NULL, RAMIFY_SENDERS_KNOWN, &none));
    RETURNS(RAMIFY_ERR_INVALID, ramify_exchange_create(context, (ramify_senders)2, &none));
    RETURNS(RAMIFY_ERR_INVALID, ramify_exchange_run(NULL));
    RETURNS(RAMIFY_ERR_INVALID, ramify_exchange_totals(exchange, 0, NULL, NULL));
    RETURNS(RAMIFY_ERR_INVALID, ramify_exchange_expect(exchange, 0, 1));
    RETURNS(RAMIFY_ERR_INVALID, ramify_exchange_run(exchange));
    RETURNS(RAMIFY_ERR_INVALID, ramify_exchange_add(exchange, 0, bytes, 1));
    RETURNS(RAMIFY_ERR_INVALID, ramify_exchange_totals(exchange, ranks, NULL, NULL));
    ends_with(exchange, RAMIFY_ERR_INVALID, 0);

    exchange = create(RAMIFY_SENDERS_KNOWN);
    RETURNS(RAMIFY_ERR_INVALID, ramify_exchange_expect(exchange, ranks, 1));
    ends_with(exchange, RAMIFY_ERR_INVALID, 0);
    ramify_exchange_free(create(RAMIFY_SENDERS_UNKNOWN)); /* never started, so it does not count */
}

static void absent_rank(void)
{
    ramify_exchange *exchange = create(RAMIFY_SENDERS_UNKNOWN);
    ramify_request *request = NULL;

    OK(ramify_exchange_add(exchange, next, bytes, LARGE));
    if (rank != 3)
        OK(ramify_exchange_start(exchange, NULL, NULL, &request));
    OK(ramify_finalize(context));
    if (rank != 3)
        RETURNS(RAMIFY_CANCELLED, ramify_wait(request, NULL));
    ramify_request_free(request);
    ramify_exchange_free(exchange);
}

int main(int argc, char *argv[])
{
    (void)argv;
    start(4);
    if (argc > 1) {
        ramify_exchange *exchange =
            rank == 0 ? create_ring(RAMIFY_SENDERS_KNOWN, 1) : create(RAMIFY_SENDERS_UNKNOWN);

        OK(ramify_exchange_add(exchange, next, bytes, 1));
        return ramify_exchange_run(exchange);
    }
    for (ramify_senders senders = 0; senders <= RAMIFY_SENDERS_KNOWN; senders++) {
        bad_rank(senders, ranks);
        bad_rank(senders, -7);
        bad_buffer(senders, NULL, 77);
        bad_buffer(senders, bytes, ((size_t)1 << 48) + 1);
        bad_buffer(senders, bytes, SIZE_MAX);
        no_room(senders, 100, 99, RAMIFY_ERR_NO_MEMORY);
        no_room(senders, LARGE, 99, RAMIFY_ERR_NO_MEMORY);
    }
    no_room(RAMIFY_SENDERS_KNOWN, 100, 99, RAMIFY_ERR_MISMATCH);
    no_room(RAMIFY_SENDERS_KNOWN, 100, 101, RAMIFY_ERR_MISMATCH);
    no_room(RAMIFY_SENDERS_KNOWN, LARGE, 3000, RAMIFY_ERR_MISMATCH);
    wrong_number(1);
    wrong_number(3);
    blocking_in_a_callback();
    misuse();
    absent_rank();
    OK(MPI_Finalize());
    return EXIT_SUCCESS;
}
