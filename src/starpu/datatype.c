#include "starpu/datatype.h"

#include "link/mpi_check.h"

static int combiner_of(MPI_Datatype type)
{
    int integers, addresses, types, combiner;

    CHECK_MPI(MPI_Type_get_envelope(type, &integers, &addresses, &types, &combiner));
    return combiner;
}

/* Whether copies of `part`, put together by this combiner, follow each other without gaps. */
static bool parts_abut(int combiner, const int integers[], const MPI_Aint addresses[],
                       MPI_Datatype part)
{
    MPI_Count size, lower, extent;

    if (combiner == MPI_COMBINER_DUP || combiner == MPI_COMBINER_RESIZED)
        return true;
    CHECK_MPI(MPI_Type_size_x(part, &size));
    CHECK_MPI(MPI_Type_get_extent_x(part, &lower, &extent));
    if (extent != size)
        return false;
    if (combiner == MPI_COMBINER_CONTIGUOUS || integers[0] <= 1)
        return true;
    if (combiner == MPI_COMBINER_VECTOR)
        return integers[2] == integers[1];
    return addresses[0] == integers[1] * size;
}

static bool named_type_is_dense(MPI_Datatype type)
{
    MPI_Count size, lower, extent;

    CHECK_MPI(MPI_Type_size_x(type, &size));
    CHECK_MPI(MPI_Type_get_true_extent_x(type, &lower, &extent));
    return lower == 0 && extent == size;
}

static bool has_one_part(int combiner)
{
    return combiner == MPI_COMBINER_DUP || combiner == MPI_COMBINER_RESIZED ||
           combiner == MPI_COMBINER_CONTIGUOUS || combiner == MPI_COMBINER_VECTOR ||
           combiner == MPI_COMBINER_HVECTOR;
}

bool datatype_is_dense(MPI_Datatype type)
{
    int combiner = combiner_of(type);
    bool dense = true, owned = false;

    while (dense && has_one_part(combiner)) {
        int integers[3];
        MPI_Aint addresses[2];
        MPI_Datatype part;

        CHECK_MPI(MPI_Type_get_contents(type, 3, 2, 1, integers, addresses, &part));
        dense = parts_abut(combiner, integers, addresses, part);
        if (owned)
            CHECK_MPI(MPI_Type_free(&type));
        type = part;
        combiner = combiner_of(type);
        /* Types made for Fortran's kinds are predefined too, and may not be freed. */
        owned = combiner != MPI_COMBINER_NAMED && combiner != MPI_COMBINER_F90_REAL &&
                combiner != MPI_COMBINER_F90_COMPLEX && combiner != MPI_COMBINER_F90_INTEGER;
    }
    dense = dense && combiner == MPI_COMBINER_NAMED && named_type_is_dense(type);
    if (owned)
        CHECK_MPI(MPI_Type_free(&type));
    return dense;
}
