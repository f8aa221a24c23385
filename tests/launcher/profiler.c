/* A PMPI tool that prints the calls that it sees, each in one write. */
#include <stdio.h>
#include <unistd.h>

#include <mpi.h>

int MPI_Init(int *argc, char ***argv)
{
    dprintf(STDOUT_FILENO, "saw MPI_Init\n");
    return PMPI_Init(argc, argv);
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    dprintf(STDOUT_FILENO, "saw MPI_Init_thread %d\n", required);
    return PMPI_Init_thread(argc, argv, required, provided);
}

int MPI_Query_thread(int *provided)
{
    dprintf(STDOUT_FILENO, "saw MPI_Query_thread\n");
    return PMPI_Query_thread(provided);
}

int MPI_Finalize(void)
{
    dprintf(STDOUT_FILENO, "saw MPI_Finalize\n");
    return PMPI_Finalize();
}

/* Wrapping this does not make the program one that has windows. */
int MPI_Win_create(void *base, MPI_Aint size, int disp_unit, MPI_Info info, MPI_Comm comm,
                   MPI_Win *win)
{
    return PMPI_Win_create(base, size, disp_unit, info, comm, win);
}
