/* On 2 ranks: the cost of a message among a million outstanding requests, beside that among
 * 100,000. It fails if the ratio is over 2. */
#include "backend/case.h"

enum {
    FEW = 100000,
    MANY = 1000000,
    TRIALS = 3,
};

/* All receives are posted before the first send, and the sends come in the opposite order. */
static double seconds_each(int count)
{
    starpu_data_handle_t *handles = allocate((size_t)count * sizeof(starpu_data_handle_t));
    int *values = allocate((size_t)count * sizeof(*values));

    for (int i = 0; i < count; i++) {
        values[i] = rank == 0 ? i : -1;
        starpu_variable_data_register(&handles[i], STARPU_MAIN_RAM, (uintptr_t)&values[i],
                                      sizeof(*values));
    }
    OK(MPI_Barrier(MPI_COMM_WORLD));

    double began = MPI_Wtime();

    for (int i = 0; i < count && rank == 1; i++)
        post_receive(handles[i], 0, i);
    OK(MPI_Barrier(MPI_COMM_WORLD));
    for (int i = count - 1; i >= 0 && rank == 0; i--)
        post_send(handles[i], 1, i);
    OK(starpu_mpi_wait_for_all(MPI_COMM_WORLD));
    OK(MPI_Barrier(MPI_COMM_WORLD));

    double seconds = MPI_Wtime() - began;

    for (int i = 0; i < count; i++) {
        starpu_data_unregister(handles[i]);
        EXPECT(values[i] == i, "message %d brought %d", i, values[i]);
    }
    free(values);
    free(handles);
    return seconds / count;
}

static double best_microseconds(int count)
{
    double best = seconds_each(count);

    for (int trial = 1; trial < TRIALS; trial++) {
        double seconds = seconds_each(count);

        best = seconds < best ? seconds : best;
    }
    return best * 1e6;
}

int main(void)
{
    start(2);

    double few = best_microseconds(FEW), many = best_microseconds(MANY);

    if (rank == 0) {
        printf("%.2f us a message among %d requests, %.2f us among %d: %.2f times\n", few, FEW,
               many, MANY, many / few);
        EXPECT(many <= 2 * few, "the cost of a message grows with the requests");
    }
    return finish();
}
