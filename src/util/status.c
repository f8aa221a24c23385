#include <ramify/status.h>

const char *ramify_status_string(ramify_status status)
{
    switch (status) {
    case RAMIFY_OK:
        return "success";
    case RAMIFY_PENDING:
        return "not complete yet";
    case RAMIFY_CANCELLED:
        return "cancelled";
    case RAMIFY_ERR_INVALID:
        return "invalid argument or call";
    case RAMIFY_ERR_TRUNCATED:
        return "message longer than the buffer";
    case RAMIFY_ERR_OPTION:
        return "bad value in a RAMIFY_* variable";
    case RAMIFY_ERR_THREAD_LEVEL:
        return "MPI's thread level is too low";
    }
    return "unknown status";
}
