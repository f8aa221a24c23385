/* What the program's MPI_Finalize() does to an endpoint that is still open: it closes it. */
#ifndef RAMIFY_ENDPOINT_FINALIZATION_H
#define RAMIFY_ENDPOINT_FINALIZATION_H

#include "progress/progress.h"

struct finalization {
    struct progress *progress;
    struct completion close;
    int key; /* MPI_KEYVAL_INVALID once MPI_Finalize() has no more reason to call us */
    struct finalization *next;
};

/* Both on the progress thread. `close` runs once: as MPI_Finalize() begins, when it must lead to
 * finalization_cancel(), or else inside that, when it must do nothing. */
void finalization_expect(struct finalization *finalization, struct progress *progress,
                         struct completion close);
void finalization_cancel(struct finalization *finalization);

#endif
