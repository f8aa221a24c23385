/* A program of libramify's that calls MPI_Init() and may create a window. */
#include <stdbool.h>
#include <stdio.h>

#include <ramify.h>

int main(int argc, char **argv)
{
    ramify_context *context;
    MPI_Win window;
    int level;

    MPI_Init(&argc, &argv);
    if (argc > 1)
        MPI_Win_create(NULL, 0, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    MPI_Query_thread(&level);
    printf("told %d\n", level);

    bool has_failed = ramify_init(MPI_COMM_WORLD, &context) != RAMIFY_OK;

    has_failed = has_failed || ramify_finalize(context) != RAMIFY_OK;
    return MPI_Finalize() != MPI_SUCCESS || has_failed;
}
