/* On 2 ranks, rank 1 fetches handles that rank 0 gives to starpu_data_unregister_submit(). */
#include <pthread.h>

#include "exchange/tasks.h"

enum {
    SIZE = 5000,
    RACES = 300,
    LONGEST_DELAY = 400, /* in microseconds: about that of a fetch */
};

static starpu_data_handle_t owned;
static size_t (*vector_size)(starpu_data_handle_t handle);

static void produce(int value)
{
    owned = vector_without_value(SIZE);
    starpu_mpi_data_register(owned, TAG + value, 0);
    submit_fill(owned, value);
}

static ramify_status fetch(int value)
{
    ramify_starpu_need need = { 0, .tag = TAG + value };
    ramify_status status = ramify_starpu_fetch(MPI_COMM_WORLD, &need, rank == 1);

    if (need.handle != NULL) {
        submit_check(need.handle, value);
        starpu_data_unregister(need.handle);
    }
    return status;
}

/* The handle still exists, because it is held. */
static void before_the_fetch(int value, bool loses_value)
{
    if (rank == 0) {
        produce(value);
        submit_check(owned, value);
        OK(starpu_data_acquire(owned, STARPU_RW));
        if (loses_value)
            starpu_data_invalidate_submit(owned);
        starpu_data_unregister_submit(owned);
    }
    RETURNS(rank == 1 ? RAMIFY_ERR_NOT_FOUND : RAMIFY_OK, fetch(value));
    if (rank == 0)
        starpu_data_release(owned);
}

static size_t unregister_when_measured(starpu_data_handle_t handle)
{
    size_t size = vector_size(handle);

    starpu_data_get_interface_ops(handle)->get_size = vector_size;
    starpu_data_unregister_submit(handle);
    return size;
}

/* An owner measures a handle after it has looked it up, and before it posts the send. */
static void while_it_is_served(int value)
{
    if (rank == 0) {
        produce(value);
        OK(starpu_task_wait_for_all());
        vector_size = starpu_data_get_interface_ops(owned)->get_size;
        starpu_data_get_interface_ops(owned)->get_size = unregister_when_measured;
    }
    OK(fetch(value));
}

static void *unregister_soon(void *seed)
{
    usleep((unsigned)draw(seed, LONGEST_DELAY));
    starpu_data_unregister_submit(owned);
    return NULL;
}

static void from_another_thread(int value, uint64_t *seed)
{
    pthread_t thread;

    if (rank == 1) {
        ramify_status status = fetch(value);

        EXPECT(status == RAMIFY_OK || status == RAMIFY_ERR_NOT_FOUND, "status %d", status);
        return;
    }
    produce(value);
    OK(pthread_create(&thread, NULL, unregister_soon, seed));
    OK(fetch(value));
    OK(pthread_join(thread, NULL));
}

/* The error must say that there is no such handle, and not that it is being unregistered. */
static void after_it_has_gone(int value)
{
    OK(starpu_mpi_wait_for_all(MPI_COMM_WORLD));
    OK(starpu_task_wait_for_all());
    RETURNS(rank == 1 ? RAMIFY_ERR_NOT_FOUND : RAMIFY_OK, fetch(value));
}

int main(void)
{
    uint64_t seed = 1;

    start(2);
    before_the_fetch(0, false);
    before_the_fetch(1, true);
    while_it_is_served(2);
    for (int race = 0; race < RACES; race++)
        from_another_thread(3 + race, &seed);
    after_it_has_gone(2);
    return finish_checks();
}
