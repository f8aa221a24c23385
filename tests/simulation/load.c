/*
 * The engine against the stock backend on fast links, where messages, round trips and copies set
 * the time. All times are virtual, and repeat exactly.
 *
 * The flow is that of a tiled Cholesky on a square grid of ranks: a tile is sent once its owner has
 * the tile to its left and the diagonal one above it.
 */
#include <math.h>

#include "simulation/stock.h"
#include "support/cluster.h"
#include "support/learned.h"
#include "support/unit.h"
#include "util/memory.h"

enum {
    SIDE = 10, /* of the matrix, in tiles */
    TILES = SIDE * (SIDE + 1) / 2,
    TILE_BYTES = 800 << 10,
    MOST_RANKS = 9,
    LARGEST_BAG = 6,
    TOP_PRIORITY = 127,
    SEEDS = 3,
    SECONDS_OF_A_HANG = 60,
};

static const struct link_model fast = { 2e-6, 12.5e9 }, middling = { 1e-5, 1.25e9 };
static const struct network_costs costs = { .message = 1e-6,
                                            .copied_byte = 1 / 8e9,
                                            .eager_limit = 32 << 10 };

struct bed {
    int grid; /* its side, in ranks */
    const struct link_model *links;
    bool is_busy;
    bool is_direct; /* each recipient has a send of its own, so that nothing is a multicast */
};

struct tile {
    int row, column, owner;
    struct engine_recipient recipients[LARGEST_BAG]; /* by falling priority, as stock sends */
    uint32_t recipient_count;
    int missing_inputs;
    bool is_sent;
};

struct receive {
    struct engine_receive posted;
    const struct tile *tile;
    int rank;
};

struct rank {
    int number;
    struct engine *engine; /* NULL where stock runs */
    struct stock stock;
};

/* Sums over seeds, except for the bandwidth: that is the least which any engine has learnt. */
struct figures {
    double seconds, messages, copied_bytes, bandwidth;
};

static struct flow {
    const struct bed *bed;
    struct network *network;
    struct rank ranks[MOST_RANKS];
    struct tile tiles[TILES];
    struct receive receives[TILES][LARGEST_BAG];
    int unfinished;
    double received_at;
} flow;

/* Other tests check the bytes, so one buffer for each rank will do. */
static unsigned char buffers[MOST_RANKS][TILE_BYTES];

static bool depends_on(const struct tile *tile, const struct tile *input)
{
    if (input->row == input->column)
        return tile->column == input->column && tile != input;
    return tile->row == input->row && tile->column == input->column + 1;
}

static void add_recipient(struct tile *tile, int rank, int priority)
{
    for (uint32_t i = 0; i < tile->recipient_count; i++)
        if (tile->recipients[i].rank == rank)
            return;
    if (rank != tile->owner)
        tile->recipients[tile->recipient_count++] =
            (struct engine_recipient){ rank, priority, (uint64_t)(tile - flow.tiles) };
}

/* Those who wait for the tile come first. The others stand for updates off the critical path. */
static void draw_recipients(struct tile *tile, int size, uint64_t *seed)
{
    int count = 1 + draw(seed, size - 1 < LARGEST_BAG ? size - 1 : LARGEST_BAG);
    int priority = TOP_PRIORITY - tile->row - tile->column;

    for (int i = 0; i < TILES; i++) {
        if (!depends_on(&flow.tiles[i], tile))
            continue;
        add_recipient(tile, flow.tiles[i].owner, priority);
        flow.tiles[i].missing_inputs++;
    }
    while (tile->recipient_count < (uint32_t)count) {
        priority -= draw(seed, 40);
        add_recipient(tile, draw(seed, size), priority);
    }
}

static void draw_tiles(int grid, uint64_t seed)
{
    struct tile *tile = flow.tiles;

    for (int column = 0; column < SIDE; column++)
        for (int row = column; row < SIDE; row++)
            *tile++ = (struct tile){ .row = row,
                                     .column = column,
                                     .owner = row % grid * grid + column % grid };
    for (int i = 0; i < TILES; i++)
        draw_recipients(&flow.tiles[i], grid * grid, &seed);
}

static void note_input(const struct tile *input, int rank)
{
    for (int i = 0; i < TILES; i++)
        if (flow.tiles[i].owner == rank && depends_on(&flow.tiles[i], input))
            flow.tiles[i].missing_inputs--;
}

static void *place(struct engine_receive *posted, uint64_t length)
{
    assert_int_equal(length, TILE_BYTES);
    return buffers[CONTAINER_OF(posted, struct receive, posted)->rank];
}

static void received(void *argument)
{
    const struct receive *receive = argument;

    note_input(receive->tile, receive->rank);
    flow.received_at = network_time(flow.network);
    flow.unfinished--;
}

static void post_receives(const struct tile *tile)
{
    for (uint32_t i = 0; i < tile->recipient_count; i++) {
        struct receive *receive = &flow.receives[tile - flow.tiles][i];
        struct rank *rank = &flow.ranks[tile->recipients[i].rank];

        *receive = (struct receive){ .posted = { .origin = tile->owner,
                                                 .tag = tile->recipients[i].tag,
                                                 .place = place,
                                                 .done = { received, receive } },
                                     .tile = tile,
                                     .rank = rank->number };
        flow.unfinished++;
        if (rank->engine != NULL)
            engine_receive(rank->engine, &receive->posted);
        else
            stock_receive(&rank->stock, &receive->posted);
    }
}

static void sent(void *argument)
{
    (void)argument;
    flow.unfinished--;
}

