/* planted FAULT: what Ramify must not do with MPI, for sanitized.t. Any other name does it right.
 * Two ranks do the same to each other. */
#include <pthread.h>

#include <starpu.h>

#include "support/expect.h"

enum {
    ROWS = 4099, /* odd, so that neighbours share a word of the sanitizer's shadow */
    COLUMNS = 8,
    BOUND = 2 * ROWS, /* the rest of each column is a gap */
    TILE = COLUMNS * ROWS,
    CHILDREN = 6,
    SLOTS = 80,
    SLOT = 64,
};

static const char *fault;
static char matrix[COLUMNS][BOUND], copies[CHILDREN][TILE];
static volatile char seen;

static bool planted(const char *name)
{
    return strcmp(fault, name) == 0;
}

static MPI_Request start_send(const void *buffer, int count, MPI_Datatype type)
{
    MPI_Request request;

    OK(MPI_Isend(buffer, count, type, 1 - rank, TAG, MPI_COMM_WORLD, &request));
    return request;
}

static MPI_Request start_receive(void *buffer, int count, MPI_Datatype type)
{
    MPI_Request request;

    OK(MPI_Irecv(buffer, count, type, MPI_ANY_SOURCE, TAG, MPI_COMM_WORLD, &request));
    return request;
}

static void finish(MPI_Request *request)
{
    for (int done = false; !done;)
        OK(MPI_Test(request, &done, MPI_STATUS_IGNORE));
}

static void finish_all(int count, MPI_Request *requests)
{
    int indices[SLOTS];

    for (int done = 0; done != MPI_UNDEFINED;)
        OK(MPI_Testsome(count, requests, &done, indices, MPI_STATUSES_IGNORE));
}

static MPI_Datatype tile_type(void)
{
    MPI_Datatype column, tile;

    OK(MPI_Type_contiguous(ROWS, MPI_BYTE, &column));
    OK(MPI_Type_create_hvector(COLUMNS, 1, BOUND, column, &tile));
    OK(MPI_Type_commit(&tile));
    OK(MPI_Type_free(&column));
    return tile;
}

static void *overwrite_tile(void *unused)
{
    matrix[COLUMNS - 1][ROWS - 1] = 1;
    return unused;
}

static void make_objects(void)
{
    MPI_Comm comm;
    MPI_Datatype type = tile_type();
    MPI_Group group;
    MPI_Info info;
    int keyval;

    OK(MPI_Comm_dup(MPI_COMM_SELF, &comm));
    OK(MPI_Comm_group(MPI_COMM_SELF, &group));
    OK(MPI_Info_create(&info));
    OK(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &keyval, NULL));
    if (!planted("communicator"))
        OK(MPI_Comm_free(&comm));
    if (!planted("datatype"))
        OK(MPI_Type_free(&type));
    if (!planted("group"))
        OK(MPI_Group_free(&group));
    if (!planted("info"))
        OK(MPI_Info_free(&info));
    if (!planted("keyval"))
        OK(MPI_Comm_free_keyval(&keyval));
}

/* From one tile into the tile in its gaps, with a datatype that is freed in flight. */
static void move_tile(void)
{
    MPI_Datatype tile = tile_type();
    MPI_Request receive = start_receive(&matrix[0][ROWS], 1, tile);
    MPI_Request send = start_send(matrix, 1, tile);
    pthread_t thread;

    OK(MPI_Type_free(&tile));
    seen = matrix[0][0];
    if (planted("early_read"))
        seen = matrix[COLUMNS - 1][BOUND - 1];
    finish(&receive);
    if (!planted("early_write"))
        finish(&send);
    OK(pthread_create(&thread, NULL, overwrite_tile, NULL));
    OK(pthread_join(thread, NULL));
    finish(&send);
}

