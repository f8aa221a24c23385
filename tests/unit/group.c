/* Groups on invented hosts, against worked examples and naive definitions. */
#include <stdbool.h>
#include <stdlib.h>

#include "group/algebra.h"
#include "group/parts.h"

#include "support/unit.h"

#define LIST(...) (const int[]){ __VA_ARGS__ }, COUNT(((const int[]){ __VA_ARGS__ }))

enum {
    RANKS = 8,
    MOST_RANKS = 40
};

/* Three hosts: { 0, 3, 6 }, { 1, 2, 7 } and { 4, 5 }. */
static const int three_hosts[RANKS] = { 0, 1, 1, 0, 4, 4, 0, 1 };

/* It destroys the group. */
static void assert_members(ramify_group *group, const int members[], int size)
{
    assert_int_equal(group->size, size);
    for (int rank = 0; rank < size; rank++) {
        assert_int_equal(group->members[rank], members[rank]);
        assert_int_equal(group_rank_of(group, members[rank]), rank);
    }
    group_destroy(group);
}

static void derived_groups_are_in_mpi_order(void **state)
{
    struct topology *topology = topology_create(0, RANKS, three_hosts, NULL);
    ramify_group *first = group_create(topology, LIST(5, 1, 7, 2));
    ramify_group *second = group_create(topology, LIST(6, 2, 0, 5));

    (void)state;
    assert_members(group_world(topology), LIST(0, 1, 2, 3, 4, 5, 6, 7));
    assert_members(group_include(first, LIST(3, 0)), LIST(2, 5));
    assert_members(group_exclude(first, LIST(3, 0)), LIST(1, 7));
    assert_members(group_union(first, second), LIST(5, 1, 7, 2, 6, 0));
    assert_members(group_intersection(second, first), LIST(2, 5));
    assert_members(group_difference(second, first), LIST(6, 0));
    assert_members(group_difference(first, first), NULL, 0);
    assert_int_equal(group_rank_of(first, 0), RAMIFY_NO_RANK);
    group_destroy(first);
    group_destroy(second);
    assert_int_equal(topology->references, 1);
    topology_release(topology);
}

static void the_root_leads_its_host(void **state)
{
    struct topology *topology = topology_create(7, RANKS, three_hosts, NULL);
    ramify_group *group = group_create(topology, LIST(5, 2, 6, 1, 0, 4));

    (void)state;
    topology_release(topology);
    assert_int_equal(group->splits[LEVEL_HOST].part_count, 3);
    assert_members(group_part(group, LEVEL_HOST, 0), LIST(5, 4));
    assert_members(group_part(group, LEVEL_HOST, 1), LIST(2, 1));
    assert_members(group_part(group, LEVEL_HOST, 2), LIST(6, 0));
    assert_members(group_leaders(group, LEVEL_HOST, 0), LIST(5, 2, 6));
    assert_members(group_leaders(group, LEVEL_HOST, 3), LIST(1, 5, 6));
    assert_members(group_local(group, LEVEL_HOST, 0), LIST(2, 1));
    assert_members(group_local(group, LEVEL_HOST, 3), LIST(1, 2));
    group_destroy(group);
}

static int host_at(const ramify_group *group, int rank)
{
    return group->topology->parts[group->members[rank]][LEVEL_HOST];
}

static bool is_first_on_host(const ramify_group *group, int rank)
{
    for (int earlier = 0; earlier < rank; earlier++)
        if (host_at(group, earlier) == host_at(group, rank))
            return false;
    return true;
}

/* The leader first, if it is on the host. */
static int list_host(const ramify_group *group, int host, int leader, int members[])
{
    int count = 0;

    if (host_at(group, leader) == host)
        members[count++] = group->members[leader];
    for (int rank = 0; rank < group->size; rank++)
        if (rank != leader && host_at(group, rank) == host)
            members[count++] = group->members[rank];
    return count;
}

static void check_split(const ramify_group *group)
{
    int members[MOST_RANKS], host = 0;

    for (int rank = 0; rank < group->size; rank++)
        if (is_first_on_host(group, rank))
            assert_members(group_part(group, LEVEL_HOST, host++), members,
                           list_host(group, host_at(group, rank), rank, members));
    assert_int_equal(group->splits[LEVEL_HOST].part_count, host);
}

