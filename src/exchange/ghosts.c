#include "exchange/ghosts.h"

#include <stdlib.h>

#include "util/compare.h"
#include "util/log.h"

static bool is_usable(const char *function, const struct pattern_terms *terms, int ranks,
                      size_t position)
{
    const ramify_ghost *ghost = &terms->ghosts[position];

    if (ghost->owner < 0 || ghost->owner >= ranks)
        log_error("%s: ghost %zu has the owner %d, which is out of range: the ranks are 0 to %d",
                  function, position, ghost->owner, ranks - 1);
    else if (ghost->place >= terms->place_count)
        log_error("%s: ghost %zu has the place %zu, which is out of range: there are %zu places",
                  function, position, ghost->place, terms->place_count);
    else
        return true;
    return false;
}

static int by_place(const void *first, const void *second)
{
    const ramify_ghost *a = *(const ramify_ghost *const *)first,
                       *b = *(const ramify_ghost *const *)second;

    return a->place != b->place ? COMPARE(a->place, b->place) : COMPARE(a, b);
}

static int by_owner(const void *first, const void *second)
{
    const ramify_ghost *a = *(const ramify_ghost *const *)first,
                       *b = *(const ramify_ghost *const *)second;

    return a->owner != b->owner ? COMPARE(a->owner, b->owner) : COMPARE(a->place, b->place);
}

bool ghosts_sort(const char *function, const struct pattern_terms *terms, int ranks,
                 const ramify_ghost *sorted[], size_t *count)
{
    size_t kept = 0;

    for (size_t i = 0; i < terms->ghost_count; i++) {
        if (terms->ghosts[i].owner == terms->nobody)
            continue;
        if (!is_usable(function, terms, ranks, i))
            return false;
        sorted[kept++] = &terms->ghosts[i];
    }
    qsort(sorted, kept, sizeof(const ramify_ghost *), by_place);
    for (size_t i = 1; i < kept; i++)
        if (sorted[i - 1]->place == sorted[i]->place) {
            log_error("%s: ghosts %td and %td have the same place, %zu", function,
                      sorted[i - 1] - terms->ghosts, sorted[i] - terms->ghosts, sorted[i]->place);
            return false;
        }
    qsort(sorted, kept, sizeof(const ramify_ghost *), by_owner);
    *count = kept;
    return true;
}
