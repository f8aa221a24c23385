/* conveniences LEVEL: on 3 ranks, what solvers and particle codes need beside plain exchanges. */
#include <dirent.h>
#include <pthread.h>

#include "exchange/buffers.h"

enum {
    RECORDS = 600,
    ROWS = 3000,
};

static unsigned char bytes[3 * LARGE];

static void gather_and_scatter(void)
{
    const size_t lengths[] = { 5, 0, LARGE };
    ramify_exchange *result = NULL;

    fill(bytes, lengths[rank], rank);
    for (int root = 1; root != 0; root = root == 1 ? RAMIFY_EVERY_RANK : 0) {
        OK(ramify_gather(context, root, bytes, lengths[rank], &result));

        size_t sources = rank == root || root == RAMIFY_EVERY_RANK ? 3 : 0;

        expect_count(result, sources);
        for (size_t source = 0; source < sources; source++)
            expect_message(result, source, (int)source, lengths[source], (int)source);
        ramify_exchange_free(result);
    }
    fill(bytes, lengths[0], 10);
    fill(bytes + lengths[0], lengths[2], 12);
    OK(ramify_scatter(context, 1, rank == 1 ? bytes : NULL, rank == 1 ? lengths : NULL, &result));
    expect_count(result, 1);
    expect_message(result, 0, 1, lengths[rank], 10 + rank);
    ramify_exchange_free(result);
    RETURNS(rank == 1 ? RAMIFY_ERR_INVALID : RAMIFY_ERR_PEER,
            ramify_scatter(context, 1, bytes, NULL, NULL));
    RETURNS(rank == 0   ? RAMIFY_ERR_PEER
            : rank == 2 ? RAMIFY_ERR_INVALID
                        : RAMIFY_OK,
            ramify_gather(context, rank == 2 ? ranks : 0, bytes, 1, NULL));
}

/* A question is the length of its reply, which is lost if that is odd. */
static const void *respond(const ramify_message *question, size_t *length, void *asked)
{
    memcpy(length, question->data, sizeof(*length));
    fill(bytes, *length, question->source * 10 + rank);
    ++*(int *)asked;
    return *length % 2 == 0 ? bytes : NULL;
}

static void ask(bool blocks)
{
    static const size_t lengths[] = { 0, 8, LARGE + 1, 2000 };
    ramify_exchange *exchange = create(RAMIFY_SENDERS_UNKNOWN);
    ramify_request *request = NULL;
    int asked = 0;

    OK(ramify_exchange_set_responder(exchange, respond, &asked));
    for (int i = 0; rank < 2 && i < COUNT(lengths); i++)
        OK(ramify_exchange_add(exchange, i < 3 ? 2 : rank, &lengths[i], sizeof(size_t)));
    if (!blocks)
        OK(ramify_exchange_start(exchange, NULL, NULL, &request));
    OK(blocks ? ramify_exchange_run(exchange) : ramify_wait(request, NULL));
    EXPECT(asked == (rank < 2 ? 1 : 6), "%d questions came", asked);
    expect_count(exchange, rank < 2 ? 4 : 0);
    for (size_t i = 0; rank < 2 && i < 4; i++)
        expect_message(exchange, (i + 1) % 4, i < 3 ? 2 : rank, lengths[i],
                       rank * 10 + (i < 3 ? 2 : rank));
    ramify_request_free(request);
    ramify_exchange_free(exchange);
}

/* Rank 1 loses a question to rank 2, and rank 2 a reply to rank 0. The rest arrives. */
static void ask_badly(void)
{
    static const size_t odd = 7, even = 6;
    ramify_exchange *exchange = create(RAMIFY_SENDERS_UNKNOWN);
    int asked = 0;

    OK(ramify_exchange_set_responder(exchange, respond, &asked));
    if (rank < 2) {
        ramify_exchange_add(exchange, 2, rank == 0 ? &odd : NULL, sizeof(size_t));
        OK(ramify_exchange_add(exchange, 2, &even, sizeof(size_t)));
    }
    RETURNS(rank == 1 ? RAMIFY_ERR_INVALID : RAMIFY_ERR_PEER, ramify_exchange_run(exchange));
    expect_count(exchange, rank < 2);
    EXPECT(rank == 2 || ramify_exchange_message(exchange, 0)->index == 1, "the wrong reply came");
    ramify_exchange_free(exchange);
}