static void send_tile(struct rank *rank, struct tile *tile)
{
    struct engine_message message = { .data = buffers[rank->number],
                                      .length = TILE_BYTES,
                                      .recipient_count =
                                          flow.bed->is_direct ? 1 : tile->recipient_count,
                                      .done.function = sent };

    for (uint32_t i = 0; i < tile->recipient_count; i += message.recipient_count) {
        message.recipients = &tile->recipients[i];
        flow.unfinished++;
        if (rank->engine != NULL)
            engine_send(rank->engine, &message);
        else
            stock_send(&rank->stock, &message);
    }
    tile->is_sent = true;
    note_input(tile, rank->number);
}

static bool step(void *argument)
{
    struct rank *rank = argument;
    bool advanced =
        rank->engine != NULL ? engine_advance(rank->engine) : stock_advance(&rank->stock);

    for (struct tile *tile = flow.tiles; tile < flow.tiles + TILES; tile++) {
        if (tile->owner != rank->number || tile->missing_inputs > 0 || tile->is_sent)
            continue;
        send_tile(rank, tile);
        advanced = true;
    }
    return advanced;
}

/* Stock runs if there are no nodes. */
static void run_flow(const struct bed *bed, uint64_t seed, struct network *network,
                     const struct node nodes[], struct figures *figures)
{
    int size = bed->grid * bed->grid;

    flow = (struct flow){ .bed = bed, .network = network };
    network_pace(network, *bed->links);
    network_charge(network, costs);
    for (int rank = 0; rank < size; rank++) {
        flow.ranks[rank] = (struct rank){ .number = rank,
                                          .engine = nodes != NULL ? nodes[rank].engine : NULL,
                                          .stock.link = network_link(network, rank) };
        if (bed->is_busy)
            network_make_busy(network, rank);
    }
    draw_tiles(bed->grid, seed);
    for (int i = 0; i < TILES; i++)
        post_receives(&flow.tiles[i]);
    while (flow.unfinished > 0) {
        bool advanced = false;

        for (int rank = 0; rank < size; rank++)
            advanced |= network_run(network, rank, step, &flow.ranks[rank]);
        if (!advanced)
            network_wait(network);
        assert_true(network_time(network) < SECONDS_OF_A_HANG);
    }
    figures->seconds += flow.received_at;
    for (int rank = 0; rank < size; rank++) {
        figures->messages +=
            (double)(network_packets_sent(network, rank) + network_segments_sent(network, rank));
        figures->copied_bytes += (double)network_bytes_copied(network, rank);
    }
}

static void run_stock(const struct bed *bed, uint64_t seed, struct figures *figures)
{
    struct network *network = network_create(bed->grid * bed->grid, seed);

    run_flow(bed, seed, network, NULL, figures);
    network_destroy(network);
}

/* As at start-up. A busy processor holds up even the best transfer for a time slice. */
static struct link_model measure(const struct bed *bed)
{
    double bytes = 4 << 20, delay = 4 * bed->links->latency + (bed->is_busy ? 1e-3 : 0);

    return (struct link_model){ bed->links->latency,
                                bytes / (bytes / bed->links->bandwidth + delay) };
}

static void run_engine(const struct bed *bed, uint64_t seed, struct figures *figures)
{
    struct cluster *cluster =
        cluster_create(bed->grid * bed->grid, seed,
                       (struct engine_setup){ .peers_listen = true, .measured = measure(bed) });

    run_flow(bed, seed, cluster->network, cluster->nodes, figures);
    cluster_settle(cluster);
    for (int rank = 0; rank < cluster->size; rank++) {
        struct link_model model = learned_network(rank);

        if (model.bandwidth < figures->bandwidth)
            figures->bandwidth = model.bandwidth;
    }
    cluster_destroy(cluster);
}

static void keeps_up_with_stock(void **state)
{
    const struct bed *bed = *state;
    struct figures stock = { 0 }, engine = { .bandwidth = INFINITY };

    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        run_stock(bed, seed, &stock);
        run_engine(bed, seed, &engine);
    }
    print_message("# time %.2f and messages %.1f times stock's (%.1f ms, %.0f); "
                  "%.1f MiB copied; learnt %.4f of the bandwidth\n",
                  engine.seconds / stock.seconds, engine.messages / stock.messages,
                  stock.seconds / SEEDS * 1e3, stock.messages / SEEDS,
                  engine.copied_bytes / SEEDS / (1 << 20),
                  engine.bandwidth / bed->links->bandwidth);
    assert_true(stock.copied_bytes == 0);
    assert_true(engine.seconds <= 1.1 * stock.seconds);

    /* A pipeline takes more messages. Only on slower links may it, and only where that pays. */
    assert_true(engine.messages <= 3 * stock.messages ||
                (bed->links != &fast && engine.seconds < stock.seconds));
    assert_true(!bed->is_direct || engine.copied_bytes == 0);
    assert_true(engine.bandwidth >= measure(bed).bandwidth);
}

#define BED(...) (&(struct bed){ __VA_ARGS__ })
#define ON(name, ...)                                           \
    {                                                           \
        name, keeps_up_with_stock, NULL, NULL, BED(__VA_ARGS__) \
    }
#define IDLE_AND_BUSY(name, ...) \
    ON(name ", idle", __VA_ARGS__), ON(name ", busy", __VA_ARGS__, .is_busy = true)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IDLE_AND_BUSY("4 ranks at 100 Gbit/s", .grid = 2, .links = &fast),
        IDLE_AND_BUSY("9 ranks at 100 Gbit/s", .grid = 3, .links = &fast),
        IDLE_AND_BUSY("4 ranks at 10 Gbit/s", .grid = 2, .links = &middling),
        IDLE_AND_BUSY("9 ranks at 10 Gbit/s", .grid = 3, .links = &middling),
        IDLE_AND_BUSY("direct sends at 100 Gbit/s", .grid = 2, .links = &fast, .is_direct = true),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
