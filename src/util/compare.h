/* The result of a comparison function for qsort(). A difference could overflow. */
#ifndef RAMIFY_UTIL_COMPARE_H
#define RAMIFY_UTIL_COMPARE_H

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
