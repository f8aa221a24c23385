/* ranks: 6. Packed data of a size only the sender knows reaches prompt and late recipients. */
#include "backend/case.h"

/* The interface is a pointer to a blob, which grows to fit whatever is unpacked. */
struct blob {
    unsigned char *bytes;
    size_t size;
};

static struct blob *blob_of(starpu_data_handle_t handle)
{
    return *(struct blob **)starpu_data_get_interface_on_node(handle, STARPU_MAIN_RAM);
}

#if SINCE_1_4
static void blob_register(starpu_data_handle_t handle, int home, void *interface)
#else
static void blob_register(starpu_data_handle_t handle, unsigned home, void *interface)
#endif
{
    memcpy(starpu_data_get_interface_on_node(handle, home), interface, sizeof(struct blob *));
}

static size_t blob_size(starpu_data_handle_t handle)
{
    return blob_of(handle)->size;
}

static uint32_t blob_footprint(starpu_data_handle_t handle)
{
    (void)handle;
    return 0;
}

static int blob_pack(starpu_data_handle_t handle, unsigned node, void **packed,
                     starpu_ssize_t *size)
{
    const struct blob *blob = blob_of(handle);

    *size = (starpu_ssize_t)blob->size;
    if (packed != NULL) {
        *packed = (void *)starpu_malloc_on_node_flags(node, blob->size, 0);
        memcpy(*packed, blob->bytes, blob->size);
    }
    return 0;
}

static int blob_peek(starpu_data_handle_t handle, unsigned node, void *packed, size_t size)
{
    struct blob *blob = blob_of(handle);

    (void)node;
    free(blob->bytes);
    blob->bytes = memcpy(allocate(size), packed, size);
    blob->size = size;
    return 0;
}

/* Wiping the buffer exposes a relay that still forwards from it. */
static int blob_unpack(starpu_data_handle_t handle, unsigned node, void *packed, size_t size)
{
    blob_peek(handle, node, packed, size);
    memset(packed, 0, size);
    starpu_free_on_node_flags(node, (uintptr_t)packed, size, 0);
    return 0;
}

static struct starpu_data_interface_ops blob_ops = {
    .name = "blob",
    .interface_size = sizeof(struct blob *),
    .register_data_handle = blob_register,
    .get_size = blob_size,
    .footprint = blob_footprint,
    .pack_data = blob_pack,
    .unpack_data = blob_unpack,
#if SINCE_1_4
    .peek_data = blob_peek,
#endif
};

static void exchange(int value, size_t size, bool (*late)(int rank))
{
    size_t initial = rank == 0 ? size : 1;
    struct blob blob = { allocate(initial), initial }, *interface = &blob;
    starpu_data_handle_t handle;

    if (rank == 0)
        fill(blob.bytes, size, value);
    starpu_data_register(&handle, STARPU_MAIN_RAM, &interface, &blob_ops);
    broadcast(handle, late);
    starpu_data_unregister(handle);
    EXPECT(blob.size == size, "value %d has %zu bytes, not %zu", value, blob.size, size);
    verify(blob.bytes, size, value);
    free(blob.bytes);
}

int main(void)
{
    start(6);
    blob_ops.interfaceid = starpu_data_interface_get_next_id();
    exchange(0, LARGE, nobody);
    exchange(1, (size_t)3 * LARGE, odd_ranks);
    exchange(2, 17, odd_ranks);
    exchange(3, (size_t)2 * LARGE, even_ranks);
    return finish();
}
