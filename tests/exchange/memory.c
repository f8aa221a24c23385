/* On 3 ranks, rank 2 has no memory for one message, and everything else still arrives. */
#include <sys/resource.h>

#include "exchange/buffers.h"

enum {
    HEADROOM = 64 << 20,
    TOO_LONG = 2 * HEADROOM,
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
    if (rank == 2)
        OK(setrlimit(RLIMIT_AS, &former));
    free(too_long);
    return finish();
}
