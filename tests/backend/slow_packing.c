/* ranks: 4. In a chain, rank 1's pack_data or unpack_data, as the argument says, lasts until the
 * ranks below it have a multicast that began meanwhile. */
#include "backend/case.h"
#include "support/tile_interface.h"

enum {
    RELAY = 1,
    ORDER = 100,
    TILE_TAG = TAG + 1,
};

/* Past the backend. */
static void tell(int to)
{
    OK(MPI_Send(NULL, 0, MPI_BYTE, to, TAG, MPI_COMM_WORLD));
}

static void hear(int from)
{
    OK(MPI_Recv(NULL, 0, MPI_BYTE, from, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
}

static void outlast_the_multicast(void)
{
    tell(0);
    for (int peer = RELAY + 1; peer < ranks; peer++)
        hear(peer);
}

static int pack_slowly(starpu_data_handle_t handle, unsigned node, void **packed,
                       starpu_ssize_t *size)
{
    if (packed != NULL)
        outlast_the_multicast();
    return tile_pack(handle, node, packed, size);
}

static int unpack_slowly(starpu_data_handle_t handle, unsigned node, void *packed, size_t size)
{
    outlast_the_multicast();
    return tile_unpack(handle, node, packed, size);
}

static void move_tile(starpu_data_handle_t tile, int from, int to)
{
    if (rank == from)
        post_send(tile, to, TILE_TAG);
    if (rank == to)
        post_receive(tile, from, TILE_TAG);
}

int main(int argc, char **argv)
{
    static double cells[ORDER * ORDER];
    bool packs = argc > 1 && strcmp(argv[1], "pack") == 0;
    int sender = packs ? RELAY : 0;

    start(4);
    if (rank == RELAY) {
        tile_operations()->pack_data = pack_slowly;
        tile_operations()->unpack_data = unpack_slowly;
#if SINCE_1_4
        tile_operations()->peek_data = NULL;
#endif
    }
    if (rank == sender)
        fill((unsigned char *)cells, sizeof(cells), TILE_TAG);

    starpu_data_handle_t tile = tile_register((struct tile){ cells, ORDER, ORDER });
    struct buffer data = buffer_new(LARGE);

    if (rank > 0)
        post_receive(data.handle, 0, TAG);
    OK(MPI_Barrier(MPI_COMM_WORLD));
    move_tile(tile, sender, RELAY - sender);
    if (rank == 0) {
        hear(RELAY);
        buffer_hold(data, TAG);
        for (int to = 1; to < ranks; to++) /* the priorities fix the order of the chain */
            OK(starpu_mpi_isend_detached_prio(data.handle, to, TAG, ranks - to, MPI_COMM_WORLD,
                                              NULL, NULL));
        starpu_data_release(data.handle);
    }
    buffer_verify(data, TAG);
    if (rank > RELAY)
        tell(RELAY);
    starpu_data_unregister(tile);
    if (rank <= RELAY)
        verify((unsigned char *)cells, sizeof(cells), TILE_TAG);
    buffer_free(data);
    return finish();
}
