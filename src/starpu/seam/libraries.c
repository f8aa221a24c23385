#include "starpu/seam/libraries.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "util/log.h"
#include "util/vector.h"

/* Only note the path: opening it here would take the loader's locks in the wrong order. */
static int note_object(struct dl_phdr_info *object, size_t size, void *argument)
{
    UT_array *paths = argument;

    (void)size;
    if (object->dlpi_name[0] != '\0')
        utarray_push_back(paths, &object->dlpi_name);
    return 0;
}

/* The file in which the object, or what it depends on, defines the symbol; or NULL. */
static const char *definer(const char *path, const char *symbol)
{
    void *object = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    Dl_info place = { 0 };

    if (object == NULL)
        return NULL;

    void *address = dlsym(object, symbol);

    if (address != NULL)
        dladdr(address, &place);
    dlclose(object);
    return place.dli_fname;
}

/* Libraries are known by a symbol, since their names vary; tools intercept none of ours. */
static void require_one(const UT_array *paths, const char *library, const char *symbol)
{
    const char *first = NULL;

    for (char **loaded = NULL; (loaded = utarray_next(paths, loaded)) != NULL;) {
        const char *path = definer(*loaded, symbol);

        if (first == NULL)
            first = path;
        else if (path != NULL && strcmp(path, first) != 0)
            log_fatal("two different %s libraries are loaded, %s and %s: build Ramify against the "
                      "one that the program uses",
                      library, first, path);
    }
}

/* As a constructor, because the program's first call into the wrong library may well crash. */
__attribute__((constructor)) void libraries_check(void)
{
    UT_array paths;

    utarray_init(&paths, &ut_str_icd);
    dl_iterate_phdr(note_object, &paths);
    require_one(&paths, "StarPU", "starpu_get_version");
    require_one(&paths, "StarPU-MPI", "starpu_mpi_get_communication_tag");
    require_one(&paths, "MPI", "PMPI_Comm_rank");
    utarray_done(&paths);
    dlerror(); /* do not leave our failed look-ups for the program to find */
}