/* Several sends read the first chunk while the second arrives. */
static void forward_in_place(void)
{
    char *staged = allocate((size_t)2 * TILE);
    MPI_Request first = start_receive(staged, TILE, MPI_BYTE);
    MPI_Request receives[CHILDREN], sends[CHILDREN], second;

    OK(MPI_Send(matrix, TILE, MPI_BYTE, 1 - rank, TAG, MPI_COMM_WORLD));
    for (int i = 0; i < CHILDREN; i++)
        receives[i] = start_receive(copies[i], TILE, MPI_BYTE);
    second = start_receive(staged + TILE - planted("overlap"), TILE, MPI_BYTE);
    if (!planted("early_forward"))
        finish(&first);
    for (int i = 0; i < CHILDREN; i++)
        sends[i] = start_send(staged, TILE, MPI_BYTE);
    OK(MPI_Send(matrix, TILE, MPI_BYTE, 1 - rank, TAG, MPI_COMM_WORLD));
    finish_all(CHILDREN, receives);
    finish_all(CHILDREN - planted("early_reuse"), sends);
    memset(staged, 0, TILE);
    if (planted("early_free"))
        free(staged);
    finish(&second);
    if (!planted("early_free"))
        free(staged);
}

static void receive_in_a_ring(void)
{
    static char slots[SLOTS][SLOT];
    MPI_Request ring[SLOTS];

    for (int i = 0; i < SLOTS; i++)
        ring[i] = start_receive(slots[i], SLOT, MPI_BYTE);
    for (int i = 0; i < SLOTS; i++) {
        OK(MPI_Send(matrix, 1, MPI_BYTE, 1 - rank, TAG, MPI_COMM_WORLD));
        finish_all(1, &ring[i]);
        seen = slots[i][0];
        ring[i] = start_receive(slots[i], SLOT, MPI_BYTE);
    }
    if (planted("early_repost"))
        seen = slots[0][0];
    for (int i = 0; i < SLOTS; i++) {
        OK(MPI_Cancel(&ring[i]));
        if (i > 0 || !planted("request"))
            OK(MPI_Wait(&ring[i], MPI_STATUS_IGNORE));
    }
    memset(slots, 0, planted("request") ? 0 : sizeof(slots));
}

static void pack_and_probe(void)
{
    MPI_Datatype tile = tile_type();
    MPI_Request send, receive;
    MPI_Message message;
    int packed = 0, unpacked = 0;

    OK(MPI_Pack(matrix, 1, tile, copies[0], TILE, &packed, MPI_COMM_SELF));
    send = start_send(copies[0], packed, MPI_BYTE);
    if (planted("early_pack"))
        OK(MPI_Pack(matrix, 1, tile, copies[0], TILE, &(int){ 0 }, MPI_COMM_SELF));
    for (int found = false; !found;)
        OK(MPI_Improbe(MPI_ANY_SOURCE, TAG, MPI_COMM_WORLD, &found, &message, MPI_STATUS_IGNORE));
    if (planted("message"))
        return;
    OK(MPI_Imrecv(copies[1], packed, MPI_BYTE, &message, &receive));
    if (!planted("early_unpack"))
        finish(&receive);
    OK(MPI_Unpack(copies[1], packed, &unpacked, matrix, 1, tile, MPI_COMM_SELF));
    finish(&send);
    OK(MPI_Type_free(&tile));
}

static void on_acquired(void *handle)
{
    copies[0][0] = 1;
    starpu_data_release(handle);
}

/* The callback runs below a function of StarPU that races.supp names. */
static void write_in_a_callback(void)
{
    MPI_Request receive = start_receive(copies[0], TILE, MPI_BYTE);
    starpu_data_handle_t handle;

    OK(starpu_init(NULL));
    starpu_void_data_register(&handle);
    OK(starpu_data_acquire(handle, STARPU_W));
    OK(starpu_data_acquire_on_node_cb_sequential_consistency(handle, STARPU_MAIN_RAM, STARPU_W,
                                                             on_acquired, handle, false));
    OK(MPI_Cancel(&receive));
    if (!planted("early_callback"))
        finish(&receive);
    starpu_data_release(handle);
    finish(&receive);
    starpu_data_unregister(handle);
    starpu_shutdown();
}

int main(int argc, char **argv)
{
    EXPECT(argc == 2, "usage: planted FAULT");
    fault = argv[1];
    start_mpi(2, MPI_THREAD_MULTIPLE);
    make_objects();
    move_tile();
    forward_in_place();
    receive_in_a_ring();
    write_in_a_callback();
    OK(MPI_Barrier(MPI_COMM_WORLD)); /* or a cancelled receive could take the next message */
    pack_and_probe();
    OK(MPI_Finalize());
    return EXIT_SUCCESS;
}
