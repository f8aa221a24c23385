/* The survey of the switches, on made-up hosts of two ranks each, and the groups that follow. */
#include "endpoint/switches.h"

#include "group/parts.h"
#include "support/expect.h"

enum {
    RANKS = 8,
};

static const int hosts[RANKS] = { 0, 1, 2, 3, 0, 1, 2, 3 };
static const char *const names[] = { "n10", "n3", "n9", "n4" };

int MPI_Get_processor_name(char *name, int *length)
{
    *length = sprintf(name, "%s.example", names[hosts[rank]]);
    return MPI_SUCCESS;
}

/* A format takes the host's name. Even hosts get the first, and odd ones the second. */
static struct fabric *survey(const char *even, const char *odd, const char *pattern,
                             const char *option)
{
    char address[100];

    snprintf(address, sizeof(address), hosts[rank] % 2 ? odd : even, names[hosts[rank]]);
    OK(setenv("SLURM_TOPOLOGY_ADDR", address, 1));
    OK(pattern != NULL ? setenv("SLURM_TOPOLOGY_ADDR_PATTERN", pattern, 1)
                       : unsetenv("SLURM_TOPOLOGY_ADDR_PATTERN"));

    struct switch_names own = switches_look_up(option);

    return switches_survey(MPI_COMM_WORLD, hosts, &own);
}

/* Both lists are by host. */
static void expect_sites(struct fabric *fabric, const int leaves[], const int order[])
{
    EXPECT(fabric != NULL, "no switches were found");
    for (int i = 0; i < RANKS; i++)
        EXPECT(fabric->sites[i].leaf == leaves[hosts[i]] &&
                   fabric->sites[i].place == 2 * order[hosts[i]] + i / 4,
               "rank %d is under switch %d, at place %d", i, fabric->sites[i].leaf,
               fabric->sites[i].place);
    free(fabric);
}

static void expect_members(ramify_group *group, const int members[], int count)
{
    EXPECT(group->size == count && memcmp(group->members, members, count * sizeof(int)) == 0,
           "a group has the wrong members");
    group_destroy(group);
}

static void groups_split_by_switch(struct fabric *fabric)
{
    struct topology *topology = topology_create(3, RANKS, hosts, fabric);
    ramify_group *group = group_create(topology, (int[]){ 5, 2, 6, 1, 0 }, 5);

    EXPECT(group->splits[LEVEL_SWITCH].part_count == 2, "the switches are not two");
    expect_members(group_part(group, LEVEL_SWITCH, 1), (int[]){ 2, 6, 0 }, 3);
    expect_members(group_leaders(group, LEVEL_SWITCH, 4), (int[]){ 0, 5 }, 2);
    expect_members(group_local(group, LEVEL_SWITCH, 3), (int[]){ 1, 5 }, 2);
    group_destroy(group);
    topology_release(topology);
    free(fabric);
}

int main(void)
{
    static const int leaves[] = { 0, 1, 0, 1 }, order[] = { 1, 2, 0, 3 };

    start_mpi(RANKS, MPI_THREAD_SINGLE);
    expect_sites(survey("s2.%s", "s10.%s", "switch.node", NULL), leaves, order);
    expect_sites(survey("top.s2.%s", "top.s10.%s", NULL, NULL), leaves, order);
    expect_sites(
        survey("t[0-1].s2.%s.example", "t[0-1].s10.%s.example", "switch.switch.node", NULL), leaves,
        order);
    expect_sites(survey("s0.%s", "s0.%s", NULL, "n[9-10];n[3-4]"), leaves, order);

    /* Hosts whose switch is unknown come first, and share none. */
    expect_sites(survey("s0.%s", "%s", NULL, NULL), (int[]){ 2, 0, 2, 1 }, (int[]){ 3, 0, 2, 1 });
    expect_sites(survey("%s", "%s", NULL, "n[3,9-10]"), (int[]){ 1, 1, 1, 0 },
                 (int[]){ 3, 1, 2, 0 });

    EXPECT(survey("top.s0.%s", "top.s0.%s", NULL, NULL) == NULL, "one switch counts as several");
    EXPECT(survey("%s.example", "%s.example", "node", NULL) == NULL, "a name counts as a switch");
    EXPECT(survey("", "", NULL, NULL) == NULL, "an empty address counts");
    EXPECT(survey("s0.%s", "s1.%s", NULL, "") == NULL, "the option does not turn Slurm's off");
    groups_split_by_switch(survey("s0.%s", "s1.%s", NULL, NULL));
    OK(MPI_Finalize());
    return EXIT_SUCCESS;
}
