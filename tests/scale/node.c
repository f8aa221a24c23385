#include "scale/node.h"

#include <math.h>
#include <stdlib.h>

#include <simgrid/actor.h>
#include <simgrid/engine.h>

#include "endpoint/calibration.h"
#include "endpoint/switches.h"
#include "link/mpi_check.h"
#include "link/mpi_link.h"
#include "util/log.h"
#include "util/options.h"

/* In seconds. Idle ranks all poll at the same instants, which spares the simulator much work. */
static const double poll_interval = 1e-6, silence = 2e-5, longest_wait = 0.02;

static struct outcome outcome;
static double last_activity, time_away[MOST_RANKS];

/* A rank's clock runs only during its trials, or its engine would learn that it seldom polls. */
static double now(const struct link *link)
{
    return simgrid_get_clock() - time_away[link->rank];
}

static bool poll_once(struct node *node)
{
    bool advanced = engine_advance(node->engine);

    return exchanger_advance(node->exchanger) || advanced;
}

static void advance(struct node *node, double waiting_since)
{
    struct meter before = *meter_own();
    bool advanced = poll_once(node);

    if (advanced || node->unfinished > 0 || engine_in_transit(node->engine))
        last_activity = simgrid_get_clock();
    if (advanced)
        return;
    *meter_own() = before;
    if (simgrid_get_clock() - waiting_since > longest_wait)
        log_fatal("rank %d hangs, with %u operations unfinished", node->rank, node->unfinished);
    sg_actor_sleep_until(floor(simgrid_get_clock() / poll_interval + 1.25) * poll_interval);
}

static struct calibration calibrate(struct node *node, const char *switches,
                                    struct link_model fixed)
{
    static int hosts[MOST_RANKS];
    struct switch_names names = switches_look_up(switches);

    for (int rank = 0; rank < node->size; rank++)
        hosts[rank] = rank;
    node->fabric = switches_survey(node->comm, hosts, &names);
    return calibrate_network(node->comm, hosts, node->fabric, fixed);
}

bool node_open(struct node *node, int size, struct link_model model)
{
    *node = (struct node){ .size = size };
    CHECK_MPI(MPI_Comm_rank(MPI_COMM_WORLD, &node->rank));
    CHECK_MPI(
        MPI_Comm_split(MPI_COMM_WORLD, node->rank < size ? 0 : MPI_UNDEFINED, 0, &node->comm));
    if (node->comm == MPI_COMM_NULL)
        return false;

    struct options options;

    if (!options_read(&options))
        log_fatal("cannot start with these options");

    struct calibration measured = calibrate(node, options.switches, model);
    struct link *link = mpi_link_create(node->comm);

    link->now = now;
    time_away[node->rank] = 0;
    node->engine =
        engine_create(link, &(struct engine_setup){ .peers_listen = true,
                                                    .links[LINK_NETWORK] = model,
                                                    .measured = measured.network,
                                                    .segment_cost = measured.segment_cost,
                                                    .fabric = node->fabric,
                                                    .early_limit = options.early_limit,
                                                    .relay_limit = options.relay_limit,
                                                    .counters = &node->counters });
    node->exchanger = exchanger_create(node->engine);
    node->space.has_direct_tag = true;
    return true;
}

void node_close(struct node *node)
{
    exchanger_destroy(node->exchanger);
    engine_destroy(node->engine);
    free(node->fabric);
    CHECK_MPI(MPI_Comm_free(&node->comm));
}

static void finish_one(void *node)
{
    ((struct node *)node)->unfinished--;
}

struct completion node_expect(struct node *node)
{
    node->unfinished++;
    return (struct completion){ finish_one, node };
}

static void await_expected(struct node *node)
{
    for (double start = simgrid_get_clock(); node->unfinished > 0;)
        advance(node, start);
}

/* Until every rank has had what it awaited, and none has had anything to do for a while. */
static void await_silence(struct node *node)
{
    for (double start = simgrid_get_clock(); simgrid_get_clock() < last_activity + silence;)
        advance(node, start);
}

static void measure(struct node *node, void (*start)(struct node *node, void *argument),
                    void *argument)
{
    double start_time = simgrid_get_clock();

    time_away[node->rank] += start_time - node->left_at;
    last_activity = start_time;
    *meter_own() = (struct meter){ 0 };
    start(node, argument);
    await_expected(node);
    outcome.seconds = simgrid_get_clock() - start_time;
    await_silence(node);
    outcome.cost.blocks += meter_own()->blocks;
    outcome.cost.bytes += meter_own()->bytes;
    if (node->rank == 0) {
        meter_own()->blocks = 0;
        poll_once(node);
        outcome.idle_poll = meter_own()->blocks;
    }
    node->left_at = simgrid_get_clock();
}

struct outcome node_run_trial(struct node *node, int ranks,
                              void (*start)(struct node *node, void *argument), void *argument)
{
    static double start_time;

    CHECK_MPI(MPI_Barrier(node->comm));
    if (node->rank == 0) {
        outcome = (struct outcome){ 0 };
        start_time = ceil((simgrid_get_clock() + longest_wait) / poll_interval) * poll_interval;
    }
    CHECK_MPI(MPI_Barrier(node->comm));
    sg_actor_sleep_until(start_time);
    if (node->rank < ranks)
        measure(node, start, argument);
    CHECK_MPI(MPI_Barrier(node->comm));
    return outcome;
}
