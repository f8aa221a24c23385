/* Strided arrays, against nested loops. */
#include <string.h>

#include "support/unit.h"
#include "util/layout.h"

enum {
    SPACE = 4096,
    UNTOUCHED = 0xee
};

static size_t part_at(const struct layout *layout, size_t start, size_t part)
{
    return layout->length - start < part ? layout->length - start : part;
}

static void check_pieces(const struct layout *layout, size_t start, size_t length,
                         const unsigned char *dense)
{
    unsigned char bytes[SPACE];
    struct layout piece;
    unsigned pieces = 0;

    for (size_t done = 0; done < length; done += piece.length, pieces++) {
        layout_first_piece(layout, start + done, length - done, &piece);
        assert_in_range(piece.length, 1, length - done);
        layout_gather(&piece, 0, piece.length, bytes);
        assert_memory_equal(bytes, dense + start + done, piece.length);
    }
    assert_in_range(pieces, 1, 2 * layout->axis_count + 1);
}

/* It is copied `part` bytes at a time. */
static void check_block(size_t nx, size_t ny, size_t nz, size_t ldy, size_t ldz, size_t part)
{
    unsigned char array[SPACE], dense[SPACE], copy[SPACE], expected[SPACE];
    struct layout layout;
    size_t length = 0;

    fill(array, SPACE, 1);
    memset(copy, UNTOUCHED, SPACE);
    memset(expected, UNTOUCHED, SPACE);
    layout_start(&layout, (uintptr_t)array, nx);
    layout_repeat(&layout, ny, ldy);
    layout_repeat(&layout, nz, ldz);
    for (size_t start = 0; start < layout.length; start += part)
        layout_gather(&layout, start, part_at(&layout, start, part), dense + start);
    for (size_t z = 0; z < nz; z++)
        for (size_t y = 0; y < ny; y++)
            for (size_t x = 0; x < nx; x++) {
                size_t offset = z * ldz + y * ldy + x;

                assert_int_equal(dense[length++], array[offset]);
                expected[offset] = array[offset];
            }
    assert_int_equal(layout.length, length);
    for (size_t start = 0; start < layout.length; start += part)
        check_pieces(&layout, start, part_at(&layout, start, part), dense);
    layout.base = copy;
    for (size_t start = 0; start < layout.length; start += part)
        layout_scatter(&layout, start, part_at(&layout, start, part), dense + start);
    assert_memory_equal(copy, expected, SPACE);
}

static void every_small_block_is_copied_and_its_gaps_are_left(void **state)
{
    (void)state;
    for (size_t nx = 0; nx < 5; nx++)
        for (size_t ny = 0; ny < 5; ny++)
            for (size_t nz = 0; nz < 5; nz++)
                for (size_t ldy = nx; ldy < nx + 3; ldy++)
                    for (size_t ldz = ny * ldy; ldz < ny * ldy + 3; ldz++)
                        for (size_t part = 1; part < 200; part = 2 * part + 1)
                            check_block(nx, ny, nz, ldy, ldz, part);
}

static void arrays_without_gaps_need_no_copy_whatever_their_size(void **state)
{
    struct layout layout;

    (void)state;
    layout_start(&layout, 0, (size_t)1 << 20);
    layout_repeat(&layout, 1, 12345);
    layout_repeat(&layout, (size_t)1 << 20, (size_t)1 << 20);
    assert_int_equal(layout.axis_count, 0);
    assert_int_equal(layout.length, (size_t)1 << 40);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_small_block_is_copied_and_its_gaps_are_left),
        cmocka_unit_test(arrays_without_gaps_need_no_copy_whatever_their_size),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
