/* marathon SECONDS MESSAGES: mixed traffic with fresh tags and communicators, until both are
 * reached. It fails if memory in the second half exceeds that of the first by a tenth. */
#include <inttypes.h>

#include "backend/case.h"

enum {
    SLOTS = 256,
    ROUNDS_A_COMMUNICATOR = 8,
};

static const size_t sizes[] = {
    8, 8, 64, 64, 64, 500, 500, 2048, 8, 64, 500, 64, 8, 64, 5000, 70000
};

/* Each slot has one origin, and goes to one rank or to all. Returns the messages on all ranks. */
static uint64_t play_round(struct buffer slots[], uint64_t round, MPI_Comm comm)
{
    uint64_t seed = round, messages = 0;
    bool received[SLOTS];

    for (int i = 0; i < SLOTS; i++) {
        int origin = draw(&seed, ranks), target = draw(&seed, ranks), priority = draw(&seed, 4);
        starpu_mpi_tag_t tag = (starpu_mpi_tag_t)round * SLOTS + i;
        bool to_all = target == origin;

        messages += to_all ? (uint64_t)ranks - 1 : 1;
        received[i] = rank != origin && (to_all || rank == target);
        if (rank == origin)
            buffer_fill(slots[i], (int)(tag % 1000));
        if (rank == origin && to_all)
            multicast(slots[i].handle, tag, comm);
        else if (rank == origin)
            OK(starpu_mpi_isend_detached_prio(slots[i].handle, target, tag, priority, comm, NULL,
                                              NULL));
        else if (received[i])
            OK(starpu_mpi_irecv_detached(slots[i].handle, origin, tag, comm, NULL, NULL));
    }
    for (int i = 0; i < SLOTS; i++) {
        if (received[i])
            buffer_verify(slots[i], (int)((round * SLOTS + (uint64_t)i) % 1000));
        settle(slots[i].handle);
    }
    return messages;
}

int main(int argc, char **argv)
{
    EXPECT(argc == 3, "usage: marathon SECONDS MESSAGES");
    start(ANY_RANKS);

    struct buffer slots[SLOTS];
    double seconds = strtod(argv[1], NULL), least_messages = strtod(argv[2], NULL);
    double began = MPI_Wtime(), done = 0;
    uint64_t round = 0, messages = 0;
    long peaks[2] = { 0, 0 }; /* in each half */

    for (int i = 0; i < SLOTS; i++)
        slots[i] = buffer_new(sizes[i % COUNT(sizes)]);
    while (done < 1) {
        MPI_Comm comm;

        OK(MPI_Comm_dup(MPI_COMM_WORLD, &comm));
        introduce(comm);
        for (int i = 0; i < ROUNDS_A_COMMUNICATOR; i++)
            messages += play_round(slots, round++, i % 2 == 0 ? comm : MPI_COMM_WORLD);
        OK(starpu_mpi_barrier(comm));
        OK(MPI_Comm_free(&comm));

        long resident = resident_kib(), *peak = &peaks[done >= 0.5];

        *peak = resident > *peak ? resident : *peak;
        done = (MPI_Wtime() - began) / seconds;
        if (done > (double)messages / least_messages)
            done = (double)messages / least_messages;
        OK(MPI_Bcast(&done, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD));
    }
    printf("rank %d: %" PRIu64 " messages on %" PRIu64 " communicators in %.0f s; "
           "peak %ld KiB in the first half, %ld KiB in the second\n",
           rank, messages, round / ROUNDS_A_COMMUNICATOR, MPI_Wtime() - began, peaks[0], peaks[1]);
    EXPECT(peaks[1] <= peaks[0] + peaks[0] / 10, "memory keeps growing");
    for (int i = 0; i < SLOTS; i++)
        buffer_free(slots[i]);
    return finish();
}
