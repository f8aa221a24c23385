/* Linked with neither MPI nor StarPU, it opens the StarPU-MPI that its argument names, as ctypes
 * and Julia do. It starts, stops and closes it, and then has its threads and signals as before. */
#include <dlfcn.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void require(int condition, const char *failure)
{
    if (!condition) {
        fprintf(stderr, "%s\n", failure);
        _Exit(EXIT_FAILURE);
    }
}

static size_t count_threads(void)
{
    glob_t tasks;

    require(glob("/proc/self/task/*", 0, NULL, &tasks) == 0, "cannot list the threads");

    size_t count = tasks.gl_pathc;

    globfree(&tasks);
    return count;
}

static int is_caught(int number)
{
    struct sigaction action;

    return sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL;
}

int main(int argc, char **argv)
{
    void *library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);

    require(library != NULL, "cannot open the library");

    int (*init)(void *conf) = dlsym(library, "starpu_init");
    int (*start)(int *argc, char ***argv, int starts_mpi) = dlsym(library, "starpu_mpi_init");
    int (*stop)(void) = dlsym(library, "starpu_mpi_shutdown");
    void (*shut_down)(void) = dlsym(library, "starpu_shutdown");

    signal(SIGUSR2, SIG_DFL);
    require(init(NULL) == 0 && start(&argc, &argv, 1) == 0, "cannot start");
    require(is_caught(SIGUSR2), "no hang report can be asked for");
    require(stop() == 0, "cannot stop");
    shut_down();
    require(dlclose(library) == 0, "cannot close the library");
    require(!is_caught(SIGUSR2), "a signal handler is left");
    /* The kernel lists a thread for a moment after it has been joined. */
    for (int naps = 0; count_threads() > 1; naps++) {
        require(naps < 5000, "a thread is left");
        usleep(1000);
    }
    return EXIT_SUCCESS;
}
