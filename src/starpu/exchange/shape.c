#include "starpu/exchange/shape.h"

enum {
    NO_HOME = -1 /* StarPU allocates the memory when it is first written */
};

static bool is_built_in(const struct shape *shape)
{
    return shape->interface < STARPU_MAX_INTERFACE_ID;
}

struct shape shape_of(starpu_data_handle_t handle)
{
    struct shape shape = { .interface = starpu_data_get_interface_id(handle) };

    if (is_built_in(&shape))
        shape.size = starpu_data_get_size(handle);
    if (shape.interface == STARPU_VECTOR_INTERFACE_ID) {
        shape.element_size = starpu_vector_get_elemsize(handle);
        shape.nx = starpu_vector_get_nx(handle);
    } else if (shape.interface == STARPU_MATRIX_INTERFACE_ID) {
        shape.element_size = starpu_matrix_get_elemsize(handle);
        shape.nx = starpu_matrix_get_nx(handle);
        shape.ny = starpu_matrix_get_ny(handle);
    } else if (shape.interface == STARPU_BLOCK_INTERFACE_ID) {
        shape.element_size = starpu_block_get_elemsize(handle);
        shape.nx = starpu_block_get_nx(handle);
        shape.ny = starpu_block_get_ny(handle);
        shape.nz = starpu_block_get_nz(handle);
    }
    return shape;
}

bool shapes_agree(const struct shape *first, const struct shape *second)
{
    return !is_built_in(first) || !is_built_in(second) || first->size == second->size;
}

bool shape_is_plain(const struct shape *shape)
{
    return shape->interface == STARPU_VOID_INTERFACE_ID ||
           shape->interface == STARPU_VARIABLE_INTERFACE_ID ||
           shape->interface == STARPU_VECTOR_INTERFACE_ID ||
           shape->interface == STARPU_MATRIX_INTERFACE_ID ||
           shape->interface == STARPU_BLOCK_INTERFACE_ID;
}

starpu_data_handle_t shape_register(const struct shape *shape)
{
    starpu_data_handle_t handle;

    switch (shape->interface) {
    case STARPU_VARIABLE_INTERFACE_ID:
        starpu_variable_data_register(&handle, NO_HOME, 0, shape->size);
        break;
    case STARPU_VECTOR_INTERFACE_ID:
        starpu_vector_data_register(&handle, NO_HOME, 0, shape->nx, shape->element_size);
        break;
    case STARPU_MATRIX_INTERFACE_ID:
        starpu_matrix_data_register(&handle, NO_HOME, 0, shape->nx, shape->nx, shape->ny,
                                    shape->element_size);
        break;
    case STARPU_BLOCK_INTERFACE_ID:
        starpu_block_data_register(&handle, NO_HOME, 0, shape->nx, shape->nx * shape->ny, shape->nx,
                                   shape->ny, shape->nz, shape->element_size);
        break;
    default:
        starpu_void_data_register(&handle);
    }
    return handle;
}
