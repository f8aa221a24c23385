/* ranks: 5. Handles of each shape travel between GPUs. The argument chooses the case. */
#include "cuda/gpu_case.h"

enum {
    GAP_VALUE = 1000,
    ROUNDS = 4,
};

enum kind {
    VECTOR,
    MATRIX,
    BLOCK,

    /* One user's interface, which travels in these ways. */
    USER_VECTORS,
    USER_INDEXED,
    USER_DECLINED,
    USER_PACKED,
    KINDS,
};

/* Planes of rows of bytes. Unless it is a vector, there is a gap after each row and plane. */
struct shape {
    enum kind kind;
    size_t run, rows, planes;
};

struct array {
    struct shape shape;
    unsigned char *bytes;
    size_t row_stride, plane_stride;
    int node;
    starpu_data_handle_t handle;
};

static size_t size_of(const struct array *array)
{
    return array->shape.run * array->shape.rows * array->shape.planes;
}

static size_t extent_of(const struct array *array)
{
    return array->plane_stride * array->shape.planes;
}

/* The user's interface, for one plane. */

static struct array *array_on(starpu_data_handle_t handle, unsigned node)
{
    return starpu_data_get_interface_on_node(handle, node);
}

static void describe_nodes(starpu_data_handle_t handle, int home, void *interface)
{
    for (int node = 0; node < STARPU_MAXNODES; node++) {
        *array_on(handle, (unsigned)node) = *(struct array *)interface;
        if (node != home)
            array_on(handle, (unsigned)node)->bytes = NULL;
    }
}

static starpu_ssize_t allocate_on_node(void *interface, unsigned node)
{
    struct array *array = interface;

    array->row_stride = array->shape.run;
    array->bytes = (unsigned char *)starpu_malloc_on_node(node, size_of(array));
    return array->bytes != NULL ? (starpu_ssize_t)size_of(array) : -ENOMEM;
}

static void free_on_node(void *interface, unsigned node)
{
    struct array *array = interface;

    starpu_free_on_node(node, (uintptr_t)array->bytes, size_of(array));
    array->bytes = NULL;
}

static int copy_rows(void *source, unsigned from_node, void *target, unsigned to_node,
                     void *channel)
{
    const struct array *from = source, *to = target;

    return starpu_interface_copy2d((uintptr_t)from->bytes, 0, from_node, (uintptr_t)to->bytes, 0,
                                   to_node, from->shape.run, from->shape.rows, from->row_stride,
                                   to->row_stride, channel);
}

static void *pointer_of(void *interface, unsigned node)
{
    (void)node;
    return ((struct array *)interface)->bytes;
}

static size_t handle_size(starpu_data_handle_t handle)
{
    return size_of(array_on(handle, STARPU_MAIN_RAM));
}

static uint32_t footprint(starpu_data_handle_t handle)
{
    return (uint32_t)handle_size(handle);
}

static int is_alike(void *first, void *second)
{
    const struct array *a = first, *b = second;

    return a->shape.run == b->shape.run && a->shape.rows == b->shape.rows;
}

static void copy_packed(const struct array *array, unsigned node, void *packed, bool packs)
{
    size_t run = array->shape.run, stride = array->row_stride;

    EXPECT(array->shape.kind != USER_PACKED || starpu_node_get_kind(node) == STARPU_CPU_RAM,
           "an interface without a datatype was packed on a GPU");
    OK(cudaMemcpy2D(packs ? packed : array->bytes, packs ? run : stride,
                    packs ? array->bytes : packed, packs ? stride : run, run, array->shape.rows,
                    cudaMemcpyDefault));
    OK(cudaDeviceSynchronize());
}

static int pack(starpu_data_handle_t handle, unsigned node, void **packed, starpu_ssize_t *size)
{
    *size = (starpu_ssize_t)handle_size(handle);
    if (packed != NULL) {
        *packed = (void *)starpu_malloc_on_node_flags(node, handle_size(handle), 0);
        copy_packed(array_on(handle, node), node, *packed, true);
    }
    return 0;
}

static int peek(starpu_data_handle_t handle, unsigned node, void *packed, size_t size)
{
    EXPECT(size == handle_size(handle), "%zu bytes came for %zu", size, handle_size(handle));
    copy_packed(array_on(handle, node), node, packed, false);
    return 0;
}

