/* uthash, failing as our allocations do. StarPU's private headers bring an older uthash under the
 * same guard, so no file may include both. */
#ifndef RAMIFY_UTIL_HASH_H
#define RAMIFY_UTIL_HASH_H

#ifdef UTHASH_H
#error "another uthash is already included"
#endif

#include "util/log.h"

#define uthash_fatal(message) log_fatal("cannot grow a hash table: %s", message)

#include <uthash.h>

#endif
