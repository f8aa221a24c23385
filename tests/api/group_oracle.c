/* Seeded random operations on groups, each checked against MPI_Group_*. All ranks make the same. */
#include <string.h>

#include <ramify.h>

#include "support/expect.h"

enum {
    RANKS = 6,
    POOL = 8,
    STEPS = 5000
};

struct twin {
    ramify_group *ours;
    MPI_Group theirs;
};

static ramify_context *context;
static MPI_Group world;
static uint64_t seed = 1;
static int step;
static const int all_ranks[RANKS] = { 0, 1, 2, 3, 4, 5 };

static int size_of(MPI_Group group)
{
    int size;

    OK(MPI_Group_size(group, &size));
    return size;
}

/* Some distinct numbers below the bound, in any order. Returns how many. */
static int draw_list(int bound, int list[RANKS])
{
    for (int i = 0; i < bound; i++) {
        int place = draw(&seed, i + 1);

        list[i] = list[place];
        list[place] = i;
    }
    return draw(&seed, bound + 1);
}

/* Some ranges that share no rank. Returns how many. */
static int draw_ranges(int size, ramify_range ours[RANKS], int theirs[RANKS][3])
{
    unsigned taken = 0;
    int count = 0;

    for (int tries = draw(&seed, size + 1); tries > 0; tries--) {
        int first = draw(&seed, size), last = draw(&seed, size), gap = 1 + draw(&seed, 3);
        int sign = first < last || (first == last && draw(&seed, 2) == 0) ? 1 : -1;
        unsigned covered = 0;

        for (int next = first; sign * next <= sign * last; next += sign * gap)
            covered |= 1U << next;
        if ((covered & taken) != 0)
            continue;
        taken |= covered;
        ours[count] = (ramify_range){ first, last, sign * gap };
        memcpy(theirs[count++], (int[]){ first, last, sign * gap }, sizeof(*theirs));
    }
    return count;
}

static struct twin create(void)
{
    int members[RANKS] = { 0 }, count = draw_list(RANKS, members);
    struct twin made;

    OK(ramify_group_create(context, members, (size_t)count, &made.ours));
    OK(MPI_Group_incl(world, count, members, &made.theirs));
    return made;
}

static struct twin add(struct twin group)
{
    int picks[RANKS] = { 0 }, members[RANKS];
    int count = draw_list(RANKS - size_of(group.theirs), picks);
    MPI_Group outsiders, added;
    struct twin made;

    OK(MPI_Group_difference(world, group.theirs, &outsiders));
    OK(MPI_Group_incl(outsiders, count, picks, &added));
    OK(MPI_Group_translate_ranks(added, count, all_ranks, world, members));
    OK(ramify_group_add(group.ours, members, (size_t)count, &made.ours));
    OK(MPI_Group_union(group.theirs, added, &made.theirs));
    OK(MPI_Group_free(&added));
    OK(MPI_Group_free(&outsiders));
    return made;
}

static struct twin derive(struct twin first, struct twin second)
{
    int list[RANKS] = { 0 }, triplets[RANKS][3];
    ramify_range ranges[RANKS];
    int count = draw_list(size_of(first.theirs), list);
    int range_count = draw_ranges(size_of(first.theirs), ranges, triplets);
    struct twin made;

    switch (draw(&seed, 11)) {
    case 0:
        return create();
    case 1:
        return add(first);
    case 2:
        OK(ramify_group_world(context, &made.ours));
        OK(MPI_Comm_group(MPI_COMM_WORLD, &made.theirs));
        break;
    case 3:
        OK(ramify_group_duplicate(first.ours, &made.ours));
        OK(MPI_Group_union(first.theirs, MPI_GROUP_EMPTY, &made.theirs));
        break;
    case 4:
        OK(ramify_group_include(first.ours, list, (size_t)count, &made.ours));
        OK(MPI_Group_incl(first.theirs, count, list, &made.theirs));
        break;
    case 5:
        OK(ramify_group_exclude(first.ours, list, (size_t)count, &made.ours));
        OK(MPI_Group_excl(first.theirs, count, list, &made.theirs));
        break;
    case 6:
        OK(ramify_group_include_ranges(first.ours, ranges, (size_t)range_count, &made.ours));
        OK(MPI_Group_range_incl(first.theirs, range_count, triplets, &made.theirs));
        break;
    case 7:
        OK(ramify_group_exclude_ranges(first.ours, ranges, (size_t)range_count, &made.ours));
        OK(MPI_Group_range_excl(first.theirs, range_count, triplets, &made.theirs));
        break;
    case 8:
        OK(ramify_group_union(first.ours, second.ours, &made.ours));
        OK(MPI_Group_union(first.theirs, second.theirs, &made.theirs));
        break;
    case 9:
        OK(ramify_group_intersection(first.ours, second.ours, &made.ours));
        OK(MPI_Group_intersection(first.theirs, second.theirs, &made.theirs));
        break;
    default:
        OK(ramify_group_difference(first.ours, second.ours, &made.ours));
        OK(MPI_Group_difference(first.theirs, second.theirs, &made.theirs));
    }
    return made;
}

