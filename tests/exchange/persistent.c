/* persistent LEVEL [MISTAKE]: patterns on 6 ranks. A mistake is one that ends the job. */
#include <sched.h>
#include <sys/resource.h>

#include "exchange/buffers.h"
#include "exchange/fake_hosts.h"

enum {
    OWNED = 20000,
    FEW = 5,
    PLACES = OWNED + 3 * FEW,
    CAPACITY = 3626,
};

static double owned[OWNED], copies[PLACES];
static ramify_ghost ghosts[PLACES];

/* All of the next rank's, in place; a few scattered ones, twice, of the rank opposite; a few of its
 * own; and one of nobody. Their places count up. */
static size_t list_ghosts(int holder)
{
    size_t count = 0;

    for (size_t i = 0; i < OWNED; i++, count++)
        ghosts[count] = (ramify_ghost){ (holder + 1) % ranks, i, count };
    for (size_t i = 0; i < (size_t)2 * FEW; i++, count++)
        ghosts[count] = (ramify_ghost){ (holder + ranks / 2) % ranks, i % FEW * 7, count };
    for (size_t i = 1; i < FEW; i++, count++)
        ghosts[count] = (ramify_ghost){ holder, FEW - i, count };
    ghosts[count] = (ramify_ghost){ MPI_PROC_NULL, SIZE_MAX, count };
    return count + 1;
}

static ramify_pattern *create_halo(void)
{
    ramify_pattern *halo;

    OK(ramify_pattern_create(context, sizeof(double), OWNED, PLACES, ghosts, list_ghosts(rank),
                             &halo));
    return halo;
}

/* Their sum depends on its order. */
static double value_of(int round, int source, size_t index)
{
    return (index % 3 == 0 ? 1e15 : -1.0) / (double)(3 + round + source * 11 + (int)index);
}

static void start_forward(ramify_pattern *halo, int round)
{
    for (size_t i = 0; i < OWNED; i++)
        owned[i] = value_of(round, rank, i);
    copies[PLACES - 1] = 42;
    OK(ramify_pattern_start(halo, owned, copies));
}

static void check_forward(int round)
{
    for (size_t i = 0, count = list_ghosts(rank); i < count - 1; i++)
        EXPECT(copies[i] == value_of(round, ghosts[i].owner, ghosts[i].index), "ghost %zu is wrong",
               i);
    EXPECT(copies[PLACES - 1] == 42, "the ghost of nobody was written");
}

static void halve_and_add(void *element, const void *bytes, size_t length, void *factor)
{
    EXPECT(length == sizeof(double), "an element has %zu bytes", length);
    *(double *)element = *(double *)element * *(double *)factor + *(const double *)bytes;
}

static double merged(ramify_unpack merge, double value, double term)
{
    if (merge == ramify_merge_min_double || merge == ramify_merge_max_double)
        return (term < value) == (merge == ramify_merge_min_double) ? term : value;
    return merge == ramify_merge_replace ? term : value * (merge == halve_and_add ? 0.5 : 1) + term;
}

/* The owned elements stay the program's until the wait. */
static void reverse(ramify_pattern *halo, int round, ramify_unpack merge)
{
    static double expected[OWNED];
    double half = 0.5;

    for (size_t i = 0; i < PLACES; i++)
        copies[i] = value_of(round, rank, i);
    OK(ramify_pattern_start_reverse(halo, copies, owned, merge, &half));
    nap(rank == round % ranks ? 3 : 0);
    for (size_t i = 0; i < OWNED; i++)
        owned[i] = expected[i] = 0.25;
    OK(ramify_pattern_wait(halo));
    for (int holder = 0; holder < ranks; holder++)
        for (size_t i = 0, count = list_ghosts(holder); i < count; i++)
            if (ghosts[i].owner == rank)
                expected[ghosts[i].index] =
                    merged(merge, expected[ghosts[i].index], value_of(round, holder, i));
    for (size_t i = 0; i < OWNED; i++)
        EXPECT(owned[i] == expected[i], "element %zu is %a, not %a", i, owned[i], expected[i]);
}

/* One element of the rank before, in one array with the ghost. */
static ramify_pattern *create_ring(size_t element_size)
{
    ramify_pattern *ring;

    OK(ramify_pattern_create(context, element_size, 1, 2, &(ramify_ghost){ previous, 0, 1 }, 1,
                             &ring));
    return ring;
}

/* Two patterns run at once, which the ranks start in different orders. */
static void both_ways(void)
{
    static const ramify_unpack merges[] = { ramify_merge_add_double, ramify_merge_min_double,
                                            ramify_merge_max_double, ramify_merge_replace,
                                            halve_and_add };
    ramify_pattern *halo = create_halo(), *ring = create_ring(3);

    for (int round = 0; round < 70; round++) {
        unsigned char triples[2][3] = { { (unsigned char)rank, 0, (unsigned char)round } };

        if (rank % 2 == 0)
            start_forward(halo, round);
        OK(ramify_pattern_start(ring, triples, triples));
        if (rank % 2 == 1)
            start_forward(halo, round);
        while (ramify_pattern_test(halo) == RAMIFY_PENDING)
            sched_yield();
        OK(ramify_pattern_wait(ring));
        check_forward(round);
        EXPECT(triples[1][0] == previous && triples[1][2] == round, "the ring is wrong");
        if (round < COUNT(merges))
            reverse(halo, round, merges[round]);
    }
    ramify_pattern_free(ring);
    ramify_pattern_free(halo);
}

