/* ranks: 4. A message that is shorter than its handle fills the handle's start, and changes neither
 * the rest nor its shape. With "posted", no message is early, and the stock backend passes too. */
#include "backend/case.h"

enum {
    ROW = 1001,
    STRIDE = ROW + 6,
    UNTOUCHED = 0xa5,
};

enum kind {
    CONTIGUOUS,
    STRIDED,
    USERS_VECTOR,
    USERS_IRREGULAR, /* its rows travel last to first */
    KINDS,
};

struct target {
    enum kind kind;
    size_t rows;
    unsigned char *bytes;
    starpu_data_handle_t handle;
};

static struct starpu_data_interface_ops users_ops[KINDS];
static int value;

static size_t offset_of(const struct target *target, size_t byte)
{
    size_t row = target->kind == USERS_IRREGULAR ? target->rows - 1 - byte / ROW : byte / ROW;

    return target->kind == CONTIGUOUS ? byte : row * STRIDE + byte % ROW;
}

static const struct starpu_matrix_interface *matrix_of(starpu_data_handle_t handle)
{
    return starpu_data_get_interface_on_node(handle, STARPU_MAIN_RAM);
}

static int make_datatype(starpu_data_handle_t handle, MPI_Datatype *type)
{
    int rows = (int)matrix_of(handle)->ny, *offsets = allocate((size_t)rows * sizeof(int));

    for (int row = 0; row < rows; row++)
        offsets[row] = (rows - 1 - row) * STRIDE;
    if (starpu_data_get_interface_id(handle) == users_ops[USERS_VECTOR].interfaceid)
        OK(MPI_Type_vector(rows, ROW, STRIDE, MPI_BYTE, type));
    else
        OK(MPI_Type_create_indexed_block(rows, ROW, offsets, MPI_BYTE, type));
    OK(MPI_Type_commit(type));
    free(offsets);
    return 0;
}

static void free_datatype(MPI_Datatype *type)
{
    OK(MPI_Type_free(type));
}

static unsigned char *untouched_rows(size_t rows)
{
    return memset(allocate(rows * STRIDE), UNTOUCHED, rows * STRIDE);
}

static struct target target_new(enum kind kind, size_t rows)
{
    struct target target = { kind, rows, untouched_rows(rows), NULL };
    struct starpu_matrix_interface matrix = { .id = STARPU_MATRIX_INTERFACE_ID,
                                              .ptr = (uintptr_t)target.bytes,
                                              .dev_handle = (uintptr_t)target.bytes,
                                              .nx = ROW,
                                              .ny = rows,
                                              .ld = kind == CONTIGUOUS ? ROW : STRIDE,
                                              .elemsize = 1,
                                              .allocsize = ROW * rows };

    starpu_data_register(&target.handle, STARPU_MAIN_RAM, &matrix,
                         kind >= USERS_VECTOR ? &users_ops[kind] : &starpu_interface_matrix_ops);
    return target;
}

static void verify_and_free(struct target target, size_t length)
{
    unsigned char *expected = untouched_rows(target.rows);

    for (size_t byte = 0; byte < length; byte++)
        expected[offset_of(&target, byte)] = pattern(value, byte);
    EXPECT(matrix_of(target.handle)->nx == ROW && matrix_of(target.handle)->ny == target.rows,
           "the handle has changed its shape");
    starpu_data_unregister(target.handle);
    EXPECT(memcmp(target.bytes, expected, target.rows * STRIDE) == 0,
           "%zu bytes are misplaced in a handle of kind %d", length, (int)target.kind);
    free(target.bytes);
    free(expected);
}

static void await_with_status(starpu_mpi_req *request, size_t length)
{
    MPI_Status status;
    int count;

    OK(starpu_mpi_wait(request, &status));
    OK(MPI_Get_count(&status, MPI_BYTE, &count));
    EXPECT((size_t)count == length, "the status counts %d bytes, not %zu", count, length);
}

