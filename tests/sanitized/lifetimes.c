/* The MPI calls that make and free other objects than requests. */
#include <dlfcn.h>
#include <stddef.h>

#include "watch.h"

/* A user's datatype is made when Ramify asks, and freed when Ramify says, so all of those count. */
void note_made(enum kind kind, uintptr_t handle, void *caller)
{
    if (kind != DATATYPE && !is_ramify(caller))
        return;
    objects_lock();
    object_add(kind, handle, caller);
    objects_unlock();
}

void note_freed(enum kind kind, uintptr_t handle)
{
    objects_lock();

    struct object *object = object_find(kind, handle);

    if (object != NULL)
        object_drop(object);
    objects_unlock();
}

static bool has_members(MPI_Group group)
{
    int size;

    return PMPI_Group_size(group, &size) == MPI_SUCCESS && size > 0;
}

/* clang-format off */
#define MAKES_IF(condition, kind, name, parameters, arguments) \
    int MPI_##name parameters                                  \
    {                                                          \
        int result = PMPI_##name arguments;                    \
                                                               \
        if (result == MPI_SUCCESS && (condition))              \
            note_made(kind, (uintptr_t)*made, CALLER);         \
        return result;                                         \
    }

#define MAKES(...) MAKES_IF(true, __VA_ARGS__)
#define MAKES_GROUP(...) MAKES_IF(has_members(*made), GROUP, __VA_ARGS__)

#define FREES(kind, name, parameters)           \
    int MPI_##name parameters                   \
    {                                           \
        note_freed(kind, (uintptr_t)*object);   \
        return PMPI_##name(object);             \
    }

static bool is_member(MPI_Group group)
{
    int rank;

    return PMPI_Group_rank(group, &rank) == MPI_SUCCESS && rank != MPI_UNDEFINED;
}

MAKES(COMMUNICATOR, Comm_dup, (MPI_Comm comm, MPI_Comm *made), (comm, made))
MAKES(COMMUNICATOR, Comm_dup_with_info, (MPI_Comm comm, MPI_Info info, MPI_Comm *made),
      (comm, info, made))
MAKES_IF(is_member(group), COMMUNICATOR, Comm_create,
         (MPI_Comm comm, MPI_Group group, MPI_Comm *made), (comm, group, made))
MAKES_IF(is_member(group), COMMUNICATOR, Comm_create_group,
         (MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *made), (comm, group, tag, made))
MAKES_IF(colour != MPI_UNDEFINED, COMMUNICATOR, Comm_split,
         (MPI_Comm comm, int colour, int key, MPI_Comm *made), (comm, colour, key, made))
MAKES_IF(type != MPI_UNDEFINED, COMMUNICATOR, Comm_split_type,
         (MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm *made),
         (comm, type, key, info, made))
FREES(COMMUNICATOR, Comm_free, (MPI_Comm *object))

MAKES(DATATYPE, Type_contiguous, (int count, MPI_Datatype type, MPI_Datatype *made),
      (count, type, made))
MAKES(DATATYPE, Type_create_hindexed,
      (int count, const int *lengths, const MPI_Aint *offsets, MPI_Datatype type, MPI_Datatype *made),
      (count, lengths, offsets, type, made))
MAKES(DATATYPE, Type_create_hvector,
      (int count, int length, MPI_Aint stride, MPI_Datatype type, MPI_Datatype *made),
      (count, length, stride, type, made))
MAKES(DATATYPE, Type_create_resized,
      (MPI_Datatype type, MPI_Aint bound, MPI_Aint extent, MPI_Datatype *made),
      (type, bound, extent, made))
MAKES(DATATYPE, Type_create_struct,
      (int count, const int *lengths, const MPI_Aint *offsets, const MPI_Datatype *types,
       MPI_Datatype *made),
      (count, lengths, offsets, types, made))
MAKES(DATATYPE, Type_dup, (MPI_Datatype type, MPI_Datatype *made), (type, made))
MAKES(DATATYPE, Type_indexed,
      (int count, const int *lengths, const int *offsets, MPI_Datatype type, MPI_Datatype *made),
      (count, lengths, offsets, type, made))
