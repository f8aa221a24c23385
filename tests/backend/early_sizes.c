/* ranks: 2. Blocking sends of any size complete before their receives or handles exist. */
#include "backend/case.h"

static const size_t sizes[] = { 1, LARGE, 100, 4 * 1024 * 1024 + 1, 4096, 65537, 8 };

int main(void)
{
    start(2);
    if (rank == 0) {
        for (int i = 0; i < COUNT(sizes); i++) {
            struct buffer data = buffer_new(sizes[i]);

            buffer_fill(data, i);
            OK(starpu_mpi_send(data.handle, 1, i, MPI_COMM_WORLD));
            buffer_free(data);
        }
        notify(1);
    } else {
        /* A backend may stay deaf while nothing is posted, but not during await(). */
        nap(100);
        await(0);
        for (int i = COUNT(sizes) - 1; i >= 0; i--) {
            struct buffer data = buffer_new(sizes[i]);

            starpu_mpi_data_register(data.handle, i, 0);
            receive(data.handle, 0, i);
            buffer_verify(data, i);
            buffer_free(data);
        }
    }
    return finish();
}
