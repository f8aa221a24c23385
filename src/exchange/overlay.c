#include "exchange/overlay.h"

#include <stdint.h>
#include <stdlib.h>

#include "util/compare.h"
#include "util/memory.h"

enum {
    /* With more hosts than this, those with fewer ranks than this share a leader. Two more hops
     * then save most of the messages between leaders. */
    FEW = 4
};

struct member {
    int host, rank;
};

static int by_host(const void *first, const void *second)
{
    const struct member *a = first, *b = second;

    return a->host != b->host ? COMPARE(a->host, b->host) : COMPARE(a->rank, b->rank);
}

static int host_end(const struct member members[], int size, int first)
{
    int end = first + 1;

    while (end < size && members[end].host == members[first].host)
        end++;
    return end;
}

/* Writes the first position of each team, and then the size. */
static void form_teams(struct overlay *overlay, const struct member members[], int size,
                       int starts[])
{
    int host_count = 0, least = 1;

    for (int first = 0; first < size; first = host_end(members, size, first))
        host_count++;
    while (host_count > FEW && least < OVERLAY_RADIX && least * least < size)
        least++;

    /* A few ranks on one host tell each other, in one hop. */
    bool are_alone = host_count == 1 && size <= OVERLAY_RADIX, is_open = false;

    for (int first = 0, end; first < size; first = end) {
        end = are_alone ? first + 1 : host_end(members, size, first);
        if (is_open && end - first < FEW)
            overlay->relays_over_network = true;
        else
            starts[overlay->team_count++] = first;

        int team_size = end - starts[overlay->team_count - 1];

        is_open = team_size < least && end - first < FEW;
        if (team_size > overlay->largest_team)
            overlay->largest_team = team_size;
        for (int position = first; position < end; position++)
            overlay->places[members[position].rank] =
                (struct place){ position, overlay->team_count - 1 };
    }
    starts[overlay->team_count] = size;
    overlay->relays_over_network |= overlay->team_count > OVERLAY_RADIX;
}

/* The first position of a subtree is its root's, and the children share the rest evenly. */
static void list_children(struct overlay *overlay, int root)
{
    int64_t rest = overlay->subtree_end - root - 1;

    overlay->child_count = rest < OVERLAY_CHILDREN ? (unsigned)rest : OVERLAY_CHILDREN;
    for (unsigned i = 0; i < overlay->child_count; i++)
        overlay->child_starts[i] = root + 1 + (int)(rest * i / overlay->child_count);
}

static unsigned child_above(const struct overlay *overlay, int position)
{
    unsigned child = overlay->child_count - 1;

    while (overlay->child_starts[child] > position)
        child--;
    return child;
}

/* Descends from the leader to this rank. Returns its parent's position, or -1. */
static int find_subtree(struct overlay *overlay, int root, int end)
{
    int self = overlay->places[overlay->rank].position, parent = -1;

    overlay->subtree_end = end;
    for (list_children(overlay, root); root != self; list_children(overlay, root)) {
        unsigned child = child_above(overlay, self);

        parent = root;
        root = overlay->child_starts[child];
        if (child + 1 < overlay->child_count)
            overlay->subtree_end = overlay->child_starts[child + 1];
    }
    return parent;
}

static void add_outlet(struct overlay *overlay, int rank, unsigned after)
{
    overlay->outlets[overlay->outlet_count++] = (struct outlet){ rank, after };
}

/* Each round covers one digit of the distance between two teams. */
static void join_leaders(struct overlay *overlay, const struct member members[], const int starts[])
{
    int64_t team = overlay->places[overlay->rank].team, teams = overlay->team_count;

    for (int64_t unit = 1; unit < teams; unit *= OVERLAY_RADIX) {
        unsigned after = overlay->inlet_count;

        for (int64_t far = unit; far < teams && far < unit * OVERLAY_RADIX; far += unit) {
            add_outlet(overlay, members[starts[(team + far) % teams]].rank, after);
            overlay->inlets[overlay->inlet_count++] =
                members[starts[(team + teams - far) % teams]].rank;
        }
    }
}

static void list_hops(struct overlay *overlay, const struct member members[], const int starts[])
{
    int team = overlay->places[overlay->rank].team;
    int parent = find_subtree(overlay, starts[team], starts[team + 1]);

    for (unsigned i = 0; i < overlay->child_count; i++)
        overlay->inlets[overlay->inlet_count++] = members[overlay->child_starts[i]].rank;
    if (parent < 0) {
        join_leaders(overlay, members, starts);
    } else {
        add_outlet(overlay, members[parent].rank, overlay->inlet_count);
        overlay->inlets[overlay->inlet_count++] = members[parent].rank;
    }
    for (unsigned i = 0; i < overlay->child_count; i++)
        add_outlet(overlay, overlay->inlets[i], overlay->inlet_count);
    overlay->leads = parent < 0;
}

struct overlay *overlay_create(int rank, int size, const int hosts[])
{
    struct overlay *overlay =
        allocate_zeroed(1, sizeof(*overlay) + (size_t)size * sizeof(struct place));
    struct member *members = allocate((size_t)size * sizeof(*members));
    int *starts = allocate(((size_t)size + 1) * sizeof(*starts));

    overlay->rank = rank;
    for (int i = 0; i < size; i++)
        members[i] = (struct member){ hosts[i], i };
    qsort(members, (size_t)size, sizeof(*members), by_host);
    form_teams(overlay, members, size, starts);
    list_hops(overlay, members, starts);
    free(starts);
    free(members);
    return overlay;
}

unsigned overlay_outlet_for(const struct overlay *overlay, int target)
{
    struct place self = overlay->places[overlay->rank], other = overlay->places[target];

    if (other.position > self.position && other.position < overlay->subtree_end)
        return overlay->outlet_count - overlay->child_count + child_above(overlay, other.position);
    if (!overlay->leads)
        return 0;

    unsigned distance = (unsigned)(other.team - self.team), outlet = 0;

    if (other.team < self.team)
        distance += (unsigned)overlay->team_count;
    for (; distance % OVERLAY_RADIX == 0; distance /= OVERLAY_RADIX)
        outlet += OVERLAY_RADIX - 1;
    return outlet + distance % OVERLAY_RADIX - 1;
}
