/* The audit module: see launch.h and rtld-audit(7). */
#include <dlfcn.h>
#include <string.h>

#include "ramify_config.h"
#include "tools/launch/bare.h"
#include "tools/launch/launch.h"
#include "tools/launch/mpi_kind.h"
#include "tools/launch/restart.h"
#include "tools/launch/static_tls.h"
#include "util/elf.h"

enum {
    MOST_COPIED_SEGMENTS = 4096
};

static char folder[PATH_MAX], backend[PATH_MAX], rank_library[PATH_MAX];
static int (*mpi_init_thread)(int *argc, char ***argv, int required, int *provided);
static bool has_started; /* the libraries that the program is linked with are loaded */

/* The program's own, which can be called once it runs. */
static struct {
    __typeof__(dlmopen) *open;
    __typeof__(dlsym) *find;
    __typeof__(dlerror) *error;
} loader;

static const char *file_name(const char *path)
{
    const char *name = path;

    for (; *path != '\0'; path++)
        if (*path == '/')
            name = path + 1;
    return name;
}

static bool is_named(const char *path, const char *prefix)
{
    return bare_after(file_name(path), prefix) != NULL;
}

static void locate_beside_module(const char *name, char path[PATH_MAX])
{
    size_t length = 0;

    for (const char *at = bare_variable("LD_AUDIT"); at != NULL && *at != '\0'; at++) {
        if (bare_after(at, AUDIT_MODULE) != NULL) {
            path[length] = '\0';
            bare_append(path, PATH_MAX, name);
            return;
        }
        path[length] = *at;
        length = *at == ':' ? 0 : (length + 1) % PATH_MAX;
    }
    BARE_FAIL(AUDIT_MODULE " is for 'ramify run', which names it in LD_AUDIT");
}

unsigned la_version(unsigned version)
{
    locate_beside_module(".", folder);
    locate_beside_module(STARPU_MPI_SONAME, backend);
    locate_beside_module(RANK_LIBRARY, rank_library);
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

/* Whatever follows ".so": a file's own name and its links differ there. */
static bool is_our_starpu_mpi(const char *path)
{
    const char *name = file_name(path), *ours = STARPU_MPI_SONAME;

    for (; bare_after(ours, ".so") == NULL; name++, ours++)
        if (*name != *ours)
            return false;
    return bare_after(name, ".so") != NULL;
}

/* The loader has not yet expanded $ORIGIN and its like, so such a path cannot be followed. */
static bool leads_to_our_starpu_mpi(const char *name)
{
    static char file[PATH_MAX]; /* under the loader's lock */

    if (file_name(name) != name && bare_real_path(name, file))
        return is_our_starpu_mpi(name) || is_our_starpu_mpi(file);
    return (file_name(name) == name || bare_find(name, "$") != NULL) && is_our_starpu_mpi(name);
}

char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag)
{
    (void)cookie;
    return flag == LA_SER_ORIG && leads_to_our_starpu_mpi(name) ? backend : (char *)name;
}

static int start_rank(int *argc, char ***argv, const int *required, int *provided)
{
    if (loader.open == NULL)
        BARE_FAIL("cannot load ", rank_library, ": the program has no dlmopen()");

    void *library = loader.open(LM_ID_BASE, rank_library, RTLD_NOW);
    __typeof__(ramify_rank_init) *start = library ? loader.find(library, "ramify_rank_init") : NULL;

    if (start == NULL)
        BARE_FAIL(loader.error());
    return start(mpi_init_thread, argc, argv, required, provided);
}

static int init_thread(int *argc, char ***argv, int required, int *provided)
{
    return start_rank(argc, argv, &required, provided);
}

static int init(int *argc, char ***argv)
{
    int provided;

    return start_rank(argc, argv, NULL, &provided);
}

/* A program may keep a pointer to these two from before MPI starts, when they are redirected. So
 * they go wherever their PMPI_ twins do by then. */
static struct {
    struct elf_object library;
    const ElfW(Sym) * query_thread, *finalize;
} twins;

static int query_thread(int *provided)
{
    return ((int (*)(int *))elf_address(&twins.library, twins.query_thread->st_value))(provided);
}

static int finalize(void)
{
    return ((int (*)(void))elf_address(&twins.library, twins.finalize->st_value))();
}

static void replace(const struct elf_object *object, const char *name, elf_function *replacement)
{
    if (!elf_replace_definition(object, name, replacement))
        BARE_FAIL("cannot redirect ", name, " of ", object->path, ": mprotect() is refused");
}