static size_t shift(const void *element, void *packed, size_t capacity, void *period)
{
    *(double *)packed = *(const double *)element + *(double *)period;
    return *(double *)period != 0 ? capacity : 3;
}

/* A line of ranks, whose ends have MPI_PROC_NULL for a neighbour. */
static void periodic_ghosts(void)
{
    int sides[2] = { rank > 0 ? previous : MPI_PROC_NULL, rank < 2 ? next : MPI_PROC_NULL };
    double own[2] = { rank, rank + 0.5 }, periods[2] = { 100, -100 }, none = 0;
    ramify_exchange *exchange = create(RAMIFY_SENDERS_KNOWN);

    for (int i = 0; i < 2; i++) {
        ramify_field field = { own, sizeof(double), .pack = shift, .argument = &periods[i] };

        OK(ramify_exchange_add_records(exchange, sides[i], &field, 1, NULL, 2));
        OK(ramify_exchange_expect(exchange, sides[i], 2));
    }
    OK(ramify_exchange_add(exchange, MPI_PROC_NULL, NULL, 8));
    OK(ramify_exchange_run(exchange));
    for (int i = 0; i < 2; i++) {
        double got[3] = { 0 }, sums[2] = { 1, 1 }, first = sides[i] - periods[i];
        ramify_field field = { sums, sizeof(double), .merge = ramify_merge_add_double };
        bool is_there = sides[i] != MPI_PROC_NULL;
        size_t count = 1;

        OK(ramify_exchange_append_from(
            exchange, sides[i], &(ramify_field){ got, .size = sizeof(double) }, 1, &count, 3));
        OK(ramify_exchange_merge_from(exchange, sides[i], &field, 1, NULL, 2, 2));
        EXPECT(is_there ? count == 3 && got[0] == 0 && got[1] == first && got[2] == first + 0.5 &&
                              sums[1] == first + 1.5
                        : count == 1 && sums[1] == 1,
               "side %d is wrong", i);
        RETURNS(is_there ? RAMIFY_ERR_INVALID : RAMIFY_OK,
                ramify_exchange_merge_from(exchange, sides[i], &field, 1, NULL, 2, 1));
    }
    ramify_exchange_free(exchange);
    exchange = create(RAMIFY_SENDERS_UNKNOWN);
    RETURNS(RAMIFY_ERR_INVALID,
            ramify_exchange_add_records(
                exchange, next,
                &(ramify_field){ own, sizeof(double), .pack = shift, .argument = &none }, 1, NULL,
                1));
    ramify_exchange_free(exchange);
}

static void extremes(void)
{
    struct cell {
        double d[2];
        float f[2];
        int32_t i[2];
        int64_t l[2];
    } cell = {
        { rank, rank }, { (float)rank, (float)rank }, { rank - 1, rank - 1 }, { rank - 1, rank - 1 }
    };
    ramify_field fields[] = {
        { &cell.d[0], sizeof(double), .merge = ramify_merge_min_double },
        { &cell.d[1], sizeof(double), .merge = ramify_merge_max_double },
        { &cell.f[0], sizeof(float), .merge = ramify_merge_min_float },
        { &cell.f[1], sizeof(float), .merge = ramify_merge_max_float },
        { &cell.i[0], sizeof(int32_t), .merge = ramify_merge_min_int32 },
        { &cell.i[1], sizeof(int32_t), .merge = ramify_merge_max_int32 },
        { &cell.l[0], sizeof(int64_t), .merge = ramify_merge_min_int64 },
        { &cell.l[1], sizeof(int64_t), .merge = ramify_merge_max_int64 },
    };
    ramify_exchange *exchange = create(RAMIFY_SENDERS_UNKNOWN);

    OK(ramify_exchange_add_records(exchange, RAMIFY_EVERY_RANK, fields, COUNT(fields), NULL, 1));
    OK(ramify_exchange_run(exchange));
    OK(ramify_exchange_merge(exchange, fields, COUNT(fields), (size_t[3]){ 0 }, 3, 1));
    EXPECT(cell.d[0] == 0 && cell.d[1] == 2 && cell.f[0] == 0 && cell.f[1] == 2 &&
               cell.i[0] == -1 && cell.i[1] == 1 && cell.l[0] == -1 && cell.l[1] == 1,
           "an extreme is wrong");
    ramify_exchange_free(exchange);
}

