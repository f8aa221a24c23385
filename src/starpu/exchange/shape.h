/* What another rank must know of a handle to register one like it. From any thread. */
#ifndef RAMIFY_STARPU_EXCHANGE_SHAPE_H
#define RAMIFY_STARPU_EXCHANGE_SHAPE_H

#include <stdbool.h>
#include <stdint.h>

#include <starpu.h>

struct shape {
    uint64_t size; /* 0 for an interface that the program defines */
    uint64_t element_size;
    uint64_t nx, ny, nz;
    int64_t interface;
};

struct shape shape_of(starpu_data_handle_t handle);

/* Whether one's value can be received into the other, as far as anybody can tell beforehand. */
bool shapes_agree(const struct shape *first, const struct shape *second);

/* Whether it is a void, variable, vector, matrix or block; and a new handle for one that is. */
bool shape_is_plain(const struct shape *shape);
starpu_data_handle_t shape_register(const struct shape *shape);

#endif
