/* ranks: 6. No recipient of a multicast depends on another having posted its receive. */
#include "backend/case.h"

enum {
    TURN_TAG = 5
};

/* Recipients take turns in steps of +1 or -1, idle in plain MPI until theirs comes. */
static void take_turns(struct buffer data, int value, int step)
{
    int previous = rank - step, next = rank + step;

    if (rank == 0) {
        buffer_fill(data, value);
        multicast(data.handle, TAG, MPI_COMM_WORLD);
        settle(data.handle);
        return;
    }
    if (previous > 0 && previous < ranks)
        OK(MPI_Recv(NULL, 0, MPI_BYTE, previous, TURN_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    receive(data.handle, 0, TAG);
    buffer_verify(data, value);
    if (next > 0 && next < ranks)
        OK(MPI_Send(NULL, 0, MPI_BYTE, next, TURN_TAG, MPI_COMM_WORLD));
}

int main(void)
{
    start(6);
    struct buffer data = buffer_new(LARGE);

    take_turns(data, 0, -1);
    take_turns(data, 1, +1);
    buffer_free(data);
    return finish();
}