static int make_datatype(starpu_data_handle_t handle, unsigned node, MPI_Datatype *type)
{
    const struct array *array = array_on(handle, node);
    int rows = (int)array->shape.rows, run = (int)array->shape.run, stride = (int)array->row_stride;

    if (array->shape.kind == USER_DECLINED)
        return -1;
    if (array->shape.kind == USER_VECTORS) {
        OK(MPI_Type_vector(rows, run, stride, MPI_BYTE, type));
    } else {
        int *offsets = allocate((size_t)rows * sizeof(int));

        for (int row = 0; row < rows; row++)
            offsets[row] = row * stride;
        OK(MPI_Type_create_indexed_block(rows, run, offsets, MPI_BYTE, type));
        free(offsets);
    }
    return MPI_Type_commit(type);
}

static void free_datatype(MPI_Datatype *type)
{
    OK(MPI_Type_free(type));
}

static struct starpu_data_interface_ops with_datatype, without_datatype;

static void define_interfaces(void)
{
    static const struct starpu_data_copy_methods copying = { .any_to_any = copy_rows };

    with_datatype = (struct starpu_data_interface_ops){
        .name = "rows",
        .interfaceid = starpu_data_interface_get_next_id(),
        .interface_size = sizeof(struct array),
        .register_data_handle = describe_nodes,
        .allocate_data_on_node = allocate_on_node,
        .free_data_on_node = free_on_node,
        .copy_methods = &copying,
        .to_pointer = pointer_of,
        .get_size = handle_size,
        .footprint = footprint,
        .compare = is_alike,
        .pack_data = pack,
        .peek_data = peek,
    };
    without_datatype = with_datatype;
    without_datatype.interfaceid = starpu_data_interface_get_next_id();
    OK(starpu_mpi_interface_datatype_node_register(with_datatype.interfaceid, make_datatype,
                                                   free_datatype));
}

/* Arrays. Their gaps are checked too, so `gap_value` tells a sender's from a recipient's. */

static void write_start(const struct array *array, unsigned char *image, int value, size_t length)
{
    struct shape shape = array->shape;

    for (size_t i = 0; i < length; i++)
        image[i / shape.run / shape.rows * array->plane_stride +
              i / shape.run % shape.rows * array->row_stride + i % shape.run] = pattern(value, i);
}

static unsigned char *image_of(const struct array *array, int value, int gap_value)
{
    unsigned char *image = allocate(extent_of(array));

    fill(image, extent_of(array), gap_value);
    write_start(array, image, value, size_of(array));
    return image;
}

static struct array array_new(struct shape shape, bool on_host, int value)
{
    size_t gap = shape.kind == VECTOR ? 0 : 8 + (size_t)rank;
    struct array array = { shape, .row_stride = shape.run + gap,
                           .node = on_host ? STARPU_MAIN_RAM : gpu_node };

    array.plane_stride = array.row_stride * (shape.rows + gap);
    array.bytes = image_of(&array, value, GAP_VALUE + rank);
    if (!on_host) {
        unsigned char *image = array.bytes;

        OK(cudaSetDevice(gpu_device));
        array.bytes = device_allocate(extent_of(&array));
        copy_across(array.bytes, image, extent_of(&array));
        free(image);
    }

    uintptr_t address = (uintptr_t)array.bytes;

    if (shape.kind == VECTOR)
        starpu_vector_data_register(&array.handle, array.node, address, shape.run, 1);
    else if (shape.kind == MATRIX)
        starpu_matrix_data_register(&array.handle, array.node, address, array.row_stride, shape.run,
                                    shape.rows, 1);
    else if (shape.kind == BLOCK)
        starpu_block_data_register(&array.handle, array.node, address, array.row_stride,
                                   array.plane_stride, shape.run, shape.rows, shape.planes, 1);
    else
        starpu_data_register(&array.handle, array.node, &array,
                             shape.kind == USER_PACKED ? &without_datatype : &with_datatype);
    return array;
}

