/* On 3 ranks, rank 2 has no memory for some messages, and everything else still arrives. */
#include <sys/resource.h>

#include "exchange/buffers.h"

enum {
    HEADROOM = 64 << 20,
    TOO_LONG = 2 * HEADROOM,
    PART = 4 << 20,              /* the longest that is one MPI message */
    PARTS = TOO_LONG / PART / 2, /* from each of two ranks */
};

static unsigned char bytes[LARGE];

static struct rlimit limit_address_space(void)
{
    char pages[32];
    struct rlimit former;
    FILE *usage = fopen("/proc/self/statm", "r");

    EXPECT(usage != NULL && fgets(pages, sizeof(pages), usage) != NULL, "cannot read our size");
    OK(fclose(usage));
    OK(getrlimit(RLIMIT_AS, &former));

    rlim_t used = strtoull(pages, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE);

    OK(setrlimit(RLIMIT_AS, &(struct rlimit){ used + HEADROOM, former.rlim_max }));
    return former;
}

/* A start only hands the exchange to the progress thread, which takes requests in order. */
static void await_earlier_starts(void)
{
    ramify_request *request;

    OK(ramify_send(context, NULL, 0, rank, TAG, 0, NULL, NULL, NULL));
    OK(ramify_receive(context, NULL, 0, rank, TAG, NULL, NULL, &request));
    OK(ramify_wait(request, NULL));
    ramify_request_free(request);
}

static void run_short(ramify_senders senders, const void *too_long)
{
    ramify_exchange *exchange = create(senders);
    ramify_request *request;

    if (rank == 1)
        OK(ramify_exchange_add(exchange, next, too_long, TOO_LONG));
    OK(ramify_exchange_add(exchange, next, bytes, LARGE));
    if (senders == RAMIFY_SENDERS_KNOWN)
        OK(ramify_exchange_expect(exchange, previous, RAMIFY_ANY_COUNT));

    /* The sender goes last: a payload that came before its exchange would have to be kept. */
    if (rank == 1)
        OK(MPI_Barrier(MPI_COMM_WORLD));
    OK(ramify_exchange_start(exchange, NULL, NULL, &request));
    if (rank != 1) {
        await_earlier_starts();
        OK(MPI_Barrier(MPI_COMM_WORLD));
    }
    RETURNS(rank == 2 ? RAMIFY_ERR_NO_MEMORY : RAMIFY_OK, ramify_wait(request, NULL));
    expect_count(exchange, 1);
    expect_message(exchange, 0, previous, LARGE, previous);
    ramify_request_free(request);
    ramify_exchange_free(exchange);
}

static void *refuse_parts(const ramify_message *message, void *room)
{
    return message->length < PART ? room : NULL;
}

/* Each part would fit, but not all of them. A second exchange is in flight behind them. */
static void run_short_in_parts(const char *parts, ramify_allocator allocator)
{
    static unsigned char room[LARGE];
    ramify_exchange *first = create(RAMIFY_SENDERS_UNKNOWN),
                    *second = create(RAMIFY_SENDERS_UNKNOWN);
    ramify_request *request;

    for (size_t i = 0; rank < 2 && i < PARTS; i++)
        OK(ramify_exchange_add(first, 2, parts + i * PART, PART));
    OK(ramify_exchange_add(second, next, bytes, LARGE));
    OK(ramify_exchange_set_allocator(first, allocator, NULL));
    OK(ramify_exchange_set_allocator(second, refuse_parts, room));
    OK(ramify_exchange_start(first, NULL, NULL, &request));
    OK(ramify_exchange_run(second));
    expect_message(second, 0, previous, LARGE, previous);
    RETURNS(rank == 2 ? RAMIFY_ERR_NO_MEMORY : RAMIFY_OK, ramify_wait(request, NULL));
    EXPECT((ramify_exchange_count(first) > 0) == (rank == 2 && allocator == NULL), "%zu parts came",
           ramify_exchange_count(first));
    ramify_request_free(request);
    ramify_exchange_free(first);
    ramify_exchange_free(second);
}

int main(void)
{
    void *too_long = allocate(TOO_LONG);
    struct rlimit former = { 0 };

    start(3);
    fill(bytes, LARGE, rank);
    if (rank == 2)
        former = limit_address_space();
    run_short(RAMIFY_SENDERS_UNKNOWN, too_long);
    run_short(RAMIFY_SENDERS_KNOWN, too_long);
    run_short_in_parts(too_long, refuse_parts);
    run_short_in_parts(too_long, NULL);
    if (rank == 2)
        OK(setrlimit(RLIMIT_AS, &former));
    free(too_long);
    return finish();
}
