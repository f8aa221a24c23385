#include "link/thread_obstacles.h"

#include <stddef.h>

#include <mpi.h>

#ifdef OPEN_MPI
#include <dlfcn.h>
#include <fnmatch.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/elf.h"
#include "util/log.h"

#define COUNT(array) (sizeof(array) / sizeof(*(array)))
#define REFUSAL "it was not asked for, since "

/* Open MPI's own interface to its parameters. MPI_T would load every component that is installed,
 * and so not show which ones the user's settings leave. */
#define OPAL(name, ...) ((int (*)(__VA_ARGS__))require(#name))

static const char *const frameworks[] = { "ompi_pml_base_framework", "ompi_osc_base_framework",
                                          "opal_btl_base_framework" };
static bool is_registered[COUNT(frameworks)];

static void *require(const char *name)
{
    void *symbol = dlsym(RTLD_DEFAULT, name);

    if (symbol == NULL)
        log_fatal("this Open MPI has no %s: set RAMIFY_RAISE_THREAD_LEVEL=0", name);
    return symbol;
}

static int find_parameter(const char *framework, const char *component, const char *name)
{
    return OPAL(mca_base_var_find, const char *, const char *, const char *,
                const char *)(NULL, framework, component, name);
}

static bool may_use(const char *framework, const char *component)
{
    return find_parameter(framework, component, "major_version") >= 0;
}

/* NULL if there is no such parameter, or it is not set. */
static const char *text_parameter(const char *framework, const char *component, const char *name)
{
    int index = find_parameter(framework, component, name);
    int (*get)(int index, const char ***text, void *source, void *file) =
        require("mca_base_var_get_value");
    const char **text;

    return index >= 0 && get(index, &text, NULL, NULL) == 0 ? *text : NULL;
}

/* In C or Fortran, in any of their spellings. Shared windows have a component of their own. */
static bool is_window_maker(const char *name)
{
    name += *name == 'P' || *name == 'p';
    return strncasecmp(name, "mpi_win_", strlen("mpi_win_")) == 0 && /* the quick part */
           fnmatch("mpi_win_@(create|create_dynamic|allocate)?(_c|_cptr)?(_f08|_f08ts)*(_)", name,
                   FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

/* MPI's own libraries and profilers only pass such calls on. */
static bool makes_windows(const struct elf_object *object, void *unused)
{
    bool names_one = false;

    (void)unused;
    if (strncmp(basename(object->path), "libmpi_", strlen("libmpi_")) == 0)
        return false;
    for (size_t i = 0; i < object->symbol_count; i++) {
        if (!is_window_maker(object->names + object->symbols[i].st_name))
            continue;
        if (object->symbols[i].st_shndx != SHN_UNDEF && object->path[0] != '\0')
            return false;
        names_one = true;
    }
    return names_one;
}

static bool ucx_lacks_threads(void)
{
    enum {
        FIELD_THREAD_LEVEL = 1,
        THREAD_MODE_MULTI = 2
    };
    struct {
        uint64_t fields;
        int thread_level;
    } library = { FIELD_THREAD_LEVEL, THREAD_MODE_MULTI };
    int (*query)(void *library) = (__typeof__(query))dlsym(RTLD_DEFAULT, "ucp_lib_query");

    return query != NULL && query(&library) == 0 && library.thread_level != THREAD_MODE_MULTI;
}

struct ports {
    size_t all, ethernet, mellanox;
};

static struct ports count_rdma_ports(void)
{
    struct ports ports = { 0 };
    glob_t files;

    if (glob("/sys/class/infiniband/*/ports/*/link_layer", 0, NULL, &files) != 0)
        return ports;
    for (; ports.all < files.gl_pathc; ports.all++) {
        FILE *file = fopen(files.gl_pathv[ports.all], "r");

        ports.mellanox += strstr(files.gl_pathv[ports.all], "/mlx") != NULL;
        if (file != NULL) {
            ports.ethernet += fgetc(file) == 'E';
            fclose(file);
        }
    }
    globfree(&files);
    return ports;
}

/* Open MPI prefers UCX on Mellanox's devices, unless the user names others. */
static bool ucx_carries_messages(const struct ports *ports)
{
    const char *devices = text_parameter("pml", "ucx", "devices");

    return may_use("pml", "ucx") && (ports->mellanox > 0 || !may_use("pml", "ob1") ||
                                     devices == NULL || strcmp(devices, "mlx*") != 0);
}

/* Up to 4.1.4, it does so on any network. */
static bool ucx_serves_windows(const struct ports *ports)
{
    bool is_old = OMPI_MAJOR_VERSION == 4 && OMPI_MINOR_VERSION == 1 && OMPI_RELEASE_VERSION <= 4;

    return may_use("osc", "ucx") && (is_old || ports->mellanox > 0);
}

/* As MPI_Init() would next. Components may not be linked with libmpi, so its names must be global.
 */
static void load_components(void)
{
    Dl_info libmpi;

    if (dladdr(require(frameworks[0]), &libmpi) == 0 ||
        dlopen(libmpi.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL) == NULL ||
        OPAL(opal_init_util, int *, char ***)(NULL, NULL) != 0)
        log_fatal("cannot read Open MPI's parameters: set RAMIFY_RAISE_THREAD_LEVEL=0");
    for (size_t i = 0; i < COUNT(frameworks); i++)
        is_registered[i] =
            OPAL(mca_base_framework_register, void *, int)(require(frameworks[i]), 0) == 0;
}

bool thread_level_is_imposed(void)
{
    return OMPI_MAJOR_VERSION >= 5 && getenv("OMPI_MPI_THREAD_LEVEL") != NULL;
}

const char *thread_obstacles_find(void)
{
    bool has_windows = elf_visit(makes_windows, NULL); /* before any component is loaded */
    struct ports ports = count_rdma_ports();

    load_components();

    const char *logger = text_parameter("pml", "v", "vprotocol");

    if (thread_level_is_imposed())
        return REFUSAL "OMPI_MPI_THREAD_LEVEL overrules any request";
    if (ucx_lacks_threads() &&
        (ucx_carries_messages(&ports) || (has_windows && may_use("osc", "ucx"))))
        return REFUSAL "Open MPI would then drop UCX, which was built without --enable-mt";
    if (has_windows && may_use("osc", "pt2pt") && !ucx_serves_windows(&ports))
        return REFUSAL "the program may create windows, which Open MPI's osc/pt2pt would then "
                       "refuse; if it needs none from there, give mpirun '--mca osc ^pt2pt'";
    if (may_use("btl", "openib") && !may_use("pml", "ucx") && ports.ethernet > 0 &&
        ports.ethernet == ports.all)
        return REFUSAL "Open MPI's btl/openib could then not connect over RoCE or iWARP";
    if (may_use("btl", "portals4"))
        return REFUSAL "Open MPI would then drop btl/portals4";
    if (logger != NULL && strcmp(logger, "pessimist") == 0)
        return REFUSAL "Open MPI would then drop vprotocol/pessimist";
    return NULL;
}

void thread_obstacles_release(void)
{
    for (size_t i = 0; i < COUNT(frameworks); i++)
        if (is_registered[i])
            OPAL(mca_base_framework_close, void *)(require(frameworks[i]));
    OPAL(opal_finalize_util, void)();
}
#else
bool thread_level_is_imposed(void)
{
    return false;
}

/* MPICH has the same features and transports at every level. */
const char *thread_obstacles_find(void)
{
    return NULL;
}

void thread_obstacles_release(void)
{
}
#endif
