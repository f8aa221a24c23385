/* MPI_Query_thread() must not read the symbols of a library that is not its caller. The argument
 * names one whose hash table fills the 16 pages after its first, which are made unreadable. */
#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <mpi.h>

int main(int argc, char **argv)
{
    size_t page = (size_t)getpagesize();
    struct link_map *map;
    int level;

    MPI_Init(&argc, &argv);
    MPI_Query_thread(&level); /* binds the name */
    dlinfo(dlopen(argv[1], RTLD_NOW), RTLD_DI_LINKMAP, &map);

    char *table = (char *)map->l_addr + page; /* NOLINT(performance-no-int-to-ptr) */

    return mprotect(table, 16 * page, PROT_NONE) || MPI_Query_thread(&level) ||
           mprotect(table, 16 * page, PROT_READ) || MPI_Finalize();
}