/* The value fills its first `length` bytes, and the rest is as it began. */
static void array_verify_start_and_free(struct array array, int value, size_t length)
{
    unsigned char *expected = image_of(&array, 0, GAP_VALUE + rank), *found = array.bytes;

    write_start(&array, expected, value, length);
    starpu_data_unregister(array.handle);
    if (array.node != STARPU_MAIN_RAM) {
        found = allocate(extent_of(&array));
        copy_across(found, array.bytes, extent_of(&array));
        OK(cudaFree(array.bytes));
    }
    EXPECT(memcmp(found, expected, extent_of(&array)) == 0,
           "value %d, of kind %d and %zu bytes, is wrong", value, (int)array.shape.kind,
           size_of(&array));
    free(found);
    free(expected);
}

static void array_verify_and_free(struct array array, int value)
{
    array_verify_start_and_free(array, value, size_of(&array));
}

/* No row is a whole number of segments, nor the reverse. */
static struct shape shape_of(enum kind kind, bool is_large)
{
    size_t run = is_large ? 5003 : 13, rows = is_large ? 105 : 6;

    if (kind == VECTOR)
        return (struct shape){ kind, run * rows, 1, 1 };
    return kind == BLOCK ? (struct shape){ kind, run, rows / 3, 3 }
                         : (struct shape){ kind, run, rows, 1 };
}

/* Transfers. The bits of `hosts` are the ranks whose handles are on the host, and those of `late`
 * post their receives once the sends have completed. */

static int value;

static void spread_into(struct shape sent, struct shape held, int first, int last, unsigned hosts,
                        unsigned late)
{
    bool receives = rank >= first && rank <= last, is_late = late >> rank & 1;
    struct array source = array_new(sent, hosts >> rank & 1, ++value);
    struct array target = array_new(held, hosts >> rank & 1, 0);

    if (receives && !is_late)
        post_receive(target.handle, 0, TAG);
    notify(0);
    if (rank == 0) {
        for (int peer = 0; peer < ranks; peer++)
            await(peer);
        OK(starpu_data_acquire_on_node(source.handle, source.node, STARPU_RW));
        for (int peer = first; peer <= last; peer++)
            post_send(source.handle, peer, TAG);
        starpu_data_release_on_node(source.handle, source.node);
    }
    array_verify_and_free(source, value);
    for (int peer = 0; peer < ranks && rank == 0; peer++)
        notify(peer);
    await(0);
    if (receives && is_late)
        post_receive(target.handle, 0, TAG);
    array_verify_start_and_free(target, value, receives ? size_of(&source) : 0);
}

static void spread(struct shape shape, int first, int last, unsigned hosts, unsigned late)
{
    spread_into(shape, shape, first, last, hosts, late);
}

/* The waits make this thread help, and it must keep its own device. */
static void send_synchronously(struct shape shape)
{
    struct array array = array_new(shape, false, rank == 0 ? value + 1 : 0);
    starpu_mpi_req request;
    int device;

    value++;
    if (rank == 0)
        OK(starpu_mpi_issend(array.handle, &request, 1, TAG, MPI_COMM_WORLD));
    else if (rank == 1)
        OK(starpu_mpi_irecv(array.handle, &request, 0, TAG, MPI_COMM_WORLD));
    if (rank <= 1)
        OK(starpu_mpi_wait(&request, MPI_STATUS_IGNORE));
    OK(cudaGetDevice(&device));
    EXPECT(device == gpu_device, "a wait has changed its thread's device");
    array_verify_and_free(array, rank <= 1 ? value : 0);
}

static void in_place(void)
{
    int first_device = starpu_worker_get_devid(starpu_worker_get_by_type(STARPU_CUDA_WORKER, 0));
    size_t before = copied_by_others();

    EXPECT(!is_on_stand_in() || stand_in_counts.device_at_mpi_init == first_device,
           "MPI started without the device");
    for (enum kind kind = VECTOR; kind <= USER_VECTORS; kind++) {
        spread(shape_of(kind, true), 0, 0, 0, 0);
        spread(shape_of(kind, true), 1, 1, 0, 0);
        spread(shape_of(kind, true), 1, ranks - 1, 0, 0);
        send_synchronously(shape_of(kind, true));
    }
    EXPECT(copied_by_others() == before, "%zu bytes went through the host",
           copied_by_others() - before);
}