/* A change after the call shows which of the three messages have been copied. */
static void lend(void)
{
    static struct pair {
        int32_t a, b;
    } pairs[RECORDS], got[RECORDS];
    ramify_field fields[] = { { &pairs->a, sizeof(int32_t), .stride = sizeof(*pairs) },
                              { &pairs->b, sizeof(int32_t), .stride = sizeof(*pairs) } };
    ramify_exchange *exchange = create(RAMIFY_SENDERS_UNKNOWN);
    size_t count = 0;

    for (int i = 0; i < RECORDS; i++)
        pairs[i] = (struct pair){ i, rank };
    OK(ramify_exchange_lend_records(exchange, next, fields, 2, NULL, RECORDS));
    OK(ramify_exchange_lend_records(exchange, previous, fields, 1, NULL, RECORDS));
    OK(ramify_exchange_add_records(exchange, rank, fields, 2, NULL, RECORDS));
    pairs[0].a = 77;
    OK(ramify_exchange_run(exchange));
    for (int source = 0; source < ranks; source++)
        EXPECT(*(int32_t *)ramify_exchange_message(exchange, (size_t)source)->data ==
                   (source == previous ? 77 : 0),
               "rank %d's records were copied wrongly", source);
    fields[0].base = &got->a;
    fields[1].base = &got->b;
    OK(ramify_exchange_append_from(exchange, previous, fields, 2, &count, RECORDS));
    EXPECT(count == RECORDS && got[RECORDS - 1].a == RECORDS - 1 && got[RECORDS - 1].b == previous,
           "the records are wrong");
    count = 0;
    RETURNS(RAMIFY_ERR_MISMATCH,
            ramify_exchange_append_from(exchange, next, fields, 2, &count, RECORDS));
    ramify_exchange_free(exchange);
}

/* Each takes two of a row's four numbers: its first two, every other one, and two in reverse. */
static void make_types(MPI_Datatype types[3])
{
    MPI_Datatype parts[3];

    OK(MPI_Type_contiguous(2, MPI_INT, &parts[0]));
    OK(MPI_Type_vector(2, 1, 2, MPI_INT, &parts[1]));
    OK(MPI_Type_indexed(2, (int[]){ 1, 1 }, (int[]){ 3, 1 }, MPI_INT, &parts[2]));
    for (int i = 0; i < 3; i++) {
        OK(MPI_Type_create_resized(parts[i], 0, (MPI_Aint)sizeof(int) * (i == 0 ? 2 : 4),
                                   &types[i]));
        OK(MPI_Type_commit(&types[i]));
        OK(MPI_Type_free(&parts[i]));
    }
}

/* Where a type has the nth number of its packed bytes. */
static size_t place_of(int type, size_t n)
{
    return type == 0 ? n : n / 2 * 4 + (type == 1 ? n % 2 * 2 : 3 - n % 2 * 2);
}

static void complete(ramify_request *request, size_t expected)
{
    size_t length;

    OK(ramify_wait(request, &length));
    EXPECT(length == expected, "%zu bytes came, not %zu", length, expected);
    ramify_request_free(request);
}

