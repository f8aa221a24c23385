/* On 2 ranks, the program's messages wait for their receives while a handle is exchanged, under the
 * tags that a count of the exchanged handles might start from. */
#include "exchange/tasks.h"

enum {
    EXCHANGED = 99 /* the value of that handle */
};

static const starpu_mpi_tag_t tags[] = { INT64_MIN, -1, 0, 1, INT64_MAX };

int main(void)
{
    ramify_starpu_exchange *exchange;

    start(2);

    starpu_data_handle_t handle = vector_without_value(100);

    OK(ramify_starpu_exchange_create(MPI_COMM_WORLD, NULL, NULL, &exchange));
    if (rank == 0) {
        for (int i = 0; i < COUNT(tags); i++) {
            submit_fill(handle, i);
            post_send(handle, 1, tags[i]);
        }
        submit_fill(handle, EXCHANGED);
        submit_check(handle, EXCHANGED);
        OK(ramify_starpu_exchange_add(exchange, 1, handle, 0, 0));
    }
    OK(ramify_starpu_exchange_start(exchange, NULL, NULL));
    OK(ramify_starpu_exchange_wait(exchange));
    if (rank == 1) {
        starpu_data_handle_t arrived = ramify_starpu_exchange_message(exchange, 0)->handle;

        submit_check(arrived, EXCHANGED);
        starpu_data_unregister(arrived);
        for (int i = 0; i < COUNT(tags); i++) {
            post_receive(handle, 0, tags[i]);
            submit_check(handle, i);
        }
    }
    ramify_starpu_exchange_free(exchange);
    starpu_data_unregister(handle);
    return finish_checks();
}
