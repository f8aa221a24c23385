/* Exchanges of records on 3 ranks. */
#include "exchange/buffers.h"

enum {
    OWN = 400,
    ROOM = 3 * OWN,
    LONGEST_NAME = 700,
};

struct body {
    int32_t id;
    double position[3];
    char private_note;
    char *name;
};

static struct body bodies[OWN];

/* The receiver keeps one array a field. */
static int32_t ids[ROOM];
static double positions[ROOM][3];
static char *names[ROOM];

static size_t name_length(int id)
{
    return (size_t)id * 37 % LONGEST_NAME;
}

static size_t pack_name(const void *element, void *bytes, size_t capacity, void *unused)
{
    size_t length = strlen(*(char *const *)element);

    (void)unused;
    if (length <= capacity)
        memcpy(bytes, *(char *const *)element, length);
    return length;
}

static void unpack_name(void *element, const void *bytes, size_t length, void *calls)
{
    *(char **)element = memcpy(allocate(length + 1), bytes, length);
    ++*(size_t *)calls;
}

static size_t unpacked;

static const ramify_field interleaved[] = {
    { &bodies[0].id, sizeof(int32_t), .stride = sizeof(struct body) },
    { &bodies[0].name, .stride = sizeof(struct body), .pack = pack_name },
    { &bodies[0].position, sizeof(bodies[0].position), .stride = sizeof(struct body) },
};

static const ramify_field apart[] = {
    { ids, .size = sizeof(int32_t) },
    { names, .stride = sizeof(char *), .unpack = unpack_name, .argument = &unpacked },
    { positions, .size = sizeof(positions[0]) },
};

static void expect_body(size_t index, int id)
{
    EXPECT(ids[index] == id && positions[index][0] == id && positions[index][2] == -id &&
               strspn(names[index], "n") == name_length(id) && names[index][name_length(id)] == 0,
           "record %zu is not body %d", index, id);
    free(names[index]);
}

static void unsuitable(const ramify_exchange *exchange, int field, ramify_unpack built_in)
{
    ramify_field fields[COUNT(apart)];
    size_t count = 0;

    memcpy(fields, apart, sizeof(apart));
    fields[field].unpack = built_in;
    RETURNS(RAMIFY_ERR_INVALID, ramify_exchange_append(exchange, fields, 3, &count, ROOM));
}

static void append(void)
{
    ramify_exchange *exchange = create(RAMIFY_SENDERS_KNOWN);
    size_t odd[OWN / 2], count = 5, from_next, bytes, expected_bytes = 0;

    for (size_t i = 0; i < OWN / 2; i++)
        odd[i] = OWN - 1 - 2 * i;
    OK(ramify_exchange_add_records(exchange, next, interleaved, 3, NULL, OWN));
    OK(ramify_exchange_add_records(exchange, previous, interleaved, 3, odd, OWN / 2));
    OK(ramify_exchange_add_records(exchange, previous, interleaved, 3, NULL, 0));
    OK(ramify_exchange_expect(exchange, previous, OWN));
    OK(ramify_exchange_expect(exchange, next, OWN / 2));
    OK(ramify_exchange_expect(exchange, next, 0));
    RETURNS(RAMIFY_ERR_INVALID, ramify_exchange_append(exchange, apart, 3, &count, ROOM));
    OK(ramify_exchange_run(exchange));

    RETURNS(RAMIFY_ERR_TRUNCATED,
            ramify_exchange_append(exchange, apart, 3, &count, 4 + OWN * 3 / 2));
    RETURNS(RAMIFY_ERR_MISMATCH, ramify_exchange_append(exchange, apart, 2, &count, ROOM));
    RETURNS(RAMIFY_ERR_INVALID, ramify_exchange_append(exchange, interleaved, 3, &count, ROOM));
    unsuitable(exchange, 0, ramify_merge_add_double);
    unsuitable(exchange, 1, ramify_merge_replace);
    EXPECT(count == 5 && ids[5] == 0 && unpacked == 0, "a refused call wrote something");
    OK(ramify_exchange_append(exchange, apart, 3, &count, 5 + OWN * 3 / 2));
    EXPECT(count == 5 + OWN * 3 / 2 && unpacked == count - 5, "%zu records are there", count);
    for (size_t i = 0; i < OWN; i++)
        expect_body(5 + (previous < next ? 0 : OWN / 2) + i, previous * OWN + (int)i);
    for (size_t i = 0; i < OWN / 2; i++) {
        expect_body(5 + (previous < next ? OWN : 0) + i, next * OWN + (int)odd[i]);
        expected_bytes += 4 + 8 + name_length(next * OWN + (int)odd[i]) + 24;
    }
    OK(ramify_exchange_totals(exchange, next, &from_next, &bytes));
    EXPECT(from_next == OWN / 2 && bytes == expected_bytes, "%zu records, %zu bytes", from_next,
           bytes);
    ramify_exchange_free(exchange);
}

