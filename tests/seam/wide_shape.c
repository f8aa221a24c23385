/* ranks: 1. The handle that an exchange registers has the sender's dimensions, however large. */
#include "backend/case.h"

#include "starpu/exchange/shape.c" /* NOLINT(bugprone-suspicious-include): it is not exported */

int main(void)
{
    size_t wide = (size_t)UINT32_MAX + 6;
    starpu_data_handle_t sent;

    start(1);
    starpu_vector_data_register(&sent, -1, 0, wide, 1);

    struct shape shape = shape_of(sent);
    starpu_data_handle_t made = shape_register(&shape);

    EXPECT(starpu_data_get_size(made) == wide, "it has %zu bytes", starpu_data_get_size(made));
    starpu_data_unregister(made);
    starpu_data_unregister(sent);
    return finish();
}
