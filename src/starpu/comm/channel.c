#include "starpu/comm/channel.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include <utlist.h>

#include "link/mpi_check.h"
#include "starpu/backend.h"
#include "starpu/comm/foreign.h"
#include "starpu/comm/handshake.h"
#include "util/countdown.h"
#include "util/log.h"
#include "util/memory.h"

static int keyval = MPI_KEYVAL_INVALID;
static uint64_t last_number, current_run;

struct announcement {
    MPI_Comm comm;
    struct announcement *next;
};

static pthread_mutex_t announcements_lock = PTHREAD_MUTEX_INITIALIZER;
static struct announcement *_Atomic announcements;

static int forget_channel(MPI_Comm comm, int key, void *value, void *unused)
{
    struct channel *channel = value;

    (void)comm, (void)key, (void)unused;
    for (int rank = 0; rank < channel->size; rank++)
        if (channel->handshakes[rank].waiting != NULL)
            log_fatal("a communicator was freed while a receive from its rank %d was pending",
                      rank);
    if (channel->queued != NULL)
        log_fatal("a communicator was freed while an exchange on it was pending");
    if (channel->own_link != NULL)
        foreign_destroy(channel->own_link);
    free(channel->handshakes);
    free(channel->initial_ranks);
    free(channel);
    return MPI_SUCCESS;
}

static int count_outsiders(MPI_Group group, MPI_Group initial)
{
    MPI_Group outsiders;
    int count;

    CHECK_MPI(MPI_Group_difference(group, initial, &outsiders));
    CHECK_MPI(MPI_Group_size(outsiders, &count));
    if (outsiders != MPI_GROUP_EMPTY)
        CHECK_MPI(MPI_Group_free(&outsiders));
    return count;
}

static void locate_members(struct channel *channel)
{
    MPI_Group initial, peers;
    int inter, insiders = 0;

    channel->is_foreign = false;
    CHECK_MPI(MPI_Comm_group(backend.endpoint->comm, &initial));
    CHECK_MPI(MPI_Comm_group(channel->comm, &peers));
    CHECK_MPI(MPI_Comm_test_inter(channel->comm, &inter));
    if (inter) {
        channel->is_foreign = count_outsiders(peers, initial) > 0;
        CHECK_MPI(MPI_Group_free(&peers));
        CHECK_MPI(MPI_Comm_remote_group(channel->comm, &peers));
    }
    if (channel->handshakes == NULL) {
        channel->is_inter = inter;
        CHECK_MPI(MPI_Comm_rank(channel->comm, &channel->rank));
        CHECK_MPI(MPI_Group_size(peers, &channel->size));
        channel->handshakes = allocate_zeroed((size_t)channel->size, sizeof(struct handshake));
        channel->initial_ranks = allocate((size_t)channel->size * sizeof(int));
    }
    for (int rank = 0; rank < channel->size; rank++) {
        int *initial_rank = &channel->initial_ranks[rank];

        *initial_rank = rank;
        if (!channel->is_initial)
            CHECK_MPI(MPI_Group_translate_ranks(peers, 1, &rank, initial, initial_rank));
        channel->handshakes[rank].initial_rank = *initial_rank;
        insiders += *initial_rank != MPI_UNDEFINED;
    }
    CHECK_MPI(MPI_Group_free(&peers));
    CHECK_MPI(MPI_Group_free(&initial));
    channel->is_foreign |= insiders < channel->size;
    channel->has_all_ranks = !inter && insiders == backend.endpoint->size;
}

static struct channel *find_channel(MPI_Comm comm, bool is_initial)
{
    struct channel *channel;
    int found;

