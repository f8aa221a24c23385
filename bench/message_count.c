#include "message_count.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "link/mpi_check.h"
#include "tools/bench/job.h"
#include "util/log.h"

static double messages_so_far(void)
{
    static const char key[] = "syscw:";
    char text[512] = "";
    FILE *counters = fopen("/proc/self/io", "r");

    if (counters != NULL) {
        text[fread(text, 1, sizeof(text) - 1, counters)] = '\0';
        fclose(counters);
    }

    const char *writes = strstr(text, key);

    if (writes == NULL)
        log_fatal("cannot count messages: /proc/self/io has no '%s'", key);
    return strtod(writes + strlen(key), NULL);
}

static double mean_since(double start)
{
    double sent = messages_so_far() - start;

    CHECK_MPI(MPI_Allreduce(MPI_IN_PLACE, &sent, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD));
    return sent / job.ranks;
}

static double largest_since(double start)
{
    return job_largest(messages_so_far() - start);
}

const struct sparse_meter mean_message_count = { messages_so_far, mean_since };
const struct sparse_meter largest_message_count = { messages_so_far, largest_since };