/* As in link/mpi_redirect.h, but nothing is bound to the library yet. */
static void redirect_mpi(const struct elf_object *mpi)
{
    mpi_init_thread = (__typeof__(mpi_init_thread))elf_definition(mpi, "PMPI_Init_thread");
    replace(mpi, "MPI_Init", (elf_function *)init);
    replace(mpi, "PMPI_Init", (elf_function *)init);
    replace(mpi, "MPI_Init_thread", (elf_function *)init_thread);
    replace(mpi, "PMPI_Init_thread", (elf_function *)init_thread);

    twins.library = *mpi;
    twins.query_thread = elf_symbol(mpi, "PMPI_Query_thread");
    twins.finalize = elf_symbol(mpi, "PMPI_Finalize");
    replace(mpi, "MPI_Query_thread", (elf_function *)query_thread);
    replace(mpi, "MPI_Finalize", (elf_function *)finalize);
}

static void do_nothing(void)
{
}

/* Only valgrind calls __libc_freeres(), which with any audit module frees what malloc() never gave.
 */
static void meet_c_library(const struct elf_object *library)
{
    if (elf_defines(library, "dlmopen")) {
        loader.open = (__typeof__(loader.open))elf_definition(library, "dlmopen");
        loader.find = (__typeof__(loader.find))elf_definition(library, "dlsym");
        loader.error = (__typeof__(loader.error))elf_definition(library, "dlerror");
    }
    if (bare_find(bare_variable("LD_PRELOAD"), "/vgpreload_core") != NULL &&
        elf_defines(library, "__libc_freeres"))
        replace(library, "__libc_freeres", do_nothing);
}

/* If the restart fails, the loader's reserve may yet do; otherwise it names the library. */
static void meet_at_start(const struct elf_object *object)
{
    static const char *sanitizer = "";

    if (is_named(object->path, "libasan.") || is_named(object->path, "libclang_rt.asan"))
        sanitizer = file_name(object->path);
    if (!static_tls_fits(object))
        restart_preloaded(folder, sanitizer);
}

static bool adopt_segments(const struct link_map *map, const ElfW(Phdr) * segments, size_t count,
                           struct elf_object *object)
{
    struct dl_phdr_info loaded = { .dlpi_addr = map->l_addr,
                                   .dlpi_name = map->l_name,
                                   .dlpi_phdr = segments,
                                   .dlpi_phnum = (ElfW(Half))count };

    for (size_t i = 0; i < count; i++)
        if (segments[i].p_type == PT_DYNAMIC &&
            map->l_addr + segments[i].p_vaddr == (uintptr_t)map->l_ld) {
            *object = elf_describe(&loaded);
            return true;
        }
    return false;
}

static bool are_readable(const ElfW(Phdr) * segments, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!bare_is_readable(&segments[i]) ||
            !bare_is_readable((const char *)&segments[i + 1] - 1))
            return false;
    return true;
}

/* A library's header is at its base, unless it was linked for a fixed address. The table of its
 * segments need not be mapped where the file has it, or at all. */
static bool describe(const struct link_map *map, struct elf_object *object)
{
    static ElfW(Phdr) copies[MOST_COPIED_SEGMENTS], *copy = copies;
    /* NOLINTBEGIN(performance-no-int-to-ptr) */
    const ElfW(Ehdr) *header = (const void *)map->l_addr;

    if (map->l_prev == NULL)
        return adopt_segments(map, (const void *)bare_auxiliary(AT_PHDR), bare_auxiliary(AT_PHNUM),
                              object);
    if (!bare_is_readable(header) || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return false;

    const ElfW(Phdr) *mapped = (const void *)(map->l_addr + header->e_phoff);
    /* NOLINTEND(performance-no-int-to-ptr) */
    size_t count = header->e_phnum, size = count * sizeof(*copy);

    if (are_readable(mapped, count) && adopt_segments(map, mapped, count, object))
        return true;
    if (count > (size_t)(copies + MOST_COPIED_SEGMENTS - copy) ||
        bare_read(map->l_name, header->e_phoff, copy, size) != size)
        return false;
    copy += count;
    return adopt_segments(map, copy - count, count, object);
}

unsigned la_objopen(struct link_map *map, Lmid_t lmid, uintptr_t *cookie)
{
    struct elf_object object;

    (void)cookie;
    if (lmid != LM_ID_BASE || !describe(map, &object))
        return 0;
    if (is_named(object.path, "libstarpumpi-") && strcmp(object.path, backend) != 0)
        BARE_FAIL("the program uses ", object.path, ", but Ramify was built for ",
                  STARPU_MPI_SONAME);
    if (!has_started)
        meet_at_start(&object);
    if (is_named(object.path, "libc.so") || is_named(object.path, "libdl.so"))
        meet_c_library(&object);
    if (is_named(object.path, "libmpi") && is_mpi(&object) && is_our_kind(&object))
        redirect_mpi(&object);
    return 0;
}

void la_activity(uintptr_t *cookie, unsigned flag)
{
    (void)cookie;
    has_started |= flag == LA_ACT_CONSISTENT;
}
