/* Running totals of StarPU's requests, for the calls that wait for them. From any thread. */
#ifndef RAMIFY_STARPU_REQUEST_COUNTERS_H
#define RAMIFY_STARPU_REQUEST_COUNTERS_H

#include <stdbool.h>
#include <stdint.h>

enum request_counter {
    REQUESTS_POSTED,
    REQUESTS_READY,
    REQUESTS_FINISHED,
    REQUESTS_FOREIGN_STARTED,
    REQUESTS_FOREIGN_FINISHED,
    REQUEST_COUNTERS,
};

void request_counter_add(enum request_counter total, uint64_t requests);
uint64_t request_counter_read(enum request_counter total);

/* Block until every request posted (for the foreign total: started) is counted in this total too,
 * and return its value. */
uint64_t request_counter_await(enum request_counter total);

bool request_counter_has_waiters(void);

#endif
