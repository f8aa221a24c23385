/* Preloaded: makes StarPU's idle workers nap, so that a job may have many more than there are
 * cores.
 */
#include <dlfcn.h>
#include <unistd.h>

#include <starpu.h>

static unsigned doze(void *unused)
{
    (void)unused;
    usleep(500);
    return 1;
}

int starpu_init(struct starpu_conf *conf)
{
    int code = ((__typeof__(starpu_init) *)dlsym(RTLD_NEXT, __func__))(conf);

    if (code == 0)
        starpu_idle_hook_register(doze, NULL);
    return code;
}
