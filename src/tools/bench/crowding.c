#include "tools/bench/crowding.h"

#include <limits.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "link/mpi_check.h"
#include "tools/bench/payload.h"

enum {
    NAP_MICROSECONDS = 200
};

static atomic_bool crowded;
static _Thread_local bool is_exempt;

int sched_yield(void)
{
    return crowded && !is_exempt ? usleep(NAP_MICROSECONDS) : (int)syscall(SYS_sched_yield);
}

void crowding_exempt(bool exempt)
{
    is_exempt = exempt;
}

/* Emulated hosts and containers have names of their own, but share a kernel and its cores. */
static int kernel_identity(void)
{
    char name[HOST_NAME_MAX + 1] = "";
    FILE *file = fopen("/proc/sys/kernel/random/boot_id", "r");
    uint64_t hash = 0;

    if (file == NULL || fgets(name, sizeof(name), file) == NULL)
        gethostname(name, sizeof(name) - 1);
    if (file != NULL)
        fclose(file);
    for (const char *letter = name; *letter != '\0'; letter++)
        hash = seed_mix(hash, (unsigned char)*letter);
    return (int)(hash % INT_MAX);
}

void crowding_detect(void)
{
    MPI_Comm machine;
    cpu_set_t cores;
    int ranks;

    if (sched_getaffinity(0, sizeof(cores), &cores) != 0)
        CPU_ZERO(&cores);
    CHECK_MPI(MPI_Comm_split(MPI_COMM_WORLD, kernel_identity(), 0, &machine));
    CHECK_MPI(MPI_Comm_size(machine, &ranks));
    CHECK_MPI(MPI_Allreduce(MPI_IN_PLACE, &cores, sizeof(cores), MPI_BYTE, MPI_BOR, machine));
    CHECK_MPI(MPI_Comm_free(&machine));
    crowded = CPU_COUNT(&cores) > 0 && ranks > CPU_COUNT(&cores);
}
