/* ranks: 6. Zero-length vectors and void handles are multicast and matched like any other data. */
#include "backend/case.h"

/* Data follows under the same tag: a dropped or repeated empty message breaks its match. */
static void exchange(starpu_data_handle_t empty, int value, bool (*late)(int rank))
{
    struct buffer data = buffer_new(LARGE);

    broadcast(empty, late);
    if (rank == 0)
        buffer_fill(data, value);
    broadcast(data.handle, nobody);
    buffer_verify(data, value);
    buffer_free(data);
}

int main(void)
{
    starpu_data_handle_t empties[3];
    char anchor = 'x';

    start(6);
    starpu_void_data_register(&empties[0]);
    starpu_vector_data_register(&empties[1], STARPU_MAIN_RAM, (uintptr_t)&anchor, 0, 1);
    starpu_vector_data_register(&empties[2], STARPU_MAIN_RAM, 0, 0, 1);
    for (int i = 0; i < COUNT(empties); i++) {
        exchange(empties[i], 3 * i, nobody);
        exchange(empties[i], 3 * i + 1, odd_ranks);
        exchange(empties[i], 3 * i + 2, even_ranks);
        starpu_data_unregister(empties[i]);
    }
    EXPECT(anchor == 'x', "a zero-length vector was written to");
    return finish();
}
