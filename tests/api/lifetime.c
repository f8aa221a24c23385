/* Two contexts on 4 ranks, fed by threads, and still open when the program finalises MPI. */
#include <pthread.h>

#include <ramify.h>

#include "support/expect.h"

enum {
    RANKS = 4,
    CONTEXTS = 2
};

static ramify_context *contexts[CONTEXTS];
static unsigned char buffers[CONTEXTS][LARGE];
static ramify_request *requests[CONTEXTS];

static void *start_transfer(void *argument)
{
    static const ramify_recipient others[] = { { 1, 0, TAG }, { 2, 0, TAG }, { 3, 0, TAG } };
    int c = (int)((ramify_context **)argument - contexts);

    if (rank == 0) {
        fill(buffers[c], LARGE, c);
        OK(ramify_multicast(contexts[c], buffers[c], LARGE, others, RANKS - 1, NULL, NULL,
                            &requests[c]));
    } else {
        OK(ramify_receive(contexts[c], buffers[c], LARGE, 0, TAG, NULL, NULL, &requests[c]));
    }
    return NULL;
}

int main(void)
{
    pthread_t threads[CONTEXTS];

    start_mpi(RANKS, MPI_THREAD_MULTIPLE);
    for (int c = 0; c < CONTEXTS; c++) {
        OK(ramify_init(MPI_COMM_WORLD, &contexts[c]));
        OK(pthread_create(&threads[c], NULL, start_transfer, &contexts[c]));
    }
    for (int c = 0; c < CONTEXTS; c++)
        OK(pthread_join(threads[c], NULL));
    OK(MPI_Finalize());
    for (int c = 0; c < CONTEXTS; c++) {
        OK(ramify_test(requests[c], NULL));
        verify(buffers[c], LARGE, c);
        ramify_request_free(requests[c]);
        RETURNS(RAMIFY_ERR_INVALID, ramify_send(contexts[c], NULL, 0, 0, TAG, 0, NULL, NULL, NULL));
        OK(ramify_finalize(contexts[c]));
    }
    return EXIT_SUCCESS;
}
