/* Running totals of StarPU's requests, for the calls that wait for them. From any thread. */
#ifndef RAMIFY_STARPU_CENSUS_H
#define RAMIFY_STARPU_CENSUS_H

#include <stdint.h>

enum census {
    CENSUS_POSTED,
    CENSUS_READY,
    CENSUS_FINISHED,
    CENSUS_FOREIGN_STARTED,
    CENSUS_FOREIGN_FINISHED,
    CENSUS_COUNT,
};

void census_add(enum census total, uint64_t requests);
uint64_t census_read(enum census total);

/* Block until every request posted (for the foreign total: started) is counted in this total too,
 * and return its value. */
uint64_t census_await(enum census total);

#endif