static void early(void)
{
    struct shape shape = shape_of(MATRIX, true);
    size_t before = copied_by_others(), pins = is_on_stand_in() ? stand_in_counts.pins : 0;

    for (int round = 0; round < ROUNDS; round++)
        spread(shape, 1, ranks - 1, 0, ~0U);
    if (!is_on_stand_in() || rank == 0)
        return;
    EXPECT(copied_by_others() - before == ROUNDS * shape.run * shape.rows, "%zu bytes were copied",
           copied_by_others() - before);
    EXPECT(stand_in_counts.unpinned_bytes == 0, "early data was not pinned");
    EXPECT(stand_in_counts.pins - pins == 1, "%zu blocks were pinned", stand_in_counts.pins - pins);
}

static void mixed(void)
{
    uint64_t state = 1;

    for (enum kind kind = VECTOR; kind < KINDS; kind++)
        for (int is_large = 0; is_large < 2; is_large++) {
            struct shape shape = shape_of(kind, is_large);
            unsigned hosts = (unsigned)draw(&state, 1 << ranks);

            spread(shape, 0, ranks - 1, 0, 0);
            spread(shape, 0, ranks - 1, 0, ~0U);
            spread(shape, 1, ranks - 1, hosts, (unsigned)draw(&state, 1 << ranks));
            spread(shape, 1, 1, 0, 0);
        }
}

/* Eager, whole and in segments. Each ends within a row. */
static void short_messages(void)
{
    static const size_t lengths[] = { 7, 20001, 300001 };

    for (enum kind kind = VECTOR; kind < USER_DECLINED; kind++)
        for (int i = 0; i < COUNT(lengths); i++) {
            struct shape sent = { VECTOR, lengths[i], 1, 1 }, held = shape_of(kind, true);

            spread_into(sent, held, 0, ranks - 1, 0, 0);
            spread_into(sent, held, 0, ranks - 1, 0, 0x15);
        }
}

/* StarPU packs a sparse matrix with the processor. */
static void sparse(void)
{
    uint32_t column = 0, rows[2] = { 0, 1 }, *on_gpu = device_allocate(4 * sizeof(uint32_t));
    uint32_t cell = rank == 0 ? 42 : 0;
    starpu_data_handle_t handle;

    copy_across(on_gpu, (uint32_t[]){ cell, column, rows[0], rows[1] }, 4 * sizeof(uint32_t));
    starpu_csr_data_register(&handle, gpu_node, 1, 1, (uintptr_t)on_gpu, on_gpu + 1, on_gpu + 2, 0,
                             sizeof(cell));
    for (int peer = 1; peer < ranks && rank == 0; peer++)
        post_send(handle, peer, TAG);
    if (rank > 0)
        post_receive(handle, 0, TAG);
    starpu_data_unregister(handle);
    copy_across(&cell, on_gpu, sizeof(cell));
    EXPECT(cell == 42, "the sparse matrix holds %u", cell);
    OK(cudaFree(on_gpu));
}

/* StarPU runs on two halves, so MPI_COMM_WORLD has outside ranks for each. */
static int outsiders(void)
{
    MPI_Comm half;

    start_mpi(ANY_RANKS, MPI_THREAD_MULTIPLE);
    OK(MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half));
    start_starpu_on(half);
    find_gpu();
    for (int is_large = 0; is_large < 2; is_large++) {
        spread(shape_of(MATRIX, is_large), 1, ranks - 1, 0, 0);
        spread(shape_of(MATRIX, is_large), 1, ranks - 1, 0, ~0U);
    }
    return finish();
}

int main(int argc, char **argv)
{
    EXPECT(argc == 2, "name a case");
    if (strcmp(argv[1], "outsiders") == 0)
        return outsiders();
    start_on_gpu();
    define_interfaces();
    if (strcmp(argv[1], "in_place") == 0) {
        in_place();
    } else if (strcmp(argv[1], "early") == 0) {
        early();
    } else if (strcmp(argv[1], "short") == 0) {
        short_messages();
    } else {
        EXPECT(strcmp(argv[1], "mixed") == 0, "there is no such case");
        mixed();
        sparse();
    }
    OK(starpu_mpi_interface_datatype_unregister(with_datatype.interfaceid));
    stop_starpu();
    return EXIT_SUCCESS;
}
