/* MPI_Finalize() closes two contexts that the ranks opened in opposite orders. With an argument,
 * they open one after the other, and a destructor that was set in between uses the first, and
 * closes it. */
#include <ramify.h>

#include "api/opposite_orders.h"

static ramify_context *contexts[2];
static atomic_int arrivals;

static void count(ramify_status status, size_t length, void *unused)
{
    (void)length, (void)unused;
    OK(status);
    arrivals++;
}

static void pass_round(ramify_context *context)
{
    OK(ramify_receive(context, NULL, 0, (rank + ranks - 1) % ranks, TAG, count, NULL, NULL));
    OK(ramify_send(context, NULL, 0, (rank + 1) % ranks, TAG, 0, NULL, NULL, NULL));
}

static void *open_context(void *comm)
{
    ramify_context **context = &contexts[(MPI_Comm *)comm - twins];

    OK(ramify_init(*(MPI_Comm *)comm, context));
    pass_round(*context);
    return NULL;
}

static int use_the_first(MPI_Comm comm, int key, void *value, void *unused)
{
    (void)comm, (void)value, (void)unused;
    pass_round(contexts[0]);
    OK(ramify_finalize(contexts[0]));
    contexts[0] = NULL;
    return MPI_Comm_free_keyval(&key);
}

static void open_around_a_hook(void)
{
    int key;

    OK(ramify_init(MPI_COMM_WORLD, &contexts[0]));
    OK(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, use_the_first, &key, NULL));
    OK(MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL));
    OK(ramify_init(MPI_COMM_WORLD, &contexts[1]));
    pass_round(contexts[1]);
}

int main(int argc, char **argv)
{
    (void)argv;
    start_mpi(ANY_RANKS, MPI_THREAD_MULTIPLE);
    if (argc > 1)
        open_around_a_hook();
    else
        open_in_opposite_orders(open_context, open_context);
    OK(MPI_Finalize());
    EXPECT(arrivals == 2, "%d messages have arrived, not 2", (int)arrivals);
    for (int i = 0; i < 2; i++)
        if (contexts[i] != NULL)
            OK(ramify_finalize(contexts[i]));
    return EXIT_SUCCESS;
}
