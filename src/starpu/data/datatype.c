#include "starpu/data/datatype.h"

#include "link/mpi_check.h"

/* How a type was made of one part. Its numbers are in the order of its constructor's arguments. */
struct recipe {
    int combiner;
    MPI_Count numbers[3];
    MPI_Datatype part;
};

/* From MPI 4 on, the older queries fail on a type that was made with large counts. */
#if MPI_VERSION >= 4
typedef MPI_Count tally;
#define GET_ENVELOPE(type, counts, combiner) \
    MPI_Type_get_envelope_c(type, &(counts)[0], &(counts)[1], &(counts)[2], &(counts)[3], combiner)
#define GET_CONTENTS(type, counts, integers, addresses, large, part)                             \
    MPI_Type_get_contents_c(type, (counts)[0], (counts)[1], (counts)[2], 1, integers, addresses, \
                            large, part)
#else
typedef int tally;
#define GET_ENVELOPE(type, counts, combiner) \
    MPI_Type_get_envelope(type, &(counts)[0], &(counts)[1], &(counts)[3], combiner)
#define GET_CONTENTS(type, counts, integers, addresses, large, part) \
    MPI_Type_get_contents(type, (counts)[0], (counts)[1], 1, integers, addresses, part)
#endif

static bool has_one_part(int combiner)
{
    return combiner == MPI_COMBINER_DUP || combiner == MPI_COMBINER_RESIZED ||
           combiner == MPI_COMBINER_CONTIGUOUS || combiner == MPI_COMBINER_VECTOR ||
           combiner == MPI_COMBINER_HVECTOR;
}

/* Unless the type has one part, only the combiner is set. */
static struct recipe recipe_of(MPI_Datatype type)
{
    struct recipe recipe = { 0 };
    tally counts[4] = { 0 }; /* of integers, addresses, large counts and types */
    int integers[3];
    MPI_Aint addresses[2];

    CHECK_MPI(GET_ENVELOPE(type, counts, &recipe.combiner));
    if (!has_one_part(recipe.combiner))
        return recipe;
    CHECK_MPI(GET_CONTENTS(type, counts, integers, addresses, recipe.numbers, &recipe.part));
    for (tally i = 0; i < counts[0]; i++)
        recipe.numbers[i] = integers[i];
    for (tally i = 0; i < counts[1]; i++)
        recipe.numbers[counts[0] + i] = addresses[i];
    return recipe;
}

/* Whether the copies of the part follow each other without gaps. */
static bool parts_abut(const struct recipe *recipe)
{
    MPI_Count size, lower, extent;

    if (recipe->combiner == MPI_COMBINER_DUP || recipe->combiner == MPI_COMBINER_RESIZED)
        return true;
    CHECK_MPI(MPI_Type_size_x(recipe->part, &size));
    CHECK_MPI(MPI_Type_get_extent_x(recipe->part, &lower, &extent));
    if (extent != size)
        return false;
    if (recipe->combiner == MPI_COMBINER_CONTIGUOUS || recipe->numbers[0] <= 1)
        return true;
    return recipe->numbers[2] ==
           recipe->numbers[1] * (recipe->combiner == MPI_COMBINER_VECTOR ? 1 : size);
}

static bool named_type_is_dense(MPI_Datatype type)
{
    MPI_Count size, lower, extent;

    CHECK_MPI(MPI_Type_size_x(type, &size));
    CHECK_MPI(MPI_Type_get_true_extent_x(type, &lower, &extent));
    return lower == 0 && extent == size;
}

/* Types made for Fortran's kinds are predefined too, and may not be freed. */
static bool is_predefined(int combiner)
{
    return combiner == MPI_COMBINER_NAMED || combiner == MPI_COMBINER_F90_REAL ||
           combiner == MPI_COMBINER_F90_COMPLEX || combiner == MPI_COMBINER_F90_INTEGER;
}

bool datatype_is_dense(MPI_Datatype type)
{
    struct recipe recipe = recipe_of(type);
    bool dense = true, owned = false;

    while (has_one_part(recipe.combiner)) {
        dense = dense && parts_abut(&recipe);
        if (owned)
            CHECK_MPI(MPI_Type_free(&type));
        type = recipe.part;
        recipe = recipe_of(type);
        owned = !is_predefined(recipe.combiner);
    }
    dense = dense && recipe.combiner == MPI_COMBINER_NAMED && named_type_is_dense(type);
    if (owned)
        CHECK_MPI(MPI_Type_free(&type));
    return dense;
}
