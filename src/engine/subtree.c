#include "engine/subtree.h"

#include <stdlib.h>

#include "util/memory.h"

struct child {
    struct subtree *subtree;
    int rank;
    bool is_watched;
};

struct subtree {
    struct subtrees *subtrees;
    struct message_key key;
    uint64_t serial;
    int parent;
    bool is_eager;
    uint32_t unsettled, late_count;
    UT_hash_handle hh;
    uint32_t child_count;
    struct child children[];
};

bool subtree_reports(const struct header *header, int parent)
{
    return stop_relays(header->route) || parent != header->envelope.origin ||
           envelope_has(&header->envelope, ENVELOPE_ADOPTED);
}

/* The send of an eager payload has completed, so its report can wait for a packet to share. */
static void report(struct subtrees *subtrees, int parent, struct message_key key,
                   uint32_t late_count, bool is_eager)
{
    struct window *window = subtrees->window;
    struct record record = { RECORD_SUBTREE,
                             .answer = { key.order, (int32_t)key.origin, { late_count } } };

    if (is_eager)
        control_post_within(window->control, parent, &record, window_report_delay(window, parent));
    else
        control_post(window->control, parent, &record, NULL);
}

static void settle_one(struct subtree *subtree)
{
    struct subtrees *subtrees = subtree->subtrees;

    if (--subtree->unsettled > 0)
        return;
    report(subtrees, subtree->parent, subtree->key, subtree->late_count, subtree->is_eager);
    HASH_DEL(subtrees->open, subtree);
    free(subtree);
}

static void take_report(void *argument, enum record_kind kind, const struct answer *answer)
{
    struct child *child = argument;

    (void)kind;
    child->is_watched = false;
    child->subtree->late_count += answer->late_count;
    settle_one(child->subtree);
}

static void await_children(struct subtree *subtree, const struct stop route[])
{
    for (uint32_t i = 1; i <= route->descendants; i += 1 + route[i].descendants) {
        struct child *child = &subtree->children[subtree->child_count++];

        *child = (struct child){ subtree, route[i].rank, true };
        answers_await(subtree->subtrees->answers,
                      (struct answer_key){ route[i].order, child->rank,
                                           (int32_t)subtree->key.origin, ANSWER_OF_SUBTREE },
                      take_report, child);
    }
}

struct subtree *subtree_open(struct subtrees *subtrees, int parent, const struct header *header,
                             bool is_declined)
{
    const struct stop *route = header->route;
    struct message_key key = { header->envelope.origin, route->order };
    bool is_eager = envelope_has(&header->envelope, ENVELOPE_EAGER);
    bool awaits_payload = !is_eager && !is_declined;
    uint32_t children = 0;

    if (!subtree_reports(header, parent))
        return NULL;
    if (route->is_grafted)
        parent = header->envelope.origin;
    for (uint32_t i = 1; i <= route->descendants; i += 1 + route[i].descendants)
        children++;
    if (children == 0 && !awaits_payload) {
        report(subtrees, parent, key, is_declined, is_eager);
        return NULL;
    }

    struct subtree *subtree = allocate(sizeof(*subtree) + children * sizeof(struct child));

    *subtree = (struct subtree){ .subtrees = subtrees,
                                 .key = key,
                                 .serial = header->envelope.serial,
                                 .parent = parent,
                                 .is_eager = is_eager,
                                 .unsettled = children + awaits_payload,
                                 .late_count = is_declined };
    HASH_ADD(hh, subtrees->open, key, sizeof(key), subtree);
    await_children(subtree, route);
    return awaits_payload ? subtree : NULL;
}

void subtree_note_whole(struct subtree *subtree)
{
    if (subtree != NULL)
        settle_one(subtree);
}

/* Both parents await a report. The origin gets the true one, and the other an empty one at once. */
void subtrees_take_duplicate(struct subtrees *subtrees, int parent, const struct header *header)
{
    struct message_key key = { header->envelope.origin, header->route->order };
    struct subtree *subtree;
    int released = parent;

    if (header->route->is_grafted)
        return;
    HASH_FIND(hh, subtrees->open, &key, sizeof(key), subtree);
    if (subtree != NULL && parent == key.origin) {
        released = subtree->parent;
        subtree->parent = parent;
    }
    report(subtrees, released, key, 0, false);
}

void subtrees_sweep(struct subtrees *subtrees)
{
    for (struct subtree *subtree = subtrees->open; subtree != NULL; subtree = subtree->hh.next)
        for (struct child *child = subtree->children;
             child < subtree->children + subtree->child_count; child++) {
            if (!child->is_watched || !health_watch(subtrees->window->health, child->rank))
                continue;

            struct suspect suspect = { subtree->serial, child->rank, STANDING_STALLED };

            child->is_watched = false;
            control_post(subtrees->window->control, (int)subtree->key.origin,
                         &(struct record){ RECORD_SUSPECT, .suspect = suspect }, NULL);
        }
}