    CHECK_MPI(MPI_Comm_get_attr(comm, keyval, &channel, &found));
    if (!found) {
        channel = allocate(sizeof(*channel));
        *channel = (struct channel){ .comm = comm, .number = ++last_number };
        CHECK_MPI(MPI_Comm_set_attr(comm, keyval, channel));
    }
    if (channel->run != current_run) {
        channel->run = current_run;
        channel->is_initial = is_initial;
        locate_members(channel);
        channel->space = (struct space){ .members = channel->initial_ranks,
                                         .wish = { backend.endpoint->options.tree,
                                                   backend.endpoint->options.chunk_size } };
        channel->is_space_named = is_initial; /* as space 0 */
        channel->is_naming_started = is_initial;
    }
    return channel;
}

void channel_announce(MPI_Comm comm)
{
    struct announcement *announcement;

    pthread_mutex_lock(&announcements_lock);
    LL_SEARCH_SCALAR(announcements, announcement, comm, comm);
    if (announcement == NULL) {
        announcement = allocate(sizeof(*announcement));
        announcement->comm = comm;
        LL_PREPEND(announcements, announcement);
    }
    pthread_mutex_unlock(&announcements_lock);
}

/* It runs as a poller, the one time at which MPI may be called. That is before the announced
 * request can finish, and so before the program may free the communicator. */
static bool meet_announced(void *unused)
{
    struct announcement *announcement, *next;

    (void)unused;
    if (announcements == NULL)
        return false;
    pthread_mutex_lock(&announcements_lock);
    LL_FOREACH_SAFE (announcements, announcement, next) {
        channel_own_engine(channel_of(announcement->comm));
        free(announcement);
    }
    announcements = NULL;
    pthread_mutex_unlock(&announcements_lock);
    return true;
}

void channels_start(MPI_Comm initial)
{
    static struct poller poller = { .poll = meet_announced };

    progress_add_poller(backend.progress, &poller);
    if (keyval == MPI_KEYVAL_INVALID)
        CHECK_MPI(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget_channel, &keyval, NULL));
    current_run++;
    find_channel(initial, true);
}

struct channel *channel_of(MPI_Comm comm)
{
    if (comm == MPI_COMM_NULL)
        log_fatal("a transfer or barrier was started on MPI_COMM_NULL");

    bool in_callback = progress_recall(backend.progress);
    struct channel *channel = find_channel(comm, false);

    if (in_callback)
        progress_lend(backend.progress);
    return channel;
}

struct engine *channel_own_engine(struct channel *channel)
{
    if (channel->own_link == NULL && !channel->is_initial &&
        (channel->is_foreign || backend.endpoint->started_late))
        channel->own_link = foreign_create(channel->comm);
    return channel->own_link != NULL && !channel->is_initial ? channel->own_link->engine : NULL;
}

int channel_initial_rank(const struct channel *channel, int rank)
{
    return channel->initial_ranks[rank];
}

bool channel_needs_handshakes(const struct channel *channel)
{
    return !channel->is_initial && !channel->is_foreign;
}

/* Moves those that are sent to directly to the front, and returns how many they are. The others
 * get their ranks in the initial communicator. */
static uint32_t greet(struct channel *channel, struct engine_message *message,
                      struct engine_recipient recipients[])
{
    uint64_t number = backend.endpoint->owns_comm ? channel->number : HANDSHAKE_DIRECT;
    uint32_t direct = 0;

    for (uint32_t i = 0; i < message->recipient_count; i++) {
        struct engine_recipient recipient = recipients[i];
        struct handshake *peer = &channel->handshakes[recipient.rank];

        handshake_send(peer, channel->comm, recipient.rank, number, &message->done);
        if (peer->sends_directly) {
            memmove(&recipients[direct + 1], &recipients[direct], (i - direct) * sizeof(recipient));
            recipients[direct++] = recipient;
        } else {
            recipients[i].rank = peer->initial_rank;
        }
    }
    return direct;
}

static void send_after_handshakes(struct channel *channel, struct engine_message *message,
                                  struct engine_recipient recipients[])
{
    uint32_t direct_count = greet(channel, message, recipients);