/* Rank 0 leads a host, and does not come back to Ramify before all the others are done. */
static void in_the_background(void)
{
    ramify_pattern *halo = create_halo();

    start_forward(halo, 1);
    if (rank > 0)
        OK(ramify_pattern_wait(halo));
    OK(MPI_Barrier(MPI_COMM_WORLD));
    ramify_pattern_free(halo);
    check_forward(1);
}

struct mappings {
    int count;
    size_t bytes;
};

static struct mappings list_mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[512], *dash;
    struct mappings found = { 0 };

    EXPECT(maps != NULL, "cannot list the mappings");
    while (fgets(line, sizeof(line), maps) != NULL)
        if (strstr(line, "memfd:ramify") != NULL) {
            size_t first = strtoull(line, &dash, 16);

            found.count++;
            found.bytes += strtoull(dash + 1, NULL, 16) - first;
        }
    OK(fclose(maps));
    return found;
}

static int next_descriptor(void)
{
    int descriptor = dup(STDERR_FILENO);

    OK(close(descriptor));
    return descriptor;
}

/* Rank 1 is at a limit, which keeps it from providing memory, or from attaching too. Its neighbours
 * are on its host. Rank 0 is late, so that its ghost's owner runs ahead if it can. */
static void share_at_limit(int resource, rlim_t limit, int mappings)
{
    enum {
        RUNS = 40
    };
    ramify_pattern *line;
    struct rlimit former;

    OK(getrlimit(resource, &former));
    OK(setrlimit(resource,
                 &(struct rlimit){ rank == 1 ? limit : former.rlim_cur, former.rlim_max }));
    OK(ramify_pattern_create(context, sizeof(int), 1, 2, &(ramify_ghost){ next, 0, 1 }, rank < 2,
                             &line));
    OK(setrlimit(resource, &former));
    EXPECT(rank != 1 || list_mappings().count == mappings, "there are %d mappings",
           list_mappings().count);
    EXPECT(rank != 0 || list_mappings().count == (mappings > 0),
           "only memory that rank 1 has attached may be kept");
    nap(rank == 0 ? 5 : 0);
    for (int run = 0; run < RUNS; run++) {
        int pair[2] = { run * ranks + rank, -1 };

        OK(ramify_pattern_start(line, pair, pair));
        OK(ramify_pattern_wait(line));
        EXPECT(pair[1] == (rank < 2 ? run * ranks + next : -1), "run %d is wrong", run);
    }
    ramify_pattern_free(line);
}

/* A gather comes after the patterns that were freed before it are gone. */
static void share_or_not(void)
{
    OK(ramify_gather(context, RAMIFY_EVERY_RANK, NULL, 0, NULL));
    share_at_limit(RLIMIT_NOFILE, (rlim_t)next_descriptor(), 0);
    OK(ramify_gather(context, 0, NULL, 0, NULL));
    share_at_limit(RLIMIT_FSIZE, 0, 1);
    OK(ramify_gather(context, 0, NULL, 0, NULL));
    share_at_limit(RLIMIT_FSIZE, 1 << 20, 2);
}

/* Mailboxes for all of these would take twice the limit. */
static void share_too_much(void)
{
    enum {
        LIMIT = 64 << 20,
        LENGTH = 128 << 10,
        RINGS = LIMIT / LENGTH / 4
    };
    static unsigned char pair[2][LENGTH];
    ramify_pattern *rings[RINGS];

    for (int i = 0; i < RINGS; i++)
        rings[i] = create_ring(LENGTH);

    size_t bytes = list_mappings().bytes;

    EXPECT(bytes > LIMIT / 2 && bytes <= LIMIT, "%zu bytes are shared", bytes);
    for (int i = 0; i < RINGS; i++) {
        memset(pair[0], i + rank, LENGTH);
        OK(ramify_pattern_start(rings[i], pair, pair));
        OK(ramify_pattern_wait(rings[i]));
        EXPECT(pair[1][0] == i + previous && pair[1][LENGTH - 1] == i + previous,
               "ring %d is wrong", i);
        ramify_pattern_free(rings[i]);
    }
}

/* Rank 1 has the mistake, and its ghosts are rank 0's. */
static void refused(size_t element_size, const ramify_ghost pair[2], ramify_status status,
                    ramify_status on_owner)
{
    const ramify_ghost sound[] = { { previous, 0, 0 }, { previous, 1, 1 } };
    ramify_pattern *none = NULL;

    RETURNS(rank == 1                                    ? status
            : rank == 0                                  ? on_owner
            : rank == 2 && status == RAMIFY_ERR_MISMATCH ? status
                                                         : RAMIFY_ERR_PEER,
            ramify_pattern_create(context, rank == 1 ? element_size : 8, 2, 2,
                                  rank == 1 ? pair : sound, 2, &none));
    EXPECT(none == NULL, "a pattern was returned");
}