static void expect_same(const char *what, const int ours[], const int theirs[], int count)
{
    for (int i = 0; i < count; i++)
        EXPECT(ours[i] == (theirs[i] == MPI_UNDEFINED ? RAMIFY_NO_RANK : theirs[i]),
               "step %d: %s %d is %d, but MPI has %d", step, what, i, ours[i], theirs[i]);
}

static void check_contents(struct twin group)
{
    int size = size_of(group.theirs), ours[RANKS], theirs[RANKS];

    OK(ramify_group_size(group.ours, ours));
    expect_same("size", ours, &size, 1);
    OK(ramify_group_rank(group.ours, ours));
    OK(MPI_Group_rank(group.theirs, theirs));
    expect_same("own rank", ours, theirs, 1);
    OK(ramify_group_members(group.ours, ours, (size_t)size));
    OK(MPI_Group_translate_ranks(group.theirs, size, all_ranks, world, theirs));
    expect_same("member", ours, theirs, size);
}

static uint64_t identifier_of(struct twin group)
{
    uint64_t identifier;

    OK(ramify_group_identifier(group.ours, &identifier));
    return identifier;
}

static ramify_likeness check_relation(struct twin first, struct twin second)
{
    static const int likenesses[] = { [RAMIFY_GROUP_IDENTICAL] = MPI_IDENT,
                                      [RAMIFY_GROUP_SIMILAR] = MPI_SIMILAR,
                                      [RAMIFY_GROUP_UNEQUAL] = MPI_UNEQUAL };
    int size = size_of(first.theirs), count = size > 0 ? RANKS : 0, ours[RANKS], theirs[RANKS];
    ramify_likeness likeness;

    for (int i = 0; i < count; i++)
        ours[i] = draw(&seed, size);
    OK(MPI_Group_translate_ranks(first.theirs, count, ours, second.theirs, theirs));
    OK(ramify_group_translate(first.ours, ours, (size_t)count, second.ours, ours));
    expect_same("translation", ours, theirs, count);
    OK(ramify_group_compare(first.ours, second.ours, &likeness));
    OK(MPI_Group_compare(first.theirs, second.theirs, theirs));
    expect_same("likeness", &likenesses[likeness], theirs, 1);
    EXPECT((identifier_of(first) == identifier_of(second)) == (theirs[0] == MPI_IDENT),
           "step %d: the identifiers contradict MPI's comparison", step);
    return likeness;
}

static void release(struct twin *group)
{
    ramify_group_free(group->ours);
    OK(MPI_Group_free(&group->theirs));
}

int main(void)
{
    static uint64_t identifiers[STEPS], of_rank_0[STEPS];
    int seen[RAMIFY_GROUP_UNEQUAL + 1] = { 0 };
    struct twin pool[POOL];

    start_mpi(RANKS, MPI_THREAD_MULTIPLE);
    OK(ramify_init(MPI_COMM_WORLD, &context));
    OK(MPI_Comm_group(MPI_COMM_WORLD, &world));
    for (int i = 0; i < POOL; i++)
        pool[i] = create();
    for (step = 0; step < STEPS; step++) {
        int first = draw(&seed, POOL), second = draw(&seed, POOL), replaced = draw(&seed, POOL);
        struct twin made = derive(pool[first], pool[second]);

        check_contents(made);
        for (int i = 0; i < POOL; i++)
            seen[check_relation(made, pool[i])]++;
        identifiers[step] = of_rank_0[step] = identifier_of(made);
        release(&pool[replaced]);
        pool[replaced] = made;
    }
    for (int i = 0; i < COUNT(seen); i++)
        EXPECT(seen[i] >= 100, "likeness %d came up only %d times", i, seen[i]);
    OK(MPI_Bcast(of_rank_0, STEPS, MPI_UINT64_T, 0, MPI_COMM_WORLD));
    EXPECT(memcmp(identifiers, of_rank_0, sizeof(identifiers)) == 0,
           "rank 0 has other identifiers");
    for (int i = 0; i < POOL; i++)
        release(&pool[i]);
    OK(MPI_Group_free(&world));
    OK(ramify_finalize(context));
    OK(MPI_Finalize());
    return EXIT_SUCCESS;
}
