/* Sets of hosts, as people and Slurm write them. */
#include "util/hostlist.h"

#include "support/unit.h"

static void hosts_are_found(void **state)
{
    static const struct {
        const char *sets, *host;
        int set;
    } cases[] = {
        { "n[1-4];n[5-8]", "n4", 0 },
        { "n[1-4];n[5-8]", "n5", 1 },
        { "n[1-4];n[5-8]", "n9", HOSTLIST_NONE },
        { "n[1-4];n[5-8]", "n11", HOSTLIST_NONE },
        { "n[1-4];n[5-8]", "n", HOSTLIST_NONE },
        { "n[1-4];n[5-8]", "n1x", HOSTLIST_NONE },
        { " n[1-4] ;\r\n n[5-8]; ", "n8", 1 },
        { "n[1-4] n[5-8]", "n8", 1 },
        { "a, b;c", "b", 0 },
        { "a,b;;c", "c", 1 },
        { "n[1,3],m2;n[2,4-10]", "m2", 0 },
        { "n[1,3],m2;n[2,4-10]", "n10", 1 },
        { "n[001-100]", "n042", 0 },
        { "n[001-100]", "n100", 0 },
        { "n[001-100]", "n42", HOSTLIST_NONE },
        { "n[1-100]", "n042", HOSTLIST_NONE },
        { "n[0-3]", "n0", 0 },
        { "r1n[1-2];r[2-3]n[1-2]", "r3n2", 1 },
        { "n1[0-5]", "n13", 0 },
        { "n[1-2]0", "n20", 0 },
        { "n[1-4]", "N2.cluster.example", 0 },
        { "n[1-4].a;n[1-4].b", "n2.b", 1 },
        { "n[1-4]", "n99999999999999999999", HOSTLIST_NONE },
        { "", "n1", HOSTLIST_NONE },
    };

    (void)state;
    for (int i = 0; i < COUNT(cases); i++) {
        assert_true(hostlist_is_valid(cases[i].sets));
        if (hostlist_find(cases[i].sets, cases[i].host) != cases[i].set)
            fail_msg("%s in %s", cases[i].host, cases[i].sets);
    }
}

static void broken_ranges_are_refused(void **state)
{
    static const char *const texts[] = {
        "n[",    "n[]",  "n]",     "n[1",    "n[1-]",           "n[4-1]",
        "n[1,]", "n[a]", "n[1;2]", "n[[1]]", "n[1-9999999999]", "n[-1]"
    };

    (void)state;
    for (int i = 0; i < COUNT(texts); i++)
        assert_false(hostlist_is_valid(texts[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hosts_are_found),
        cmocka_unit_test(broken_ranges_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
