/* What MPI's groups cannot check, on 6 ranks of one host: multicasts, refusals and lifetime. */
#include <limits.h>

#include <ramify.h>

#include "support/expect.h"

#define REFUSED(call) RETURNS(RAMIFY_ERR_INVALID, call)

enum {
    RANKS = 6
};

static const int members[] = { 4, 1, 5, 2 };
static ramify_context *context;
static ramify_group *group, *foreign;

/* It frees the group. */
static void expect_members(ramify_group *made, const int expected[], int count)
{
    int size, found[RANKS];

    OK(ramify_group_size(made, &size));
    EXPECT(size == count, "the size is %d, not %d", size, count);
    OK(ramify_group_members(made, found, RANKS));
    for (int i = 0; i < count; i++)
        EXPECT(found[i] == expected[i], "member %d is %d, not %d", i, found[i], expected[i]);
    ramify_group_free(made);
}

static void finish(ramify_request *request, size_t length)
{
    size_t reported;

    OK(ramify_wait(request, &reported));
    EXPECT(reported == length, "the length is %zu, not %zu", reported, length);
    ramify_request_free(request);
}

static void expect_message(int origin, size_t length, int value)
{
    unsigned char *bytes = allocate(length);
    ramify_request *request;

    OK(ramify_receive(context, bytes, length, origin, TAG, NULL, NULL, &request));
    finish(request, length);
    verify(bytes, length, value);
    free(bytes);
}

static void count_call(ramify_status status, size_t length, void *calls)
{
    (void)length;
    OK(status);
    ++*(int *)calls;
}

/* An empty message to every rank follows, so that a stray copy would be received in its place. */
static void multicast(int origin, int size, size_t length)
{
    if (rank == origin) {
        unsigned char *bytes = allocate(length);
        ramify_request *request;
        ramify_group *targets;
        int calls = 0;

        fill(bytes, length, origin);
        OK(ramify_group_create(context, members, (size_t)size, &targets));
        OK(ramify_multicast_group(context, bytes, length, targets, TAG, 1, count_call, &calls,
                                  &request));
        ramify_group_free(targets);
        finish(request, length);
        EXPECT(calls == 1, "the callback ran %d times", calls);
        free(bytes);
        for (int to = 0; to < RANKS; to++)
            OK(ramify_send(context, NULL, 0, to, TAG, 0, NULL, NULL, NULL));
    }
    for (int i = 0; i < size; i++)
        if (members[i] == rank && rank != origin)
            expect_message(origin, length, origin);
    expect_message(origin, 0, 0);
}

static void a_multicast_reaches_the_other_members_only(void)
{
    OK(ramify_set_tree(context, RAMIFY_TREE_CHAIN));
    for (int origin = 0; origin < RANKS; origin++) {
        multicast(origin, COUNT(members), LARGE);
        for (int size = 0; size <= COUNT(members); size++)
            multicast(origin, size, 100);
    }
}

static void bad_lists_are_refused(void)
{
    static const int lists[][2] = { { 0, -1 }, { 0, RANKS }, { 0, INT_MIN }, { 3, 3 } };
    ramify_group *made = NULL;
    int untouched[] = { 99, 99, 99 };

    for (int i = 0; i < COUNT(lists); i++) {
        REFUSED(ramify_group_create(context, lists[i], 2, &made));
        REFUSED(ramify_group_add(group, lists[i], 2, &made));
        REFUSED(ramify_group_include(group, lists[i], 2, &made));
        REFUSED(ramify_group_exclude(group, lists[i], 2, &made));
    }
    REFUSED(ramify_group_create(context, members, SIZE_MAX, &made));
    REFUSED(ramify_group_add(group, (int[]){ 0, 5 }, 2, &made));
    REFUSED(ramify_group_include(group, (int[]){ 4 }, 1, &made));
    REFUSED(ramify_group_host(group, 1, &made));
    REFUSED(ramify_group_leaders(group, 4, &made));
    REFUSED(ramify_group_local(group, RAMIFY_NO_RANK, &made));
    REFUSED(ramify_group_translate(group, (int[]){ 0, 4 }, 2, group, untouched));
    REFUSED(ramify_group_members(group, untouched, 3));
    EXPECT(made == NULL && untouched[0] == 99, "a refused call wrote its result");
}

static void bad_ranges_are_refused(void)
{
    static const ramify_range bad[] = {
        { 1, 2, 0 }, { 1, 1, 0 },  { 1, 2, -1 },      { 2, 1, 2 },
        { 1, 4, 1 }, { -1, 2, 1 }, { 1, INT_MAX, 1 }, { INT_MIN, INT_MAX, INT_MAX },
        { 0, 3, 1 }, { 2, 0, -2 }, /* these two meet the first range */
    };
    static const ramify_range huge_strides[] = { { 1, 3, INT_MAX }, { 3, 0, INT_MIN } };
    ramify_group *made = NULL;

    for (int i = 0; i < COUNT(bad); i++) {
        ramify_range ranges[] = { { 0, 0, 1 }, bad[i] };

        REFUSED(ramify_group_include_ranges(group, ranges, 2, &made));
        REFUSED(ramify_group_exclude_ranges(group, ranges, 2, &made));
    }
    EXPECT(made == NULL, "a refused call wrote its result");
    OK(ramify_group_include_ranges(group, huge_strides, 2, &made));
    expect_members(made, (int[]){ 1, 2 }, 2);
}

