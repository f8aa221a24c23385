/* Surroundings and checks for the manual's blocks of C, which insert-snippets.awk puts in. */
#include <string.h>

#include <ramify.h>

#include "support/expect.h"

enum {
    RANKS = 4,
    WORK_MILLISECONDS = 10
};

/* NOLINTBEGIN(clang-analyzer-deadcode.DeadStores): the snippets read these variables */

static ramify_context *context;
static int works, uses;

static void work(void)
{
    nap(WORK_MILLISECONDS);
    works++;
}

static void clocks(void)
{
    /* snippet clocks.md 1 */
    EXPECT(works == 1, "the work was done %d times", works);
}

static void groups(void)
{
    const char data[] = "for the odd ranks";
    const size_t length = sizeof(data);
    const int size = ranks, tag = TAG, priority = 0;
    char received[sizeof(data)] = "";
    ramify_request *request = NULL;

    if (rank == 0) {
        /* snippet groups.md 1 */
    } else if (rank % 2 == 1) {
        OK(ramify_receive(context, received, length, 0, tag, NULL, NULL, &request));
    } else {
        return;
    }
    OK(ramify_wait(request, NULL));
    ramify_request_free(request);
    EXPECT(rank == 0 || strcmp(received, data) == 0, "received '%s'", received);
}

static void use(int source, const void *data, size_t length)
{
    EXPECT(length == (size_t)(rank == (source + 1) % ranks ? 1 : LARGE), "rank %d sent %zu bytes",
           source, length);
    verify(data, length, source);
    uses++;
}

static void exchange_buffers(void)
{
    static unsigned char bytes[LARGE];
    const int neighbours = 2, neighbour[] = { (rank + 1) % ranks, (rank + 2) % ranks };
    const void *data[] = { bytes, bytes };
    const size_t length[] = { 1, LARGE };

    for (size_t i = 0; i < LARGE; i++)
        bytes[i] = pattern(rank, i);
    /* snippet exchange.md 1 */
    EXPECT(uses == neighbours, "%d messages arrived", uses);
}

static void reductions(void)
{
    double energy = rank + 1, step = rank + 1;
    MPI_Comm comm = MPI_COMM_WORLD;
    MPI_Request requests[2];

    /* snippet exchange.md 2 */
    EXPECT(2 * energy == ranks * (ranks + 1) && step == 1, "sum %g, minimum %g", energy, step);
}

static void halo_exchange(void)
{
    const int left = (rank + ranks - 1) % ranks,
              right = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
    const size_t count = 2;
    double x[] = { rank, rank + 0.5 }, x_ghosts[] = { -1, -1 }, force[] = { 1, 1 },
           force_ghosts[] = { 10, 100 };

    /* snippet exchange.md 3 */
    EXPECT(x_ghosts[0] == left + 0.5 && x_ghosts[1] == (right != MPI_PROC_NULL ? right : -1),
           "the ghosts are wrong");
    EXPECT(force[0] == (rank > 0 ? 101 : 1) && force[1] == 11, "the sums are wrong");
}

static const void *look_up(const ramify_message *question, size_t *length, void *table)
{
    *length = sizeof(int);
    return (int *)table + *(const int *)question->data;
}

static void use_value(const void *value)
{
    EXPECT(*(const int *)value == 10 * ((rank + 1) % ranks) + rank % 2, "the value is wrong");
    uses++;
}

static void questions(void)
{
    int table[] = { 10 * rank, 10 * rank + 1 }, owner = (rank + 1) % ranks, key = rank % 2;

    uses = 0;
    /* snippet exchange.md 4 */
    EXPECT(uses == 1, "no value came");
}

/* NOLINTEND(clang-analyzer-deadcode.DeadStores) */

int main(void)
{
    start_mpi(RANKS, MPI_THREAD_MULTIPLE);
    OK(ramify_init(MPI_COMM_WORLD, &context));
    clocks();
    groups();
    exchange_buffers();
    reductions();
    halo_exchange();
    questions();
    OK(ramify_finalize(context));
    return MPI_Finalize();
}