    if (direct_count > 0 && direct_count == message->recipient_count) {
        engine_send(channel_own_engine(channel), message);
        return;
    }
    if (direct_count > 0) {
        struct countdown *both = allocate(sizeof(*both));
        struct engine_message direct = *message;

        *both = countdown_to(message->done);
        message->done = (struct completion){ countdown_finish_part, both };
        direct.done = countdown_add(both);
        direct.recipient_count = direct_count;
        engine_send(channel_own_engine(channel), &direct);
    }
    message->channel = channel->number;
    message->recipients += direct_count;
    message->recipient_count -= direct_count;
    engine_send(backend.endpoint->engine, message);
}

void channel_send(struct channel *channel, struct engine_message *message,
                  struct engine_recipient recipients[])
{
    message->recipients = recipients;
    message->channel = UNNUMBERED;
    if (channel->is_foreign)
        engine_send(channel_own_engine(channel), message);
    else if (channel->is_initial)
        engine_send(backend.endpoint->engine, message);
    else
        send_after_handshakes(channel, message, recipients);
}

void channel_receive(struct channel *channel, struct engine_receive *receive)
{
    int rank = receive->origin;

    receive->channel = UNNUMBERED;
    if (channel->is_foreign) {
        engine_receive(channel_own_engine(channel), receive);
    } else if (channel->is_initial) {
        endpoint_receive(backend.endpoint, receive);
    } else {
        channel->handshakes[rank].own_engine = channel_own_engine(channel);
        handshake_then_receive(&channel->handshakes[rank], channel->comm, rank, receive);
    }
}

static void start_queued_exchanges(void *argument)
{
    struct channel *channel = argument;
    struct channel_exchange *start;

    while ((start = channel->queued) != NULL) {
        DL_DELETE(channel->queued, start);
        exchanger_start(backend.endpoint->exchanger, &channel->space, start->exchange, start->done);
    }
}

/* An exchange cannot change engines, so it waits for the last. */
static void start_exchanges_when_possible(struct channel *channel)
{
    if (channel->is_space_named)
        endpoint_when_started(backend.endpoint,
                              (struct completion){ start_queued_exchanges, channel });
}

static void space_named(void *argument)
{
    struct channel *channel = argument;

    channel->is_space_named = true;
    start_exchanges_when_possible(channel);
}

void channel_name_space(struct channel *channel)
{
    bool in_callback = progress_recall(backend.progress);

    channel->space.id = (uint64_t)(backend.endpoint->rank + 1) << 32 | (uint32_t)channel->number;
    handshake_broadcast(&channel->space.id, channel->comm, channel->initial_ranks, channel->size,
                        (struct completion){ space_named, channel });
    if (in_callback)
        progress_lend(backend.progress);
}

void channel_start_exchange(struct channel *channel, struct channel_exchange *start)
{
    DL_APPEND(channel->queued, start);
    start_exchanges_when_possible(channel);
}

struct handshake_barrier {
    struct channel *channel;
    struct completion done;
    unsigned char flags[]; /* by rank: a handshake went to it; and then: one came from it */
};

static void take_in_handshakes(void *argument)
{
    struct handshake_barrier *barrier = argument;
    struct channel *channel = barrier->channel;
    struct completion done = barrier->done;

    for (int rank = 0; rank < channel->size; rank++)
        if (barrier->flags[channel->size + rank])
            handshake_take(&channel->handshakes[rank], channel->comm, rank, &done);
    free(barrier);
    completion_run(done);
}

void channel_meet(struct channel *channel, struct completion done)
{
    struct handshake_barrier *barrier = allocate(sizeof(*barrier) + 2 * (size_t)channel->size);

    *barrier = (struct handshake_barrier){ channel, done };
    for (int rank = 0; rank < channel->size; rank++)
        barrier->flags[rank] = channel->handshakes[rank].is_sent;
    CHECK_MPI(MPI_Ialltoall(barrier->flags, 1, MPI_BYTE, barrier->flags + channel->size, 1,
                            MPI_BYTE, channel->comm,
                            mpi_requests_add(&backend.endpoint->requests,
                                             (struct completion){ take_in_handshakes, barrier })));
}
