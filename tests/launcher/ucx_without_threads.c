/* Preloaded, it answers as a UCX that was built without --enable-mt. Both of UCX's structures begin
 * like this one. */
#include <dlfcn.h>
#include <stdint.h>

enum {
    THREAD_MODE_SERIALIZED = 1
};

struct attributes {
    uint64_t fields;
    int thread_mode;
};

int ucp_lib_query(struct attributes *attributes);
int ucp_worker_query(void *worker, struct attributes *attributes);

int ucp_lib_query(struct attributes *attributes)
{
    attributes->thread_mode = THREAD_MODE_SERIALIZED;
    return 0;
}

int ucp_worker_query(void *worker, struct attributes *attributes)
{
    __typeof__(ucp_worker_query) *next = dlsym(dlopen("libucp.so.0", RTLD_LAZY), __func__);
    int status = next(worker, attributes);

    if ((attributes->fields & 1) != 0 && attributes->thread_mode > THREAD_MODE_SERIALIZED)
        attributes->thread_mode = THREAD_MODE_SERIALIZED;
    return status;
}
