/* ranks: 3. A vector of over 2 GiB reaches two recipients. */
#include "backend/case.h"

enum {
    PAGE = 4096
};
static const size_t size = (size_t)5 << 29;

int main(void)
{
    starpu_data_handle_t handle;

    start(3);

    unsigned char *bytes = allocate(size);

    /* Only some pages are written, so that the sender needs little memory. */
    for (size_t offset = 0; offset < size && rank == 0; offset += (size_t)15 * PAGE)
        fill(bytes + offset, 8, (int)(offset / PAGE));
    starpu_vector_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)bytes, (uint32_t)(size / 8),
                                8);
    broadcast(handle, nobody);
    starpu_data_unregister(handle);
    for (size_t offset = 0; offset < size; offset += (size_t)15 * PAGE)
        verify(bytes + offset, 8, (int)(offset / PAGE));
    free(bytes);
    return finish();
}
