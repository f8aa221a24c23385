/* On 2 ranks, under STARPU_MPI_MEM_THROTTLE=1 and STARPU_LIMIT_CPU_MEM=16: handles that add up to
 * more than that arrive in many exchanges, in one, and in one fetch. */
#include "exchange/tasks.h"

enum {
    SIZE = 2 << 20,
    HANDLES = 20,
    VALUE = 3,
};

static void consume(starpu_data_handle_t handle)
{
    submit_check(handle, VALUE);
    starpu_data_unregister_submit(handle);
}

static void exchange_copies(starpu_data_handle_t handle, int count)
{
    ramify_starpu_exchange *exchange;

    OK(ramify_starpu_exchange_create(MPI_COMM_WORLD, NULL, NULL, &exchange));
    for (int i = 0; rank == 0 && i < count; i++)
        OK(ramify_starpu_exchange_add(exchange, 1, handle, 0, 0));
    OK(ramify_starpu_exchange_start(exchange, NULL, NULL));
    OK(ramify_starpu_exchange_wait(exchange));
    for (int i = 0; rank == 1 && i < count; i++)
        consume(ramify_starpu_exchange_message(exchange, (size_t)i)->handle);
    ramify_starpu_exchange_free(exchange);
}

static void fetch_copies(void)
{
    ramify_starpu_need needs[HANDLES];

    for (int i = 0; i < HANDLES; i++)
        needs[i] = (ramify_starpu_need){ 0, .tag = TAG };
    OK(ramify_starpu_fetch(MPI_COMM_WORLD, needs, rank == 1 ? HANDLES : 0));
    for (int i = 0; rank == 1 && i < HANDLES; i++)
        consume(needs[i].handle);
}

int main(void)
{
    start(2);

    struct buffer data = buffer_new(SIZE);

    starpu_mpi_data_register(data.handle, TAG, 0);
    buffer_fill(data, VALUE);
    submit_check(data.handle, VALUE);
    for (int i = 0; i < HANDLES; i++)
        exchange_copies(data.handle, 1);
    exchange_copies(data.handle, HANDLES);
    fetch_copies();
    OK(starpu_mpi_wait_for_all(MPI_COMM_WORLD));
    buffer_free(data);
    return finish_checks();
}
