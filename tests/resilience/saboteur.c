/*
 * Preloaded into one rank. A site is where the backend calls MPI or the allocator: the offsets of
 * that call and of its caller's. Each new one is printed, and the one in FAIL_AT fails.
 */
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <mpi.h>

enum {
    MOST_SITES = 4096,
    SITE_SIZE = 40,
    MOST_FRAMES = 8,
};

static _Thread_local __attribute__((tls_model("initial-exec"))) bool is_inside;

static bool is_new(const char *site)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static char seen[MOST_SITES][SITE_SIZE];
    static int count;
    int i = 0;

    pthread_mutex_lock(&lock);
    while (i < count && strcmp(seen[i], site) != 0)
        i++;

    bool added = i == count && count < MOST_SITES;

    if (added)
        memcpy(seen[count++], site, SITE_SIZE);
    pthread_mutex_unlock(&lock);
    return added;
}

/* The victim may leave out the caller's offset. */
static bool is_victim(const char *site, const char *victim)
{
    size_t length = strlen(victim);

    return strncmp(site, victim, length) == 0 && (site[length] == ' ' || site[length] == '\0');
}

static bool judge(void *caller)
{
    struct dl_find_object object;
    void *frames[MOST_FRAMES];
    char site[SITE_SIZE] = "";
    const char *victim = getenv("FAIL_AT");

    if (_dl_find_object(caller, &object) != 0 ||
        strstr(object.dlfo_link_map->l_name, "libstarpumpi") == NULL)
        return false;
    for (int i = 0, count = backtrace(frames, MOST_FRAMES); i + 1 < count; i++)
        if (frames[i] == caller)
            snprintf(site, sizeof(site), "%tx %tx",
                     (char *)caller - 1 - (char *)object.dlfo_map_start,
                     (char *)frames[i + 1] - 1 - (char *)object.dlfo_map_start);
    if (victim == NULL && is_new(site))
        fprintf(stderr, "site: %s\n", site);
    if (victim == NULL || !is_victim(site, victim))
        return false;
    fprintf(stderr, "sabotaged\n");
    return true;
}

static bool fails(void *caller)
{
    if (is_inside)
        return false;
    is_inside = true;

    bool verdict = judge(caller);

    is_inside = false;
    return verdict;
}

#define FAILS() fails(__builtin_return_address(0))

void *next_malloc(size_t size) __asm__("__libc_malloc");
void *next_calloc(size_t count, size_t size) __asm__("__libc_calloc");

void *malloc(size_t size)
{
    return FAILS() ? NULL : next_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    return FAILS() ? NULL : next_calloc(nmemb, size);
}

void *reallocarray(void *ptr, size_t nmemb, size_t size)
{
    return FAILS() ? NULL : realloc(ptr, nmemb * size);
}

/* Every argument of MPI's C functions travels as one word, so one shape stands for them all. */
#define WORDS                                                                           \
    intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e, intptr_t f, intptr_t g, \
        intptr_t h, intptr_t i, intptr_t j

#define SABOTAGE(name)                                                        \
    int sabotaged_##name(WORDS) __asm__(#name);                               \
    int sabotaged_##name(WORDS)                                               \
    {                                                                         \
        int (*next)(WORDS);                                                   \
        *(void **)&next = dlsym(RTLD_NEXT, "P" #name);                        \
        return FAILS() ? MPI_ERR_INTERN : next(a, b, c, d, e, f, g, h, i, j); \
    }

#ifdef FUNCTIONS
FUNCTIONS
#endif
