#include "link/mpi_history.h"

#include <stdatomic.h>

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
