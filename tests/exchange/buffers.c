/* Exchanges of buffers on 4 ranks: callbacks, gathering and scattering, other communicators, and
 * the end of a context. With an argument, one payload of over 2 GiB instead. */
#include <stdatomic.h>

#include "exchange/buffers.h"

enum {
    CHAIN_LENGTH = 50
};

static unsigned char bytes[LARGE];
static atomic_int links;

static void gather_and_scatter(int root)
{
    ramify_exchange *gather = create(RAMIFY_SENDERS_KNOWN), *scatter = create(RAMIFY_SENDERS_KNOWN);
    size_t length = (size_t)rank * 5000, count, total;

    fill(bytes, length, rank);
    OK(ramify_exchange_add(gather, root, bytes, length));
    if (rank == root)
        OK(ramify_exchange_expect(gather, RAMIFY_EVERY_RANK, RAMIFY_ANY_COUNT));
    OK(ramify_exchange_run(gather));
    expect_count(gather, rank == root ? (size_t)ranks : 0);
    for (int source = 0; rank == root && source < ranks; source++) {
        expect_message(gather, (size_t)source, source, (size_t)source * 5000, source);
        OK(ramify_exchange_totals(gather, source, &count, &total));
        EXPECT(count == total && total == (size_t)source * 5000, "the totals are wrong");
        OK(ramify_exchange_add(scatter, (source + 1) % ranks,
                               ramify_exchange_message(gather, (size_t)source)->data, total));
    }
    OK(ramify_exchange_expect(scatter, root, RAMIFY_ANY_COUNT));
    OK(ramify_exchange_run(scatter));
    expect_message(scatter, 0, root, (size_t)previous * 5000, previous);
    ramify_exchange_free(gather);
    ramify_exchange_free(scatter);
}

static void one_buffer_for_all(void)
{
    ramify_exchange *exchange = create(RAMIFY_SENDERS_UNKNOWN);

    fill(bytes, LARGE, 9);
    if (rank == 1)
        OK(ramify_exchange_add(exchange, RAMIFY_EVERY_RANK, bytes, LARGE));
    OK(ramify_exchange_run(exchange));
    expect_count(exchange, 1);
    expect_message(exchange, 0, 1, LARGE, 9);
    ramify_exchange_free(exchange);
}

static void many_for_one(void)
{
    ramify_exchange *exchange = create(RAMIFY_SENDERS_UNKNOWN);

    fill(bytes, LARGE, rank);
    for (size_t i = 0; i < 3000; i++)
        OK(ramify_exchange_add(exchange, next, bytes, i));
    OK(ramify_exchange_run(exchange));
    expect_count(exchange, 3000);
    for (size_t i = 0; i < 3000; i++)
        expect_message(exchange, i, previous, i, previous);
    ramify_exchange_free(exchange);
}

/* Even ranks wait for the halves' exchange first, and odd ranks for the world's. */
static void two_communicators(void)
{
    ramify_exchange *exchanges[2] = { create(RAMIFY_SENDERS_UNKNOWN) };
    ramify_request *requests[2];
    ramify_context *half;
    MPI_Comm comm;

    OK(MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, &comm));
    OK(ramify_init(comm, &half));
    OK(ramify_exchange_create(half, RAMIFY_SENDERS_UNKNOWN, &exchanges[1]));
    fill(bytes, 4000, rank);
    OK(ramify_exchange_add(exchanges[0], next, bytes, 4000));
    OK(ramify_exchange_add(exchanges[1], 1 - rank % 2, bytes, 3000));
    for (int i = 0; i < 2; i++)
        OK(ramify_exchange_start(exchanges[(i + rank) % 2], NULL, NULL, &requests[i]));
    while (ramify_test(requests[1], NULL) == RAMIFY_PENDING)
        nap(1);
    OK(ramify_wait(requests[0], NULL));
    OK(ramify_finalize(half));
    OK(MPI_Comm_free(&comm));
    expect_message(exchanges[0], 0, previous, 4000, previous);
    expect_message(exchanges[1], 0, 1 - rank % 2, 3000, rank ^ 1);
    for (int i = 0; i < 2; i++) {
        ramify_request_free(requests[i]);
        ramify_exchange_free(exchanges[i]);
    }
}

static void extend_chain(ramify_status status, size_t length, void *finished)
{
    if (finished != NULL) {
        EXPECT(status == RAMIFY_OK && length == 2000, "status %d, length %zu", status, length);
        expect_message(finished, 0, previous, 2000, previous);
        ramify_exchange_free(finished);
        if (++links == CHAIN_LENGTH)
            return;
    }

    ramify_exchange *exchange = create(RAMIFY_SENDERS_UNKNOWN);

    OK(ramify_exchange_add(exchange, next, bytes, 2000));
    OK(ramify_exchange_start(exchange, extend_chain, exchange, NULL));
}

static void huge(void)
{
    size_t length = (UINT64_C(2) << 30) + 4096 + 8, stride = 4099 * sizeof(uint64_t);
    ramify_exchange *exchange = create(RAMIFY_SENDERS_UNKNOWN);
    uint64_t *words = rank == 0 ? allocate(length) : NULL;

    for (size_t back = 8; rank == 0 && back <= length; back += stride)
        words[(length - back) / 8] = back;
    if (rank == 0)
        OK(ramify_exchange_add(exchange, 1, words, length));
    OK(ramify_exchange_run(exchange));
    free(words);
    expect_count(exchange, rank == 1);
    for (size_t back = 8; rank == 1 && back <= length; back += stride) {
        const ramify_message *message = ramify_exchange_message(exchange, 0);

        EXPECT(message->length == length &&
                   ((uint64_t *)message->data)[(length - back) / 8] == back,
               "the word %zu bytes from the end is wrong", back);
    }
    ramify_exchange_free(exchange);
}

int main(int argc, char *argv[])
{
    (void)argv;
    start(argc > 1 ? 2 : 4);
    if (argc > 1) {
        huge();
        return finish();
    }
    gather_and_scatter(0);
    gather_and_scatter(3);
    one_buffer_for_all();
    many_for_one();
    two_communicators();
    fill(bytes, 2000, rank);
    extend_chain(RAMIFY_OK, 0, NULL);
    finish();
    EXPECT(links == CHAIN_LENGTH, "only %d exchanges ran before the end", links);
    return EXIT_SUCCESS;
}
