#include "link/mpi_history.h"

#include <stdatomic.h>

#include "link/mpi_check.h"
#include "util/elf.h"

__attribute__((used, visibility("hidden"))) struct mpi_history own_history = {
    .lock = PTHREAD_MUTEX_INITIALIZER
};

#define NOTE_TYPE 2
ELF_PUBLISH(own_history, NOTE_TYPE);

struct mpi_history *mpi_history(void)
{
    static struct mpi_history *_Atomic shared;

    if (shared == NULL)
        shared = elf_first_published(NOTE_TYPE, &own_history);
    return shared;
}

int mpi_thread_level(void)
{
    const struct mpi_history *history = mpi_history();
    int level = history->obstacle_to_raising != NULL ? MPI_THREAD_SERIALIZED : MPI_THREAD_MULTIPLE;

    if (!history->level_was_raised)
        CHECK_MPI(MPI_Query_thread(&level));
    return level;
}

const char *mpi_thread_level_advice(void)
{
    const char *obstacle = mpi_history()->obstacle_to_raising;

    return obstacle != NULL
               ? obstacle
               : "ask MPI for it, or use 'ramify run' with RAMIFY_RAISE_THREAD_LEVEL=1";
}