/* Every rank sends with one type, and receives from both others with another. */
static void typed(void)
{
    static const int three[] = { -1, -2, -3 };
    static int out[4 * ROWS], in[2][4 * ROWS];
    const ramify_recipient recipients[] = { { next, 0, TAG },
                                            { MPI_PROC_NULL, 0, TAG },
                                            { previous, 0, TAG } };
    const size_t length = sizeof(int) * 2 * ROWS;
    ramify_exchange *exchange = create(RAMIFY_SENDERS_UNKNOWN);
    ramify_request *requests[4];
    MPI_Datatype types[3];

    make_types(types);
    for (size_t n = 0; n < (size_t)2 * ROWS; n++)
        out[place_of(rank, n)] = (int)n * 3 + rank + 1;
    OK(ramify_exchange_add_typed(exchange, next, out, ROWS, types[rank]));
    for (int i = 0; i < 2; i++)
        OK(ramify_receive_typed(context, in[i], ROWS, types[rank], i == 0 ? next : previous, TAG,
                                NULL, NULL, &requests[i]));
    OK(ramify_multicast_typed(context, out, ROWS, types[rank], recipients, 3, NULL, NULL,
                              &requests[2]));
    OK(ramify_receive(context, in, 1, MPI_PROC_NULL, TAG, NULL, NULL, &requests[3]));
    RETURNS(RAMIFY_ERR_INVALID, ramify_multicast_typed(context, out, 1, MPI_DATATYPE_NULL,
                                                       recipients, 1, NULL, NULL, NULL));
    RETURNS(RAMIFY_ERR_INVALID,
            ramify_receive_typed(context, NULL, 1, MPI_INT, next, TAG, NULL, NULL, NULL));
    RETURNS(RAMIFY_ERR_INVALID,
            ramify_receive_typed(context, in, SIZE_MAX, MPI_INT, next, TAG, NULL, NULL, NULL));
    OK(ramify_exchange_run(exchange));
    for (int i = 0; i < 4; i++)
        complete(requests[i], i < 3 ? length : 0);
    for (size_t n = 0; n < (size_t)2 * ROWS; n++)
        EXPECT(in[0][place_of(rank, n)] == (int)n * 3 + next + 1 &&
                   in[1][place_of(rank, n)] == (int)n * 3 + previous + 1 &&
                   ((int *)ramify_exchange_message(exchange, 0)->data)[n] ==
                       (int)n * 3 + previous + 1,
               "number %zu is wrong", n);
    EXPECT(rank == 0 || in[0][rank == 1 ? 1 : 0] == 0, "a gap was written");

    /* A message that ends within an element. */
    OK(ramify_receive_typed(context, in[0], ROWS, types[rank], rank, TAG, NULL, NULL,
                            &requests[0]));
    OK(ramify_send(context, three, 3 * sizeof(int), rank, TAG, 0, NULL, NULL, &requests[1]));
    complete(requests[1], 3 * sizeof(int));
    complete(requests[0], 3 * sizeof(int));
    EXPECT(in[0][place_of(rank, 2)] == -3 && in[0][place_of(rank, 3)] == 9 + next + 1,
           "the short message is wrong");
    for (int i = 0; i < 3; i++)
        OK(MPI_Type_free(&types[i]));
    ramify_exchange_free(exchange);
}

static int count_threads(void)
{
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;

    EXPECT(tasks != NULL, "cannot list the threads");
    while (readdir(tasks) != NULL)
        count++;
    closedir(tasks);
    return count;
}

static void note_thread(ramify_status status, size_t length, void *thread)
{
    (void)length;
    OK(status);
    *(pthread_t *)thread = pthread_self();
}

/* Ranks wait for the two contexts in opposite orders, so each wait must advance both. */
static void without_a_thread(void)
{
    int threads = count_threads();
    ramify_context *contexts[2] = { context };
    ramify_exchange *exchanges[2];
    ramify_request *requests[2];
    pthread_t callers[2];

    OK(ramify_init(MPI_COMM_WORLD, &contexts[1]));
    EXPECT(count_threads() == threads, "a thread has started");
    fill(bytes, LARGE, rank);
    for (int i = 0; i < 2; i++) {
        OK(ramify_exchange_create(contexts[i], RAMIFY_SENDERS_UNKNOWN, &exchanges[i]));
        OK(ramify_exchange_add(exchanges[i], next, bytes, LARGE));
        OK(ramify_exchange_start(exchanges[i], note_thread, &callers[i], &requests[i]));
    }
    OK(ramify_wait(requests[rank % 2], NULL));
    while (ramify_test(requests[1 - rank % 2], NULL) == RAMIFY_PENDING)
        nap(1);
    for (int i = 0; i < 2; i++) {
        EXPECT(pthread_equal(callers[i], pthread_self()), "a callback ran on another thread");
        expect_message(exchanges[i], 0, previous, LARGE, previous);
        ramify_request_free(requests[i]);
        ramify_exchange_free(exchanges[i]);
    }
    OK(ramify_finalize(contexts[1]));
}

int main(int argc, char *argv[])
{
    EXPECT(argc > 1, "name a thread level");
    start_at(3, thread_level_named(argv[1]));
    gather_and_scatter();
    ask(true);
    ask(false);
    ask_badly();
    periodic_ghosts();
    extremes();
    lend();
    typed();
    if (thread_level_named(argv[1]) < MPI_THREAD_SERIALIZED)
        without_a_thread();
    return finish();
}
