/* ranks: 2. 50,000 early messages, each under a fresh tag, add less than 2 MiB of resident memory.
 */
#include "backend/case.h"

enum {
    WARM_UP = 2000,
    ROUNDS = 50000,
    BATCH = 100,
    SIZE = 512,
    LIMIT_KIB = 2 * 1024
};

/* All of a batch is sent before any of it is received; the reply bounds the backlog. */
static void exchange(struct buffer data[], int first)
{
    starpu_mpi_tag_t base = SIGNAL_TAG + 1 + first;

    if (rank == 0) {
        for (int i = 0; i < BATCH; i++) {
            buffer_fill(data[i], first + i);
            post_send(data[i].handle, 1, base + i);
        }
        for (int i = 0; i < BATCH; i++)
            settle(data[i].handle);
        notify(1);
        await(1);
    } else {
        await(0);
        for (int i = 0; i < BATCH; i++)
            post_receive(data[i].handle, 0, base + i);
        for (int i = 0; i < BATCH; i++)
            buffer_verify(data[i], first + i);
        notify(0);
    }
}

int main(void)
{
    struct buffer data[BATCH];
    long baseline = 0;

    start(2);
    for (int i = 0; i < BATCH; i++)
        data[i] = buffer_new(SIZE);
    for (int first = 0; first < WARM_UP + ROUNDS; first += BATCH) {
        if (first == WARM_UP)
            baseline = resident_kib();
        exchange(data, first);
    }

    long growth = resident_kib() - baseline;

    printf("rank %d grew by %ld KiB\n", rank, growth);
    EXPECT(growth < LIMIT_KIB, "resident memory grew by %ld KiB", growth);
    for (int i = 0; i < BATCH; i++)
        buffer_free(data[i]);
    return finish();
}
