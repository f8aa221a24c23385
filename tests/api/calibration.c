/* The measurement of the network, on made-up hosts and by a clock that only sends advance. */
#include "endpoint/calibration.h"

#include "support/expect.h"

enum {
    RANKS = 8,
};

static const double latency = 1e-5, stall = 1;

static struct {
    double time, rate, uplink_rate;
    const struct fabric *fabric;
    int sends, stalled_send;
} wire;

double MPI_Wtime(void)
{
    return wire.time;
}

int MPI_Send(const void *bytes, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm)
{
    bool goes_up =
        wire.fabric != NULL && wire.fabric->sites[peer].leaf != wire.fabric->sites[rank].leaf;

    wire.time += 2 * latency + count / (goes_up ? wire.uplink_rate : wire.rate) +
                 (++wire.sends == wire.stalled_send ? stall : 0);
    return NEXT(MPI_Send)(bytes, count, type, peer, tag, comm);
}

static struct link_model calibrate(const int hosts[], double rate, int stalled_send,
                                   struct link_model fixed)
{
    wire.time = 0;
    wire.rate = rate;
    wire.sends = 0;
    wire.stalled_send = stalled_send;
    return calibrate_network(MPI_COMM_WORLD, hosts, NULL, fixed).network;
}

static void expect_rate(struct link_model model, double rate)
{
    EXPECT(model.bandwidth > 0.6 * rate && model.bandwidth <= rate, "measured %g of %g",
           model.bandwidth, rate);
    EXPECT(model.latency > 0.99 * latency && model.latency < 1.01 * latency, "latency %g",
           model.latency);
}

static void expect_nothing(struct link_model model)
{
    EXPECT(model.bandwidth == 0 && model.latency == 0 && wire.sends == 0, "it measured");
}

/* Ranks are dealt to two switches in turn, so neighbouring ones would measure an uplink. */
static void uplinks_are_measured_apart(const int hosts[], double rate, double share)
{
    struct fabric *fabric = allocate(sizeof(*fabric) + RANKS * sizeof(struct site));

    for (int i = 0; i < RANKS; i++)
        fabric->sites[i] = (struct site){ i % 2, i % 2 * (RANKS / 2) + i / 2 };
    wire.fabric = fabric;
    wire.rate = rate;
    wire.uplink_rate = share * rate;
    wire.stalled_send = 0;
    expect_rate(calibrate_network(MPI_COMM_WORLD, hosts, fabric, (struct link_model){ 0 }).network,
                rate);
    EXPECT(fabric->uplink_share > 0.95 * share && fabric->uplink_share < 1.05 * share,
           "a share of %g was measured as %g", share, fabric->uplink_share);
    wire.fabric = NULL;
    free(fabric);
}

int main(void)
{
    static const int apart[RANKS] = { 0, 1, 2, 3, 4, 5, 6, 7 }, together[RANKS] = { 0 },
                     three[RANKS] = { 0, 1, 0, 1, 0, 5, 5, 1 };
    static const double rates[] = { 2.5e6, 1.25e9, 12.5e9 };
    static const struct link_model open = { 0 }, fixed = { 1e-6, 1e9 };

    start_mpi(RANKS, MPI_THREAD_SINGLE);
    for (int i = 0; i < 3; i++) {
        expect_rate(calibrate(apart, rates[i], 0, open), rates[i]);
        EXPECT(wire.time < 0.5, "it took %g s", wire.time);
        EXPECT((wire.sends > 0) == (rank < 6), "%d sends", wire.sends);
    }

    /* Neither a slow host nor one stall, wherever it falls, is taken for the network. */
    expect_rate(calibrate(apart, rank == 2 ? rates[1] : rates[0], 0, open), rates[1]);
    for (int send = 1; send < 30; send++)
        expect_rate(calibrate(three, rates[1], send, open), rates[1]);
    EXPECT((wire.sends > 0) == (rank < 2), "%d sends", wire.sends);

    expect_nothing(calibrate(together, rates[1], 0, open));
    expect_nothing(calibrate(apart, rates[1], 0, fixed));
    expect_rate(calibrate(apart, rates[1], 0, rank == 7 ? open : fixed), rates[1]);
    uplinks_are_measured_apart(apart, rates[1], 1);
    uplinks_are_measured_apart(apart, rates[1], 0.25);
    OK(MPI_Finalize());
    return EXIT_SUCCESS;
}
