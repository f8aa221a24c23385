/* On 2 ranks, under RAMIFY_EARLY_LIMIT=1M: rank 0 runs ahead, and rank 1's memory stays flat. */
#include "exchange/buffers.h"

enum {
    SIZE = 1000, /* small enough to go in a manifest */
    MESSAGES = 32000,
    HEAD_START = 800, /* milliseconds */
    SLOW_ROUNDS = 200,
    MOST_KIB = 12 << 10,
};

static unsigned char bytes[SIZE];

static ramify_exchange *create_one_way(ramify_senders senders, int messages)
{
    ramify_exchange *exchange = create(senders);

    for (int i = 0; rank == 0 && i < messages; i++)
        OK(ramify_exchange_add(exchange, 1, bytes, SIZE));
    if (rank == 1 && senders == RAMIFY_SENDERS_KNOWN)
        OK(ramify_exchange_expect(exchange, 0, RAMIFY_ANY_COUNT));
    return exchange;
}

static void check_and_free(ramify_exchange *exchange, int messages)
{
    expect_count(exchange, rank == 1 ? (size_t)messages : 0);
    for (int i = 0; rank == 1 && i < messages; i++)
        expect_message(exchange, (size_t)i, 0, SIZE, 1);
    ramify_exchange_free(exchange);
}

static void expect_flat(long baseline)
{
    long growth = resident_kib() - baseline;

    EXPECT(rank == 0 || growth < MOST_KIB, "resident memory grew by %ld KiB", growth);
}

static void many_exchanges(void)
{
    long baseline = resident_kib();

    /* In the slow rounds alone, rank 0 may get room just as fast as it asks, and is never declined.
     */
    nap(rank == 1 ? HEAD_START : 0);
    for (int round = 0; round < MESSAGES; round++) {
        ramify_exchange *exchange = create_one_way(RAMIFY_SENDERS_KNOWN, 1);

        OK(ramify_exchange_run(exchange));
        check_and_free(exchange, 1);
        if (rank == 1 && round < SLOW_ROUNDS) {
            nap(2);
            expect_flat(baseline);
        }
    }
}

static void one_exchange(ramify_senders senders)
{
    ramify_exchange *exchange = create_one_way(senders, MESSAGES);
    long baseline = resident_kib();
    ramify_request *request = NULL, *token;

    /* Headers keep their order, so the manifest's has come when the token has. */
    if (rank == 0) {
        OK(ramify_exchange_start(exchange, NULL, NULL, &request));
        OK(ramify_send(context, NULL, 0, 1, TAG, 0, NULL, NULL, &token));
    } else {
        OK(ramify_receive(context, NULL, 0, 0, TAG, NULL, NULL, &token));
    }
    OK(ramify_wait(token, NULL));
    ramify_request_free(token);
    if (rank == 1)
        nap(300);
    expect_flat(baseline);
    OK(MPI_Barrier(MPI_COMM_WORLD));
    OK(rank == 0 ? ramify_wait(request, NULL) : ramify_exchange_run(exchange));
    ramify_request_free(request);
    check_and_free(exchange, MESSAGES);
}

int main(int argc, char *argv[])
{
    start(2);
    fill(bytes, SIZE, 1);
    if (argc == 1)
        many_exchanges();
    else
        one_exchange(strcmp(argv[1], "known") == 0 ? RAMIFY_SENDERS_KNOWN : RAMIFY_SENDERS_UNKNOWN);
    return finish();
}
