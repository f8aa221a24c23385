/* Column-major tiles of doubles as a user-defined data interface, like a dense solver's. They
 * travel packed, or after tile_datatype_register() with an MPI vector that is built for each
 * request. */
#ifndef RAMIFY_TESTS_TILE_INTERFACE_H
#define RAMIFY_TESTS_TILE_INTERFACE_H

#include <errno.h>

#include <starpu_mpi.h>

#include "support/expect.h"

struct tile {
    double *cells;
    int order, stride;
};

static inline struct tile *tile_on(starpu_data_handle_t handle, unsigned node)
{
    return starpu_data_get_interface_on_node(handle, node);
}

static inline size_t tile_bytes(const struct tile *tile)
{
    return sizeof(double) * (size_t)tile->order * (size_t)tile->order;
}

static inline double *tile_column(const struct tile *tile, int column)
{
    return tile->cells + (size_t)column * (size_t)tile->stride;
}

static inline void tile_copy(const struct tile *to, const struct tile *from)
{
    for (int column = 0; column < from->order; column++)
        memcpy(tile_column(to, column), tile_column(from, column),
               sizeof(double) * (size_t)from->order);
}

#if STARPU_MINOR_VERSION >= 4
static inline void tile_describe_nodes(starpu_data_handle_t handle, int home, void *interface)
#else
static inline void tile_describe_nodes(starpu_data_handle_t handle, unsigned home, void *interface)
#endif
{
    const struct tile *tile = interface, absent = { NULL, tile->order, tile->order };

    for (unsigned node = 0; node < STARPU_MAXNODES; node++)
        *tile_on(handle, node) = node == (unsigned)home ? *tile : absent;
}

static inline starpu_ssize_t tile_allocate(void *interface, unsigned node)
{
    struct tile *tile = interface;

    tile->cells = (double *)starpu_malloc_on_node(node, tile_bytes(tile));
    tile->stride = tile->order;
    return tile->cells != NULL ? (starpu_ssize_t)tile_bytes(tile) : -ENOMEM;
}

static inline void tile_release(void *interface, unsigned node)
{
    struct tile *tile = interface;

    starpu_free_on_node(node, (uintptr_t)tile->cells, tile_bytes(tile));
    tile->cells = NULL;
}

static inline void *tile_pointer(void *interface, unsigned node)
{
    (void)node;
    return ((struct tile *)interface)->cells;
}

static inline size_t tile_size(starpu_data_handle_t handle)
{
    return tile_bytes(tile_on(handle, STARPU_MAIN_RAM));
}

static inline uint32_t tile_footprint(starpu_data_handle_t handle)
{
    return (uint32_t)tile_on(handle, STARPU_MAIN_RAM)->order;
}

static inline int tile_is_alike(void *first, void *second)
{
    return ((struct tile *)first)->order == ((struct tile *)second)->order;
}

static inline int tile_transfer(void *from, unsigned from_node, void *to, unsigned to_node)
{
    (void)from_node;
    (void)to_node;
    tile_copy(to, from);
    return 0;
}

static inline int tile_pack(starpu_data_handle_t handle, unsigned node, void **packed,
                            starpu_ssize_t *size)
{
    const struct tile *tile = tile_on(handle, node);

    *size = (starpu_ssize_t)tile_bytes(tile);
    if (packed != NULL) {
        *packed = (void *)starpu_malloc_on_node_flags(node, tile_bytes(tile), 0);
        EXPECT(*packed != NULL, "cannot allocate a packed tile");
        tile_copy(&(struct tile){ *packed, tile->order, tile->order }, tile);
    }
    return 0;
}

static inline int tile_peek(starpu_data_handle_t handle, unsigned node, void *packed, size_t size)
{
    const struct tile *tile = tile_on(handle, node);

    EXPECT(size == tile_bytes(tile), "a tile of %zu bytes came as %zu", tile_bytes(tile), size);
    tile_copy(tile, &(struct tile){ packed, tile->order, tile->order });
    return 0;
}

static inline int tile_unpack(starpu_data_handle_t handle, unsigned node, void *packed, size_t size)
{
    tile_peek(handle, node, packed, size);
    starpu_free_on_node_flags(node, (uintptr_t)packed, size, 0);
    return 0;
}

static inline struct starpu_data_interface_ops *tile_operations(void)
{
    static const struct starpu_data_copy_methods copying = { .ram_to_ram = tile_transfer };
    static struct starpu_data_interface_ops operations = {
        .name = "tile",
        .interfaceid = STARPU_UNKNOWN_INTERFACE_ID,
        .interface_size = sizeof(struct tile),
        .register_data_handle = tile_describe_nodes,
        .allocate_data_on_node = tile_allocate,
        .free_data_on_node = tile_release,
        .copy_methods = &copying,
        .to_pointer = tile_pointer,
        .get_size = tile_size,
        .footprint = tile_footprint,
        .compare = tile_is_alike,
        .pack_data = tile_pack,
        .unpack_data = tile_unpack,
#if STARPU_MINOR_VERSION >= 4
        .peek_data = tile_peek,
#endif
    };

    if (operations.interfaceid == STARPU_UNKNOWN_INTERFACE_ID)
        operations.interfaceid = starpu_data_interface_get_next_id();
    return &operations;
}

/* A tile without cells gets them from StarPU when it needs them. */
static inline starpu_data_handle_t tile_register(struct tile tile)
{
    starpu_data_handle_t handle;

    starpu_data_register(&handle, tile.cells != NULL ? STARPU_MAIN_RAM : -1, &tile,
                         tile_operations());
    return handle;
}

static inline int tile_datatype_new(starpu_data_handle_t handle, MPI_Datatype *type)
{
    const struct tile *tile = tile_on(handle, STARPU_MAIN_RAM);

    OK(MPI_Type_vector(tile->order, tile->order, tile->stride, MPI_DOUBLE, type));
    OK(MPI_Type_commit(type));
    return 0;
}

static inline void tile_datatype_free(MPI_Datatype *type)
{
    OK(MPI_Type_free(type));
}

static inline void tile_datatype_register(void)
{
    OK(starpu_mpi_interface_datatype_register(tile_operations()->interfaceid, tile_datatype_new,
                                              tile_datatype_free));
}

static inline void tile_datatype_unregister(void)
{
    OK(starpu_mpi_interface_datatype_unregister(tile_operations()->interfaceid));
}

#endif
