/* ranks: 6. Under MPI_THREAD_SERIALIZED, idle ranks neither poll MPI nor hold up a multicast. */
#include "backend/case.h"

enum {
    TURN_TAG = 5
};

static atomic_bool program_in_mpi;
static int granted; /* a launcher may raise the level, and polling is then legal */

/* MPI's profiling interface catches a backend that polls during the program's own calls. */
#define WATCH(name, parameters, ...)                                              \
    int name parameters                                                           \
    {                                                                             \
        EXPECT(!program_in_mpi, #name " called while the program is inside MPI"); \
        return NEXT(name)(__VA_ARGS__);                                           \
    }

WATCH(MPI_Test, (MPI_Request * r, int *f, MPI_Status *s), r, f, s)
WATCH(MPI_Testall, (int n, MPI_Request r[], int *f, MPI_Status s[]), n, r, f, s)
WATCH(MPI_Testany, (int n, MPI_Request r[], int *i, int *f, MPI_Status *s), n, r, i, f, s)
WATCH(MPI_Testsome, (int n, MPI_Request r[], int *k, int i[], MPI_Status s[]), n, r, k, i, s)
WATCH(MPI_Iprobe, (int p, int t, MPI_Comm c, int *f, MPI_Status *s), p, t, c, f, s)
WATCH(MPI_Improbe, (int p, int t, MPI_Comm c, int *f, MPI_Message *m, MPI_Status *s), p, t, c, f, m,
      s)

/* Either peer may lie outside the recipients, and is then skipped. */
static void pass_turn(int from, int to)
{
    program_in_mpi = granted < MPI_THREAD_MULTIPLE;
    if (from > 0 && from < ranks)
        OK(MPI_Recv(NULL, 0, MPI_BYTE, from, TURN_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    if (to > 0 && to < ranks)
        OK(MPI_Send(NULL, 0, MPI_BYTE, to, TURN_TAG, MPI_COMM_WORLD));
    program_in_mpi = false;
}

/* Recipients take turns in steps of +1 or -1, and use MPI only with no request pending. */
static void take_turns(struct buffer data, int value, int step)
{
    if (rank == 0) {
        buffer_fill(data, value);
        multicast(data.handle, TAG, MPI_COMM_WORLD);
        settle(data.handle);
        return;
    }
    pass_turn(rank - step, MPI_PROC_NULL);
    receive(data.handle, 0, TAG);
    buffer_verify(data, value);
    pass_turn(MPI_PROC_NULL, rank + step);
}

int main(void)
{
    start_mpi(6, MPI_THREAD_SERIALIZED);
    OK(MPI_Query_thread(&granted));
    start_starpu();
    struct buffer data = buffer_new(LARGE);

    take_turns(data, 0, -1);
    take_turns(data, 1, +1);
    buffer_free(data);
    return finish();
}