static void keep_larger(void *element, const void *bytes, size_t length, void *unused)
{
    (void)length, (void)unused;
    if (*(const int16_t *)bytes > *(int16_t *)element)
        *(int16_t *)element = *(const int16_t *)bytes;
}

/* Each record carries the index at which it is merged. */
static void merge(void)
{
    struct cell {
        size_t index;
        int16_t largest;
        double sums[2];
        float f;
        int32_t i32;
        int64_t i64, last;
    } cells[2] = { { 1, (int16_t)(10 - rank), { 1, rank }, 0.5F, -rank, INT64_C(1) << 40, rank } };
    const size_t stride = sizeof(struct cell);
    ramify_field fields[] = {
        { &cells->index, sizeof(size_t), stride, .merge = ramify_merge_ignore },
        { &cells->largest, sizeof(int16_t), stride, .merge = keep_larger },
        { &cells->sums, 2 * sizeof(double), stride, .merge = ramify_merge_add_double },
        { &cells->f, sizeof(float), stride, .merge = ramify_merge_add_float },
        { &cells->i32, sizeof(int32_t), stride, .merge = ramify_merge_add_int32 },
        { &cells->i64, sizeof(int64_t), stride, .merge = ramify_merge_add_int64 },
        { &cells->last, sizeof(int64_t), stride, .merge = ramify_merge_replace },
    }, index_only[COUNT(fields)];
    ramify_exchange *exchange = create(RAMIFY_SENDERS_UNKNOWN);
    size_t indices[3], count = 0;

    OK(ramify_exchange_add_records(exchange, RAMIFY_EVERY_RANK, fields, COUNT(fields), NULL, 1));
    cells[0].last = -1; /* they have been copied */
    OK(ramify_exchange_run(exchange));
    for (int i = 0; i < COUNT(fields); i++)
        index_only[i] = (ramify_field){ .size = fields[i].size, .unpack = ramify_merge_ignore };
    index_only[0] = (ramify_field){ indices, .size = sizeof(size_t) };
    OK(ramify_exchange_append(exchange, index_only, COUNT(fields), &count, 3));
    RETURNS(RAMIFY_ERR_MISMATCH,
            ramify_exchange_merge(exchange, fields, COUNT(fields), indices, 2, 2));
    RETURNS(RAMIFY_ERR_INVALID,
            ramify_exchange_merge(exchange, fields, COUNT(fields), indices, 3, 1));
    OK(ramify_exchange_merge(exchange, fields, COUNT(fields), indices, 3, 2));
    EXPECT(cells[1].index == 0 && cells[1].largest == 10 && cells[1].sums[0] == 3 &&
               cells[1].sums[1] == 3 && cells[1].f == 1.5F && cells[1].i32 == -3 &&
               cells[1].i64 == INT64_C(3) << 40 && cells[1].last == 2 && cells[0].last == -1,
           "the merged cell is wrong");
    ramify_exchange_free(exchange);
}

static void refused(const ramify_field *field, size_t count, ramify_status status)
{
    ramify_exchange *exchange = create(RAMIFY_SENDERS_UNKNOWN);

    if (rank == 0)
        RETURNS(status, ramify_exchange_add_records(exchange, 1, field, 1, NULL, count));
    RETURNS(rank == 0   ? status
            : rank == 1 ? RAMIFY_ERR_PEER
                        : RAMIFY_OK,
            ramify_exchange_run(exchange));
    ramify_exchange_free(exchange);
}

int main(void)
{
    start(3);
    for (int i = 0, id = rank * OWN; i < OWN; i++, id++)
        bodies[i] = (struct body){
            id, { id, 0, -id }, 'x', memset(allocate(name_length(id) + 1), 'n', name_length(id))
        };
    append();
    merge();
    refused(NULL, 1, RAMIFY_ERR_INVALID);
    refused(&(ramify_field){ NULL, .size = 4 }, 1, RAMIFY_ERR_INVALID);
    refused(&(ramify_field){ ids, 4, .stride = 2 }, 1, RAMIFY_ERR_INVALID);
    refused(&apart[1], 1, RAMIFY_ERR_INVALID);
    refused(&apart[0], SIZE_MAX / 4, RAMIFY_ERR_NO_MEMORY);
    for (int i = 0; i < OWN; i++)
        free(bodies[i].name);
    return finish();
}
