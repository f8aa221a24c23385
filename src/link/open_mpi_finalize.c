#include "link/open_mpi_finalize.h"

#include <mpi.h>

#include "link/mpi_redirect.h"

static void (*after_failure)(void);
static int (*open_mpi_delete_all)(int kind, void *object, void *attributes);

static int delete_all(int kind, void *object, void *attributes)
{
    int code = open_mpi_delete_all(kind, object, attributes);

#ifdef OPEN_MPI
    if (code != MPI_SUCCESS && object == MPI_COMM_SELF)
        after_failure();
#endif
    return code;
}

void open_mpi_after_failed_destructor(void (*function)(void))
{
    static const char name[] = "ompi_attr_delete_all";

    after_failure = function;
    if (mpi_defines(name))
        mpi_redirect_symbol(name, (elf_function *)delete_all,
                            (elf_function **)&open_mpi_delete_all);
}
