/* utarray, failing as our allocations do. Sorting and searching need at least one element. */
#ifndef RAMIFY_UTIL_VECTOR_H
#define RAMIFY_UTIL_VECTOR_H

#include "util/log.h"

#define utarray_oom() log_fault("out of memory: cannot grow an array")

#include <utarray.h>

/* An empty array, as a value. */
#define VECTOR_OF(type) ((UT_array){ .icd.sz = sizeof(type) })

#endif