/* From rank 0 to ranks 0 to `last`, whose handles differ in kind and in size. */
static void spread(size_t length, int last, bool is_late)
{
    struct buffer source = buffer_new(length);
    struct target target = target_new((++value + rank) % KINDS, length / ROW + 1 + (size_t)rank);
    starpu_mpi_req request;

    if (rank <= last && !is_late)
        OK(starpu_mpi_irecv(target.handle, &request, 0, TAG, MPI_COMM_WORLD));
    notify(0);
    for (int from = 0; from < ranks && rank == 0; from++)
        await(from);
    buffer_hold(source, value);
    for (int to = 0; to <= last && rank == 0; to++)
        post_send(source.handle, to, TAG);
    starpu_data_release(source.handle);
    buffer_free(source);
    if (is_late) {
        for (int to = 0; to < ranks && rank == 0; to++)
            notify(to);
        await(0);
    }
    if (rank <= last && is_late)
        OK(starpu_mpi_irecv(target.handle, &request, 0, TAG, MPI_COMM_WORLD));
    if (rank <= last)
        await_with_status(&request, length);
    verify_and_free(target, rank <= last ? length : 0);
}

static void send_synchronously(size_t length)
{
    struct buffer source = buffer_new(length);
    struct target target = target_new(++value % KINDS, length / ROW + 2);

    buffer_fill(source, value);
    if (rank == 0)
        OK(starpu_mpi_issend_detached(source.handle, 1, TAG, MPI_COMM_WORLD, NULL, NULL));
    if (rank == 1)
        receive(target.handle, 0, TAG);
    buffer_free(source);
    verify_and_free(target, rank == 1 ? length : 0);
}

static void compress(void *buffers[], void *unused)
{
    struct starpu_vector_interface *vector = buffers[0];

    (void)unused;
    vector->nx = ROW;
    fill((unsigned char *)vector->ptr, ROW, 0);
}

/* As a low-rank solver does. */
static void shrink_in_a_task(void)
{
    static struct starpu_codelet compressor = { .cpu_funcs = { compress },
                                                .nbuffers = 1,
                                                .modes = { STARPU_RW } };
    struct buffer tile = buffer_new(LARGE);

    starpu_mpi_data_register(tile.handle, TAG, 0);
    OK(starpu_mpi_task_insert(MPI_COMM_WORLD, &compressor, STARPU_RW, tile.handle, 0));
    broadcast(tile.handle, nobody);
    starpu_data_unregister(tile.handle);
    verify(tile.bytes, ROW, 0);
    free(tile.bytes);
}

int main(int argc, char **argv)
{
    static const size_t lengths[] = { 0, 3, 2 * (size_t)ROW, 9000, LARGE / 4 };
    bool has_early = argc < 2 || strcmp(argv[1], "posted") != 0;

    start(4);
    for (enum kind kind = USERS_VECTOR; kind < KINDS; kind++) {
        users_ops[kind] = starpu_interface_matrix_ops;
        users_ops[kind].interfaceid = starpu_data_interface_get_next_id();
        OK(starpu_mpi_interface_datatype_register(users_ops[kind].interfaceid, make_datatype,
                                                  free_datatype));
    }
    /* A round takes an odd number of values, so each case meets each kind on each rank. */
    for (int i = 0; i < COUNT(lengths); i++)
        for (int round = 0; round < KINDS; round++) {
            spread(lengths[i], 1, false);
            spread(lengths[i], 1, has_early);
            spread(lengths[i], ranks - 1, false);
            spread(lengths[i], ranks - 1, has_early);
            send_synchronously(lengths[i]);
        }
    shrink_in_a_task();
    for (enum kind kind = USERS_VECTOR; kind < KINDS; kind++)
        OK(starpu_mpi_interface_datatype_unregister(users_ops[kind].interfaceid));
    return finish();
}
