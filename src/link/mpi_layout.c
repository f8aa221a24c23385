#include "link/mpi_layout.h"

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

/* The repetitions in a type, from the outermost in. */
struct nesting {
    unsigned depth;
    struct {
        MPI_Count count, stride;
    } levels[LAYOUT_MAX_AXES];
};

/* Fails on a repetition that runs backwards. */
static bool add_level(struct nesting *nesting, MPI_Count count, MPI_Count stride)
{
    if (count == 1)
        return true;
    if (stride < 0 || nesting->depth == LAYOUT_MAX_AXES)
        return false;
    nesting->levels[nesting->depth].count = count;
    nesting->levels[nesting->depth++].stride = stride;
    return true;
}

static bool add_levels(struct nesting *nesting, const struct recipe *recipe)
{
    const MPI_Count *numbers = recipe->numbers;
    MPI_Count lower, extent;

    if (recipe->combiner == MPI_COMBINER_DUP || recipe->combiner == MPI_COMBINER_RESIZED)
        return true;
    CHECK_MPI(MPI_Type_get_extent_x(recipe->part, &lower, &extent));
    if (recipe->combiner == MPI_COMBINER_CONTIGUOUS)
        return add_level(nesting, numbers[0], extent);
    return add_level(nesting, numbers[0],
                     numbers[2] * (recipe->combiner == MPI_COMBINER_VECTOR ? extent : 1)) &&
           add_level(nesting, numbers[1], extent);
}

/* Fails on a pair with a gap, such as MPI_SHORT_INT. */
static bool start_layout(MPI_Datatype named, void *base, struct layout *layout)
{
    MPI_Count size, lower, extent;

    CHECK_MPI(MPI_Type_size_x(named, &size));
    CHECK_MPI(MPI_Type_get_true_extent_x(named, &lower, &extent));
    layout_start(layout, (uintptr_t)base, (size_t)size);
    return lower == 0 && extent == size;
}

/* Types made for Fortran's kinds are predefined too, and may not be freed. */
static bool is_predefined(int combiner)
{
    return combiner == MPI_COMBINER_NAMED || combiner == MPI_COMBINER_F90_REAL ||
           combiner == MPI_COMBINER_F90_COMPLEX || combiner == MPI_COMBINER_F90_INTEGER;
}

bool datatype_to_layout(MPI_Datatype type, void *base, struct layout *layout)
{
    struct recipe recipe = recipe_of(type);
    struct nesting nesting;
    bool is_known = true, owned = false;

    nesting.depth = 0;
    while (has_one_part(recipe.combiner)) {
        is_known = is_known && add_levels(&nesting, &recipe);
        if (owned)
            CHECK_MPI(MPI_Type_free(&type));
        type = recipe.part;
        recipe = recipe_of(type);
        owned = !is_predefined(recipe.combiner);
    }
    is_known =
        is_known && recipe.combiner == MPI_COMBINER_NAMED && start_layout(type, base, layout);
    if (owned)
        CHECK_MPI(MPI_Type_free(&type));
    while (is_known && nesting.depth-- > 0)
        layout_repeat(layout, (size_t)nesting.levels[nesting.depth].count,
                      (size_t)nesting.levels[nesting.depth].stride);
    return is_known;
}

/* Not committed. The layout has an axis. */
static MPI_Datatype nest_vectors(const struct layout *layout)
{
    MPI_Datatype type = MPI_BYTE;

    for (unsigned axis = 0; axis < layout->axis_count; axis++) {
        MPI_Datatype part = type;

        CHECK_MPI(MPI_Type_create_hvector((int)layout->axes[axis].count,
                                          axis == 0 ? (int)layout->run : 1,
                                          (MPI_Aint)layout->axes[axis].stride, part, &type));
        if (axis > 0)
            CHECK_MPI(MPI_Type_free(&part));
    }
    return type;
}

MPI_Datatype datatype_from_layout(const struct layout *layout)
{
    MPI_Datatype type = nest_vectors(layout);

    CHECK_MPI(MPI_Type_commit(&type));
    return type;
}

MPI_Datatype datatype_from_part(const struct layout *layout, size_t start, size_t length)
{
    enum {
        MOST_PIECES = 2 * LAYOUT_MAX_AXES + 1
    };
    MPI_Datatype types[MOST_PIECES], type;
    MPI_Aint offsets[MOST_PIECES];
    int lengths[MOST_PIECES], count = 0;
    struct layout piece;

    if (length == layout->length)
        return datatype_from_layout(layout);
    do {
        layout_first_piece(layout, start, length, &piece);
        offsets[count] = piece.base - layout->base;
        types[count] = piece.axis_count > 0 ? nest_vectors(&piece) : MPI_BYTE;
        lengths[count] = piece.axis_count > 0 ? 1 : (int)piece.length;
        count++;
        start += piece.length;
        length -= piece.length;
    } while (length > 0);
    CHECK_MPI(MPI_Type_create_struct(count, lengths, offsets, types, &type));
    CHECK_MPI(MPI_Type_commit(&type));
    while (count-- > 0)
        if (types[count] != MPI_BYTE)
            CHECK_MPI(MPI_Type_free(&types[count]));
    return type;
}
