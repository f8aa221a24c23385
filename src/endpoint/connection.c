#include "endpoint/connection.h"

#include "endpoint/agreement.h"
#include "endpoint/placement.h"
#include "endpoint/statistics.h"
#include "endpoint/switches.h"
#include "link/mpi_check.h"
#include "link/mpi_history.h"
#include "link/mpi_link.h"
#include "util/log.h"

static bool all_have_thread_multiple(MPI_Comm comm)
{
    int multiple = mpi_thread_level() == MPI_THREAD_MULTIPLE;

    CHECK_MPI(MPI_Allreduce(MPI_IN_PLACE, &multiple, 1, MPI_INT, MPI_LAND, comm));
    return multiple;
}

/* 0 stands for no limit. Some MPIs compare unsigned numbers as signed ones. */
static uint64_t least_limit(MPI_Comm comm, uint64_t limit)
{
    int64_t least = limit > 0 && limit < INT64_MAX ? (int64_t)limit : INT64_MAX;

    CHECK_MPI(MPI_Allreduce(MPI_IN_PLACE, &least, 1, MPI_INT64_T, MPI_MIN, comm));
    return least < INT64_MAX ? (uint64_t)least : UINT64_MAX;
}

struct connection connection_make(MPI_Comm comm, const struct endpoint *endpoint,
                                  bool reserved_core)
{
    const struct options *options = &endpoint->options;
    struct connection connection = { .comm = comm,
                                     .stats = options->stats,
                                     .link_stats = options->link_stats };

    CHECK_MPI(MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN));
    require_one_wire_version(comm);
    connection.hosts = placement_hosts(comm);
    connection.fabric = switches_survey(comm, connection.hosts, &endpoint->names);
    connection.relays = all_have_thread_multiple(comm);
    statistics_agree(comm, &connection.stats, &connection.link_stats);
    connection.least_early_limit = least_limit(comm, options->early_limit);
    if (connection.relays)
        connection.measured = calibrate_network(comm, connection.hosts, connection.fabric,
                                                options->links[LINK_NETWORK]);
    connection.owns_core = placement_has_own_core(comm, reserved_core);
    return connection;
}

/* The requests are those of barriers and handshakes. A send may be waiting in the former engine. */
static bool waits_elsewhere(void *argument)
{
    struct endpoint *endpoint = argument;
    const struct engine_program *program = &endpoint->program;

    return other_pollers_were_seen(&endpoint->other_pollers,
                                   progress_has_jobs(endpoint->progress)) ||
           endpoint->requests.count > 0 || endpoint->former != NULL ||
           (program->waits_elsewhere != NULL && program->waits_elsewhere(program->argument));
}

static enum engine_work work(void *argument)
{
    const struct engine_program *program = &((const struct endpoint *)argument)->program;

    return program->work != NULL ? program->work(program->argument) : ENGINE_IDLE;
}

static struct engine *create_engine(const struct connection *connection, struct endpoint *endpoint)
{
    const struct options *options = &endpoint->options;

    return engine_create(connection->relays ? mpi_link_create(connection->comm)
                                            : mpi_link_create_shared(connection->comm, 0),
                         &(struct engine_setup){
                             .peers_listen = connection->relays,
                             .early_limit = options->early_limit,
                             .relay_limit = options->relay_limit,
                             .least_early_limit = connection->least_early_limit,
                             .hosts = connection->hosts,
                             .fabric = connection->fabric,
                             .tally = endpoint->tally,
                             .links = { options->links[LINK_HOST], options->links[LINK_NETWORK] },
                             .measured = connection->measured.network,
                             .segment_cost = connection->measured.segment_cost,
                             .program = { waits_elsewhere, work, endpoint },
                             .counters = &endpoint->counters,
                         });
}

void connection_install(const struct connection *connection, struct endpoint *endpoint)
{
    struct options *options = &endpoint->options;

    endpoint->comm = connection->comm;
    endpoint->owns_comm = true;
    endpoint->hosts = connection->hosts;
    endpoint->fabric = connection->fabric;
    endpoint->is_multiple = connection->relays;
    endpoint->relays = connection->relays;
    options->stats = connection->stats;
    options->link_stats = connection->link_stats;
    if (options->stats)
        statistics_open(endpoint);
    connection_warn(endpoint);
    endpoint_set_engine(
        endpoint, create_engine(connection, endpoint),
        (struct progress_settings){
            .listens_always = connection->relays,
            .welcomes_helpers = connection->relays && options->progress != PROGRESS_BY_THREAD,
            .welcomes_drivers = options->progress != PROGRESS_BY_THREAD,
            .owns_core = connection->owns_core,
            .watchdog = options->watchdog,
            .report_signal = options->report_signal,
        });
}

void connection_warn(const struct endpoint *endpoint)
{
    if (endpoint->rank == 0 && !endpoint->relays)
        log_warning("multicast trees are off, because a rank lacks MPI_THREAD_MULTIPLE: %s",
                    mpi_thread_level_advice());
}