MAKES(DATATYPE, Type_vector,
      (int count, int length, int stride, MPI_Datatype type, MPI_Datatype *made),
      (count, length, stride, type, made))
FREES(DATATYPE, Type_free, (MPI_Datatype *object))

MAKES(ERROR_HANDLER, Comm_create_errhandler,
      (MPI_Comm_errhandler_function *function, MPI_Errhandler *made), (function, made))
MAKES(ERROR_HANDLER, Comm_get_errhandler, (MPI_Comm comm, MPI_Errhandler *made), (comm, made))
FREES(ERROR_HANDLER, Errhandler_free, (MPI_Errhandler *object))

MAKES_GROUP(Comm_group, (MPI_Comm comm, MPI_Group *made), (comm, made))
MAKES_GROUP(Comm_remote_group, (MPI_Comm comm, MPI_Group *made), (comm, made))
MAKES_GROUP(Group_difference, (MPI_Group a, MPI_Group b, MPI_Group *made), (a, b, made))
MAKES_GROUP(Group_excl, (MPI_Group group, int count, const int *ranks, MPI_Group *made),
            (group, count, ranks, made))
MAKES_GROUP(Group_incl, (MPI_Group group, int count, const int *ranks, MPI_Group *made),
            (group, count, ranks, made))
MAKES_GROUP(Group_intersection, (MPI_Group a, MPI_Group b, MPI_Group *made), (a, b, made))
MAKES_GROUP(Group_union, (MPI_Group a, MPI_Group b, MPI_Group *made), (a, b, made))
FREES(GROUP, Group_free, (MPI_Group *object))

MAKES(INFO, Comm_get_info, (MPI_Comm comm, MPI_Info *made), (comm, made))
MAKES(INFO, Info_create, (MPI_Info *made), (made))
MAKES(INFO, Info_dup, (MPI_Info info, MPI_Info *made), (info, made))
FREES(INFO, Info_free, (MPI_Info *object))

FREES(KEYVAL, Comm_free_keyval, (int *object))

MAKES_IF(*found, MESSAGE, Improbe,
         (int from, int tag, MPI_Comm comm, int *found, MPI_Message *made, MPI_Status *status),
         (from, tag, comm, found, made, status))

MAKES(OPERATION, Op_create, (MPI_User_function *function, int commutes, MPI_Op *made),
      (function, commutes, made))
FREES(OPERATION, Op_free, (MPI_Op *object))
/* clang-format on */

int MPI_Comm_create_keyval(MPI_Comm_copy_attr_function *copy, MPI_Comm_delete_attr_function *drop,
                           int *made, void *state)
{
    int result = PMPI_Comm_create_keyval(copy, drop, made, state);

    if (result == MPI_SUCCESS && is_ramify(CALLER)) {
        const int *variable = dladdr(made, &(Dl_info){ 0 }) != 0 ? made : NULL;

        objects_lock();
        object_add(KEYVAL, (uintptr_t)*made, CALLER)->variable = variable;
        objects_unlock();
    }
    return result;
}

/* The parts of a derived datatype come as new objects, unless they are predefined. */
int MPI_Type_get_contents(MPI_Datatype type, int integer_room, int address_room, int type_room,
                          int *integers, MPI_Aint *addresses, MPI_Datatype *types)
{
    int result = PMPI_Type_get_contents(type, integer_room, address_room, type_room, integers,
                                        addresses, types);
    int count = 0, unused, combiner;

    if (result == MPI_SUCCESS)
        PMPI_Type_get_envelope(type, &unused, &unused, &count, &combiner);
    for (int i = 0; i < count; i++) {
        PMPI_Type_get_envelope(types[i], &unused, &unused, &unused, &combiner);
        if (combiner != MPI_COMBINER_NAMED)
            note_made(DATATYPE, (uintptr_t)types[i], CALLER);
    }
    return result;
}