static void check_root(const ramify_group *group, int root)
{
    int members[MOST_RANKS] = { group->members[root] }, count = 1;

    for (int rank = 0; rank < group->size; rank++)
        if (is_first_on_host(group, rank) && host_at(group, rank) != host_at(group, root))
            members[count++] = group->members[rank];
    assert_members(group_leaders(group, LEVEL_HOST, root), members, count);
    count =
        list_host(group, group->topology->parts[group->topology->rank][LEVEL_HOST], root, members);
    assert_members(group_local(group, LEVEL_HOST, root), members, count);
}

static void any_layout_splits_as_defined(void **state)
{
    uint64_t seed = 1;

    (void)state;
    for (int round = 0; round < 2000; round++) {
        int size = 1 + draw(&seed, MOST_RANKS), host_count = 1 + draw(&seed, size);
        int hosts[MOST_RANKS], members[MOST_RANKS] = { 0 };

        for (int rank = 0; rank < size; rank++) {
            int place = draw(&seed, rank + 1);

            hosts[rank] = draw(&seed, host_count);
            members[rank] = members[place];
            members[place] = rank;
        }

        struct topology *topology = topology_create(draw(&seed, size), size, hosts, NULL);
        ramify_group *group = group_create(topology, members, draw(&seed, size + 1));

        check_split(group);
        for (int root = 0; root < group->size; root++)
            check_root(group, root);
        group_destroy(group);
        topology_release(topology);
    }
}

static int by_identifier(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;

    return (a > b) - (a < b);
}

static void every_group_of_eight_ranks_has_its_own_identifier(void **state)
{
    enum {
        GROUPS = 109601 /* the ordered subsets */
    };
    static uint64_t identifiers[GROUPS];
    struct topology *topology = topology_create(0, RANKS, three_hosts, NULL);
    int count = 0;

    (void)state;
    for (int size = 0, orders = 1; size <= RANKS; orders *= RANKS - size++) {
        for (int order = 0; order < orders; order++) {
            int unused[RANKS] = { 0, 1, 2, 3, 4, 5, 6, 7 }, members[RANKS];

            for (int rank = 0, digits = order; rank < size; digits /= RANKS - rank++) {
                members[rank] = unused[digits % (RANKS - rank)];
                unused[digits % (RANKS - rank)] = unused[RANKS - rank - 1];
            }

            ramify_group *group = group_create(topology, members, size);

            identifiers[count++] = group_identifier(group);
            group_destroy(group);
        }
    }
    assert_int_equal(count, GROUPS);
    qsort(identifiers, GROUPS, sizeof(*identifiers), by_identifier);
    for (int i = 1; i < GROUPS; i++)
        assert_int_not_equal(identifiers[i], identifiers[i - 1]);
    topology_release(topology);
}

/* Anything quadratic would run for minutes here. */
static void large_groups_work(void **state)
{
    enum {
        SIZE = 1 << 19
    };
    static int hosts[SIZE], backwards[SIZE];

    (void)state;
    for (int rank = 0; rank < SIZE; rank++) {
        hosts[rank] = rank % (SIZE / 2);
        backwards[rank] = SIZE - 1 - rank;
    }

    struct topology *topology = topology_create(0, SIZE, hosts, NULL);
    ramify_group *world = group_world(topology), *reversed = group_include(world, backwards, SIZE);

    assert_int_equal(group_compare(world, reversed), RAMIFY_GROUP_SIMILAR);
    assert_members(group_union(reversed, world), backwards, SIZE);
    assert_members(group_exclude(world, backwards, SIZE - 1), LIST(0));
    assert_members(group_leaders(reversed, LEVEL_HOST, 0), backwards, SIZE / 2);
    for (int host = 0; host < SIZE / 2; host++)
        assert_members(group_part(world, LEVEL_HOST, host), LIST(host, host + SIZE / 2));
    group_destroy(reversed);
    group_destroy(world);
    topology_release(topology);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(derived_groups_are_in_mpi_order),
        cmocka_unit_test(the_root_leads_its_host),
        cmocka_unit_test(any_layout_splits_as_defined),
        cmocka_unit_test(every_group_of_eight_ranks_has_its_own_identifier),
        cmocka_unit_test(large_groups_work),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
