#include "starpu/comm/foreign.h"

#include <pthread.h>
#include <stdlib.h>

#include <utlist.h>

#include "link/mpi_link.h"
#include "starpu/backend.h"
#include "util/memory.h"

/* The link's two tags lie this far below MPI_TAG_UB. StarPU reserves 42 to 44, but programs get
 * away with using those, since stock listens less than we must. */
enum {
    FIRST_TAG_FROM_TOP = 43
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct foreign *foreigns;

static void copy_through_backend(struct device *unused, struct span to, struct span from)
{
    (void)unused;
    device_copy(&backend.endpoint->access.device, to, from);
}

/* These engines end with their communicators, perhaps after StarPU, so they pin nothing. */
static struct device device = { .copy = copy_through_backend };

/* Nor can they count into an endpoint. */
static struct engine_counters counters;

static void hand_over_counts(struct endpoint *endpoint)
{
    struct engine_counters *total = &endpoint->counters;

    total->sends += counters.sends;
    total->multicasts += counters.multicasts;
    total->receives += counters.receives;
    total->sent_bytes += counters.sent_bytes;
    total->received_bytes += counters.received_bytes;
    if (counters.peak_early_bytes > total->peak_early_bytes)
        total->peak_early_bytes = counters.peak_early_bytes;
    counters = (struct engine_counters){ 0 };
    endpoint->access.device.in_place_bytes += device.in_place_bytes;
    device.in_place_bytes = 0;
}

static bool poll_foreigns(void *unused)
{
    bool advanced = false;
    struct foreign *foreign;

    (void)unused;
    pthread_mutex_lock(&lock);
    DL_FOREACH (foreigns, foreign)
        advanced |= engine_advance(foreign->engine);
    hand_over_counts(backend.endpoint);
    pthread_mutex_unlock(&lock);
    return advanced;
}

static bool any_in_transit(void *unused)
{
    bool in_transit = false;
    struct foreign *foreign;

    (void)unused;
    pthread_mutex_lock(&lock);
    DL_FOREACH (foreigns, foreign)
        in_transit |= engine_in_transit(foreign->engine);
    pthread_mutex_unlock(&lock);
    return in_transit;
}

static void report_foreigns(void *unused, struct report *report)
{
    struct foreign *foreign;

    (void)unused;
    pthread_mutex_lock(&lock);
    DL_FOREACH (foreigns, foreign)
        engine_report(foreign->engine, report);
    pthread_mutex_unlock(&lock);
}

static struct poller poller = { .poll = poll_foreigns,
                                .in_transit = any_in_transit,
                                .report = report_foreigns };

void foreign_start(void)
{
    progress_add_poller(backend.progress, &poller);
}

struct foreign *foreign_create(MPI_Comm comm)
{
    struct foreign *foreign = allocate(sizeof(*foreign));

    foreign->engine = engine_create(mpi_link_create_borrowed(comm, FIRST_TAG_FROM_TOP),
                                    &(struct engine_setup){ .counters = &counters });
    engine_use_device(foreign->engine, &device);
    pthread_mutex_lock(&lock);
    DL_APPEND(foreigns, foreign);
    pthread_mutex_unlock(&lock);
    return foreign;
}

void foreign_destroy(struct foreign *foreign)
{
    pthread_mutex_lock(&lock);
    DL_DELETE(foreigns, foreign);
    pthread_mutex_unlock(&lock);
    engine_destroy(foreign->engine);
    free(foreign);
}