static void bad_arguments(void)
{
    const ramify_ghost sound = { 0, 0, 0 }, other = { 0, 1, 1 };
    ramify_pattern *ring = create_ring(4);
    float pair[2] = { 0 };

    refused(8, (ramify_ghost[]){ sound, { ranks, 0, 1 } }, RAMIFY_ERR_INVALID, RAMIFY_ERR_PEER);
    refused(8, (ramify_ghost[]){ sound, { 0, 0, 2 } }, RAMIFY_ERR_INVALID, RAMIFY_ERR_PEER);
    refused(8, (ramify_ghost[]){ sound, { 0, 1, 0 } }, RAMIFY_ERR_INVALID, RAMIFY_ERR_PEER);
    refused(8, (ramify_ghost[]){ sound, { 0, 77, 1 } }, RAMIFY_ERR_INVALID, RAMIFY_ERR_INVALID);
    refused(4, (ramify_ghost[]){ sound, other }, RAMIFY_ERR_MISMATCH, RAMIFY_ERR_MISMATCH);
    refused(0, (ramify_ghost[]){ sound, other }, RAMIFY_ERR_INVALID, RAMIFY_ERR_PEER);
    refused(SIZE_MAX, (ramify_ghost[]){ sound, other }, RAMIFY_ERR_INVALID, RAMIFY_ERR_PEER);
    refused(8, NULL, RAMIFY_ERR_INVALID, RAMIFY_ERR_PEER);
    RETURNS(RAMIFY_ERR_INVALID, ramify_pattern_start(NULL, pair, pair));
    RETURNS(RAMIFY_ERR_INVALID, ramify_pattern_start(ring, NULL, pair));
    RETURNS(RAMIFY_ERR_INVALID, ramify_pattern_start(ring, pair, NULL));
    RETURNS(RAMIFY_ERR_INVALID, ramify_pattern_start_reverse(ring, pair, pair, NULL, NULL));
    RETURNS(RAMIFY_ERR_INVALID,
            ramify_pattern_start_reverse(ring, pair, pair, ramify_merge_add_double, NULL));
    OK(ramify_pattern_start(ring, pair, pair));
    RETURNS(RAMIFY_ERR_INVALID, ramify_pattern_start(ring, pair, pair));
    ramify_pattern_free(ring);
}

static void too_many(void)
{
    static ramify_pattern *all[CAPACITY];
    ramify_pattern *none;

    for (int i = 0; i < CAPACITY; i++)
        OK(ramify_pattern_create(context, 1, 0, 0, NULL, 0, &all[i]));
    RETURNS(RAMIFY_ERR_INVALID, ramify_pattern_create(context, 1, 0, 0, NULL, 0, &none));
    ramify_pattern_free(all[CAPACITY / 2]);
    all[CAPACITY / 2] = create_ring(1);
    for (int i = 0; i < CAPACITY; i++)
        ramify_pattern_free(all[i]);
}

static void start_last(ramify_status status, size_t length, void *halo)
{
    (void)length;
    OK(status);
    start_forward(halo, 2);
}

/* The context's end completes a run, even one that a callback starts meanwhile. */
static void at_the_end(void)
{
    ramify_pattern *halo = create_halo();

    if (rank == 0)
        OK(ramify_receive(context, NULL, 0, 1, TAG, start_last, halo, NULL));
    else
        start_forward(halo, 2);
    if (rank == 1) {
        nap(20);
        OK(ramify_send(context, NULL, 0, 0, TAG, 0, NULL, NULL, NULL));
    }
    OK(ramify_finalize(context));
    OK(ramify_pattern_wait(halo));
    check_forward(2);
    RETURNS(RAMIFY_ERR_INVALID, ramify_pattern_start(halo, owned, copies));
    ramify_pattern_free(halo);
}

static void disagree(const char *mistake)
{
    ramify_pattern *halo = create_halo();

    if (rank > 0)
        OK(ramify_pattern_start(halo, owned, copies));
    else if (strcmp(mistake, "direction") == 0)
        OK(ramify_pattern_start_reverse(halo, copies, owned, ramify_merge_add_double, NULL));
    if (rank > 0 || strcmp(mistake, "finalize") != 0)
        ramify_pattern_free(halo);
}

int main(int argc, char *argv[])
{
    EXPECT(argc > 1, "name a thread level");
    start_at(ANY_RANKS, thread_level_named(argv[1]));
    if (argc > 2) {
        if (strcmp(argv[2], "many") == 0)
            too_many();
        else if (strcmp(argv[2], "much") == 0)
            share_too_much();
        else
            disagree(argv[2]);
        return finish();
    }
    both_ways();
    if (thread_level_named(argv[1]) == MPI_THREAD_MULTIPLE)
        in_the_background();
    share_or_not();
    bad_arguments();
    at_the_end();
    EXPECT(list_mappings().count == 0, "shared memory is left");
    return MPI_Finalize();
}
