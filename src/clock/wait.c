#include "clock/wait.h"

#include <sched.h>
#include <time.h>

#include "link/mpi_check.h"

enum {
    POLLS_BEFORE_NAPS = 1000, /* a nap within a round trip would spoil it */
    NAP_NANOSECONDS = 100000
};

/* Closer to a deadline than these, a nap and then even a yield might overshoot it. */
static const double nap_horizon = 1e-3, yield_horizon = 5e-6;

static void nap(void)
{
    nanosleep(&(struct timespec){ .tv_nsec = NAP_NANOSECONDS }, NULL);
}

void wait_for_request(MPI_Request *request)
{
    for (int polls = 0, done;;) {
        CHECK_MPI(MPI_Test(request, &done, MPI_STATUS_IGNORE));
        if (done)
            return;
        if (polls < POLLS_BEFORE_NAPS) {
            polls++;
            sched_yield();
        } else {
            nap();
        }
    }
}

void wait_part_of(double seconds)
{
    if (seconds > nap_horizon)
        nap();
    else if (seconds > yield_horizon)
        sched_yield();
}