static void a_bad_partner_is_refused(const ramify_group *partner)
{
    ramify_group *made = NULL;
    ramify_request *request = NULL;
    ramify_likeness likeness;

    REFUSED(ramify_group_union(group, partner, &made));
    REFUSED(ramify_group_intersection(partner, group, &made));
    REFUSED(ramify_group_difference(group, partner, &made));
    REFUSED(ramify_group_compare(partner, group, &likeness));
    REFUSED(ramify_group_translate(group, NULL, 0, partner, NULL));
    REFUSED(ramify_multicast_group(context, NULL, 0, partner, TAG, 0, NULL, NULL, &request));
    EXPECT(made == NULL && request == NULL, "a refused call wrote its result");
}

static void null_is_refused(void)
{
    ramify_group *made = NULL;
    uint64_t identifier;
    int number;

    for (int null_result = 0; null_result <= 1; null_result++) {
        const ramify_group *from = null_result ? group : NULL;
        ramify_group **result = null_result ? NULL : &made;
        int *answer = null_result ? NULL : &number;

        REFUSED(ramify_group_world(null_result ? context : NULL, result));
        REFUSED(ramify_group_create(null_result ? context : NULL, NULL, 0, result));
        REFUSED(ramify_group_add(from, NULL, 0, result));
        REFUSED(ramify_group_duplicate(from, result));
        REFUSED(ramify_group_include(from, NULL, 0, result));
        REFUSED(ramify_group_exclude_ranges(from, NULL, 0, result));
        REFUSED(ramify_group_union(from, from, result));
        REFUSED(ramify_group_host(from, 0, result));
        REFUSED(ramify_group_leaders(from, 0, result));
        REFUSED(ramify_group_local(from, 0, result));
        REFUSED(ramify_group_size(from, answer));
        REFUSED(ramify_group_rank(from, answer));
        REFUSED(ramify_group_host_count(from, answer));
        REFUSED(ramify_group_members(from, answer, RANKS));
        REFUSED(ramify_group_translate(from, (int[]){ 0 }, 1, from, answer));
        REFUSED(ramify_group_identifier(from, null_result ? NULL : &identifier));
    }
    REFUSED(ramify_group_compare(group, group, NULL));
    REFUSED(ramify_group_create(context, NULL, 1, &made));
    REFUSED(ramify_group_include_ranges(group, NULL, 1, &made));
    REFUSED(ramify_multicast_group(NULL, NULL, 0, group, TAG, 0, NULL, NULL, NULL));
    REFUSED(ramify_multicast_group(context, NULL, 1, group, TAG, 0, NULL, NULL, NULL));
    EXPECT(made == NULL, "a refused call wrote its result");
    ramify_group_free(NULL);
}

static void all_members_share_a_host(void)
{
    ramify_group *made;
    int count;

    OK(ramify_group_host_count(group, &count));
    EXPECT(count == 1, "there are %d hosts", count);
    OK(ramify_group_host(group, 0, &made));
    expect_members(made, members, COUNT(members));
    OK(ramify_group_leaders(group, 2, &made));
    expect_members(made, (int[]){ 5 }, 1);
    OK(ramify_group_local(group, 2, &made));
    expect_members(made, (int[]){ 5, 4, 1, 2 }, 4);
    OK(ramify_group_switch_count(group, &count));
    EXPECT(count == 1, "there are %d switches", count);
    OK(ramify_group_switch(group, 0, &made));
    expect_members(made, members, COUNT(members));
    OK(ramify_group_switch_leaders(group, 2, &made));
    expect_members(made, (int[]){ 5 }, 1);
    OK(ramify_group_switch_local(group, 2, &made));
    expect_members(made, (int[]){ 5, 4, 1, 2 }, 4);
    REFUSED(ramify_group_switch(group, 1, &made));
}

int main(void)
{
    ramify_context *other;
    ramify_group *world;

    start_mpi(RANKS, MPI_THREAD_MULTIPLE);
    OK(ramify_init(MPI_COMM_WORLD, &other));
    OK(ramify_group_create(other, members, COUNT(members), &foreign));
    OK(ramify_finalize(other));
    OK(ramify_init(MPI_COMM_WORLD, &context));
    OK(ramify_group_create(context, members, COUNT(members), &group));
    if (rank == 0) {
        bad_lists_are_refused();
        bad_ranges_are_refused();
        a_bad_partner_is_refused(foreign);
        a_bad_partner_is_refused(NULL);
        null_is_refused();
    }
    a_multicast_reaches_the_other_members_only();
    OK(MPI_Finalize());

    /* Groups outlive MPI, and then their context. */
    OK(ramify_group_world(context, &world));
    REFUSED(ramify_multicast_group(context, NULL, 0, world, TAG, 0, NULL, NULL, NULL));
    OK(ramify_finalize(context));
    all_members_share_a_host();
    expect_members(world, (int[]){ 0, 1, 2, 3, 4, 5 }, RANKS);
    expect_members(group, members, COUNT(members));
    expect_members(foreign, members, COUNT(members));
    return EXIT_SUCCESS;
}
