/* On 3 ranks, rank 0 and the others disagree on who sends to it. The argument names the scenario.
 */
#include "exchange/buffers.h"

enum {
    LONG_WAIT = 200, /* in milliseconds: a waiting rank has asked by then */
    MANY = 3000,     /* small messages, whose manifest is over the early limit */
    SMALL = 1000,
    HUGE_SIZE = 4 << 20,
};

static unsigned char bytes[HUGE_SIZE];

/* Rank 0 expects both others. */
static ramify_exchange *create_gather(int messages)
{
    ramify_exchange *exchange = create(RAMIFY_SENDERS_KNOWN);

    for (int i = 0; rank > 0 && i < messages; i++)
        OK(ramify_exchange_add(exchange, 0, bytes, SMALL));
    for (int source = 1; rank == 0 && source < ranks; source++)
        OK(ramify_exchange_expect(exchange, source, RAMIFY_ANY_COUNT));
    return exchange;
}

static void gather(int messages, ramify_status status, size_t gathered)
{
    ramify_exchange *exchange = create_gather(messages);

    RETURNS(rank == 0 ? status : RAMIFY_OK, ramify_exchange_run(exchange));
    expect_count(exchange, rank == 0 ? gathered : 0);
    for (size_t i = 0; rank == 0 && i < gathered; i++)
        verify(ramify_exchange_message(exchange, i)->data, SMALL, 1);
    ramify_exchange_free(exchange);
}

/* Rank 2 starts without sending: before it is asked, and after. Nobody is closing meanwhile. */
static void silent(void)
{
    for (unsigned delay = 0; delay <= LONG_WAIT; delay += LONG_WAIT) {
        nap(rank == 2 ? delay : 0);
        gather(rank == 1, RAMIFY_ERR_MISMATCH, 1);
        OK(MPI_Barrier(MPI_COMM_WORLD));
    }
    gather(1, RAMIFY_OK, 2);
}

/* Rank 2 finalizes instead, likewise. */
static void absent(unsigned delay)
{
    if (rank == 2)
        nap(delay);
    else
        gather(1, RAMIFY_ERR_MISMATCH, 1);
}

/* Rank 2's answer overtakes the bytes of its manifest. */
static void slow(void)
{
    nap(rank == 2 ? LONG_WAIT : 0);
    gather(MANY, RAMIFY_OK, (size_t)2 * MANY);
}

static void send_late(ramify_status status, size_t length, void *exchange)
{
    (void)length;
    OK(status);
    OK(ramify_exchange_start(exchange, NULL, NULL, NULL));
    ramify_exchange_free(exchange);
}

/* Rank 2 is finalizing when it is asked, but a callback has yet to send its message. */
static void callback(void)
{
    if (rank == 2) {
        OK(ramify_receive(context, NULL, 0, 1, TAG, send_late, create_gather(1), NULL));
        return;
    }
    if (rank == 1) {
        nap(LONG_WAIT);
        OK(ramify_send(context, NULL, 0, 2, TAG, 0, NULL, NULL, NULL));
    }
    gather(1, RAMIFY_OK, 2);
}

/* Rank 2 sends more than the early limit to an exchange that has completed. */
static void unexpected(void)
{
    ramify_exchange *exchange = create(RAMIFY_SENDERS_KNOWN);

    if (rank == 2) {
        OK(ramify_exchange_add(exchange, 0, bytes, HUGE_SIZE));
        for (int i = 0; i < MANY; i++)
            OK(ramify_exchange_add(exchange, 0, bytes, SMALL));
        OK(MPI_Barrier(MPI_COMM_WORLD));
    }
    OK(ramify_exchange_run(exchange));
    if (rank != 2)
        OK(MPI_Barrier(MPI_COMM_WORLD));
    ramify_exchange_free(exchange);
    OK(MPI_Barrier(MPI_COMM_WORLD));
    gather(1, RAMIFY_OK, 2);
}

/* Rank 0 has completed its exchange when the others begin a consensus. */
static void consensus(void)
{
    ramify_exchange *exchange = create(rank == 0 ? RAMIFY_SENDERS_KNOWN : RAMIFY_SENDERS_UNKNOWN);

    if (rank > 0)
        OK(MPI_Barrier(MPI_COMM_WORLD));
    OK(ramify_exchange_run(exchange));
    if (rank == 0)
        OK(MPI_Barrier(MPI_COMM_WORLD));
    ramify_exchange_free(exchange);
}

static void absent_at_once(void)
{
    absent(0);
}

static void absent_later(void)
{
    absent(LONG_WAIT);
}

int main(int argc, char *argv[])
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {
        { "silent", silent },      { "absent", absent_at_once }, { "absent-later", absent_later },
        { "slow", slow },          { "callback", callback },     { "unexpected", unexpected },
        { "consensus", consensus }
    };

    start(3);
    fill(bytes, SMALL, 1);
    for (size_t i = 0; argc == 2 && i < sizeof(scenarios) / sizeof(*scenarios); i++)
        if (strcmp(argv[1], scenarios[i].name) == 0) {
            scenarios[i].run();
            return finish();
        }
    EXPECT(false, "name a scenario");
}
