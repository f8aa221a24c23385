/* ranks: 5. Tags that differ only above bit 31 stay distinct when their messages arrive early. */
#include "backend/case.h"

static const starpu_mpi_tag_t tags[] = {
    TAG,
    TAG + (INT64_C(1) << 32),
    TAG + (INT64_C(1) << 62),
};

int main(void)
{
    start(5);
    struct buffer data = buffer_new(LARGE);

    if (rank == 0) {
        for (int i = 0; i < COUNT(tags); i++) {
            buffer_fill(data, i);
            multicast(data.handle, tags[i], MPI_COMM_WORLD);
        }
        settle(data.handle);
        for (int to = 1; to < ranks; to++)
            notify(to);
    } else {
        /* In reverse: truncated tags would match in order of arrival. */
        await(0);
        for (int i = COUNT(tags) - 1; i >= 0; i--) {
            receive(data.handle, 0, tags[i]);
            buffer_verify(data, i);
        }
    }
    buffer_free(data);
    return finish();
}
