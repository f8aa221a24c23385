#include "endpoint/link_log.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>

#include "link/mpi_check.h"
#include "util/log.h"
#include "util/memory.h"
#include "util/monotonic.h"

enum {
    FORMAT = 2,
    RANKS_AT_ONCE = 8, /* so that rank 0's memory does not grow with the square of the job's size */
};

struct used_link {
    uint64_t peer;
    struct tally_link sent;
};

struct printer {
    MPI_Comm comm;
    int rank, ranks;
    struct used_link *own;
    int own_size; /* in bytes, like all that is gathered */

    /* On rank 0. */
    uint64_t job;
    unsigned start;
    int *sizes;
};

/* Tells a job that starts StarPU-MPI twice from two jobs in one log. */
static void name_job(struct printer *printer)
{
    static _Atomic uint64_t job;
    static atomic_uint starts;
    struct timespec now;
    uint64_t none = 0;

    clock_gettime(CLOCK_REALTIME, &now);
    atomic_compare_exchange_strong(&job, &none,
                                   (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec);
    printer->job = job;
    printer->start = ++starts;
}

/* The first line lets a reader know that it has all the others, and each of them whole. */
static void write_rank(FILE *text, const struct printer *printer, int rank,
                       const struct used_link links[])
{
    size_t count = (size_t)printer->sizes[rank] / sizeof(*links);
    struct tally_link sum = { 0 };

    for (size_t i = 0; i < count; i++) {
        sum.logical_bytes += links[i].sent.logical_bytes;
        sum.bytes += links[i].sent.bytes;
    }
    fprintf(text,
            "[ramify links] rank=%d ranks=%d links=%zu format=%d job=%" PRIu64
            " start=%u logical_bytes=%" PRIu64 " bytes=%" PRIu64 "\n",
            rank, printer->ranks, count, FORMAT, printer->job, printer->start, sum.logical_bytes,
            sum.bytes);
    for (size_t i = 0; i < count; i++)
        fprintf(text,
                "[ramify link] from=%d to=%" PRIu64 " logical_bytes=%" PRIu64 " bytes=%" PRIu64
                "\n",
                rank, links[i].peer, links[i].sent.logical_bytes, links[i].sent.bytes);
}

static void gather_and_print(const struct printer *printer, int first, int end)
{
    int *sizes = allocate_zeroed((size_t)printer->ranks, sizeof(*sizes));
    int *offsets = allocate_zeroed((size_t)printer->ranks, sizeof(*offsets));
    int total = 0;

    for (int rank = first; rank < end; total += sizes[rank++]) {
        sizes[rank] = printer->sizes[rank];
        offsets[rank] = total;
    }

    struct used_link *links = allocate((size_t)total);
    char *lines;
    size_t length;
    FILE *text = open_memstream(&lines, &length);

    if (text == NULL)
        log_fatal("out of memory: cannot write the links");
    CHECK_MPI(MPI_Gatherv(printer->own, sizes[0], MPI_BYTE, links, sizes, offsets, MPI_BYTE, 0,
                          printer->comm));
    for (int rank = first; rank < end; rank++)
        write_rank(text, printer, rank, links + (size_t)offsets[rank] / sizeof(*links));
    if (fclose(text) != 0)
        log_fatal("out of memory: cannot write the links");
    log_lines(lines);
    free(lines);
    free(links);
    free(offsets);
    free(sizes);
}

static void print_ranks(const struct printer *printer, int first, int end)
{
    bool has_turn = printer->rank >= first && printer->rank < end;

    if (printer->rank == 0)
        gather_and_print(printer, first, end);
    else
        CHECK_MPI(MPI_Gatherv(printer->own, has_turn ? printer->own_size : 0, MPI_BYTE, NULL, NULL,
                              NULL, MPI_BYTE, 0, printer->comm));
}

void link_log_print(MPI_Comm comm, const struct tally_link links[])
{
    struct printer printer = { .comm = comm };
    size_t used = 0;

    CHECK_MPI(MPI_Comm_rank(comm, &printer.rank));
    CHECK_MPI(MPI_Comm_size(comm, &printer.ranks));
    printer.own = allocate((size_t)printer.ranks * sizeof(*printer.own));
    for (int peer = 0; peer < printer.ranks; peer++)
        if (links[peer].bytes > 0 || links[peer].logical_bytes > 0)
            printer.own[used++] = (struct used_link){ (uint64_t)peer, links[peer] };
    printer.own_size = (int)(used * sizeof(*printer.own));
    if (printer.rank == 0) {
        name_job(&printer);
        printer.sizes = allocate((size_t)printer.ranks * sizeof(*printer.sizes));
    }
    CHECK_MPI(MPI_Gather(&printer.own_size, 1, MPI_INT, printer.sizes, 1, MPI_INT, 0, comm));
    for (int first = 0; first < printer.ranks; first += RANKS_AT_ONCE)
        print_ranks(&printer, first, MIN(first + RANKS_AT_ONCE, printer.ranks));
    free(printer.sizes);
    free(printer.own);
}
