#include "starpu/seam/unregister.h"

#include <dlfcn.h>
#include <pthread.h>

#include "starpu/seam/seam.h"
#include "starpu/seam/tags.h"
#include "util/log.h"

static const char name[] = "starpu_data_unregister_submit";
static void (*original)(starpu_data_handle_t handle);

/* Where StarPU comes first, only calls that were bound within this library get here. */
static void find_original(void)
{
    void *address = dlsym(RTLD_NEXT, name);

    original = (__typeof__(original))(address != NULL ? address : dlsym(RTLD_DEFAULT, name));
}

/* Weak, so that a static link takes StarPU's instead of failing. */
__attribute__((weak)) void starpu_data_unregister_submit(starpu_data_handle_t handle)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, find_original);
    if (handle->mpi_data == NULL || tags_retire(handle))
        original(handle);
}

static void check_link_order(void)
{
    Dl_info first, ours;

    if (dladdr(dlsym(RTLD_DEFAULT, name), &first) == 0 || dladdr(name, &ours) == 0 ||
        first.dli_fbase != ours.dli_fbase)
        log_warning("a fetch cannot tell which handles %s() was given, and may crash on one: link "
                    "the shared libstarpumpi before libstarpu, as pkg-config does",
                    name);
}

void unregister_check_link_order(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, check_link_order);
}
