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
    case RAMIFY_ERR_MISMATCH:
        return "not what was expected";
    case RAMIFY_ERR_NO_MEMORY:
        return "no memory for a message";
    case RAMIFY_ERR_PEER:
        return "error on the sending rank";
    case RAMIFY_ERR_NOT_FOUND:
        return "no such handle at its owner";
    case RAMIFY_ERR_UNSUPPORTED:
        return "not supported by this MPI";
    }
    return "unknown status";
}
