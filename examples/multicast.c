/*
 * The engine alone: rank 0 multicasts a message to the odd ranks, who post ordinary receives.
 *
 *   mpicc multicast.c -o multicast $(pkg-config --cflags --libs ramify)
 *   mpirun -np 6 ./multicast
 */
#include <stdio.h>
#include <stdlib.h>

#include <ramify.h>

enum {
    TAG = 1,
    MOST_RECIPIENTS = 100
};

static void check(ramify_status status)
{
    if (status == RAMIFY_OK)
        return;
    fprintf(stderr, "%s\n", ramify_status_string(status));
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

static void send_greeting(ramify_context *context, int ranks)
{
    static const char greeting[] = "hello, odd ranks";
    ramify_recipient recipients[MOST_RECIPIENTS];
    ramify_request *request;
    size_t count = 0;

    for (int rank = 1; rank < ranks && count < MOST_RECIPIENTS; rank += 2)
        recipients[count++] = (ramify_recipient){ .rank = rank, .priority = 0, .tag = TAG };
    check(ramify_multicast(context, greeting, sizeof(greeting), recipients, count, NULL, NULL,
                           &request));
    check(ramify_wait(request, NULL));
    ramify_request_free(request);
}

static void receive_greeting(ramify_context *context, int rank)
{
    ramify_request *request;
    char greeting[64];

    check(ramify_receive(context, greeting, sizeof(greeting), 0, TAG, NULL, NULL, &request));
    check(ramify_wait(request, NULL));
    ramify_request_free(request);
    printf("rank %d received: %s\n", rank, greeting);
}

int main(int argc, char **argv)
{
    ramify_context *context;
    int level, rank, ranks;

    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    check(ramify_init(MPI_COMM_WORLD, &context));
    if (rank == 0)
        send_greeting(context, ranks);
    else if (rank % 2 == 1 && rank / 2 < MOST_RECIPIENTS)
        receive_greeting(context, rank);
    check(ramify_finalize(context));
    MPI_Finalize();
    return EXIT_SUCCESS;
}
