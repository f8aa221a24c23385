#include "tools/bench/link_variables.h"

#include <string.h>

#include "link/mpi_check.h"
#include "tools/bench/job.h"
#include "util/quantity.h"

/* Up to the first a hop is all latency, and from the second on mostly transmission. */
enum {
    SMALL = 64,
    LARGE = MIB,
};

/* NULL if the job has links of both classes. */
static const char *class_of_links(void)
{
    MPI_Comm host;
    int ranks;

    CHECK_MPI(MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host));
    CHECK_MPI(MPI_Comm_size(host, &ranks));
    CHECK_MPI(MPI_Comm_free(&host));
    ranks = (int)job_largest(ranks);
    return ranks == job.ranks ? "HOST" : ranks == 1 ? "NETWORK" : NULL;
}

/* Without the space, so that it can be pasted into a shell. */
static void print_variable(const char *link_class, const char *name, struct rounded value)
{
    int digits = (int)strcspn(value.text, " ");

    printf("RAMIFY_%s_%s=%.*s%s\n", link_class, name, digits, value.text, value.text + digits + 1);
}

void link_variables_print(const struct result results[], int count)
{
    const char *link_class = class_of_links();
    const struct result *smallest = results, *largest = results;

    for (int i = 1; i < count; i++) {
        smallest = results[i].size < smallest->size ? &results[i] : smallest;
        largest = results[i].size > largest->size ? &results[i] : largest;
    }
    if (job.rank != 0 || (smallest->size > SMALL && largest->size < LARGE))
        return;
    if (link_class == NULL) {
        puts("\nTo measure the link variables, run on one host, or with one rank on each.");
        return;
    }
    puts("\nAs link variables:");
    if (smallest->size <= SMALL)
        print_variable(link_class, "LATENCY", rounded_seconds(smallest->summary.median));
    if (largest->size >= LARGE)
        print_variable(link_class, "BANDWIDTH",
                       rounded_rate((double)largest->size / largest->summary.median));
}
