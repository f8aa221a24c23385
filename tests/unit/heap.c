/* The priority queue, against a count of what is inside. */
#include "util/heap.h"

#include "support/unit.h"

enum {
    KEYS = 50
};

static bool is_lower(const void *first, const void *second)
{
    return *(const int *)first < *(const int *)second;
}

static void the_lowest_always_comes_out(void **state)
{
    struct heap heap = { .precedes = is_lower };
    int keys[KEYS], inside[KEYS] = { 0 };
    uint64_t seed = 1;

    (void)state;
    for (int step = 0; step < 100000; step++) {
        int key = draw(&seed, KEYS);

        /* It grows for a while, and then runs dry. */
        if (draw(&seed, 5) < (step / 5000 % 2 == 0 ? 3 : 1)) {
            keys[key] = key;
            inside[key]++;
            heap_push(&heap, &keys[key]);
            continue;
        }
        for (key = 0; key < KEYS && inside[key] == 0;)
            key++;
        assert_ptr_equal(heap_pop(&heap), key < KEYS ? &keys[key] : NULL);
        if (key < KEYS)
            inside[key]--;
    }
    heap_destroy(&heap);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(the_lowest_always_comes_out) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
