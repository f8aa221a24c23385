#include "starpu/backend.h"

#include "util/log.h"

struct backend backend;
MPI_Comm backend_initial_comm;

bool backend_is_open(void)
{
    return backend.endpoint != NULL && !backend.endpoint->closed;
}

void backend_require_blocking_allowed(const char *function)
{
    if (backend.progress == NULL)
        log_fatal("%s was called while StarPU-MPI is not running", function);
    if (progress_is_current(backend.progress))
        log_fatal("%s was called from a communication callback, where it would block for ever",
                  function);
}
