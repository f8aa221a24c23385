#include "util/layout.h"

#include <string.h>

#include "util/log.h"

void layout_start(struct layout *layout, uintptr_t base, size_t element_size)
{
    layout->base = (unsigned char *)base;
    layout->run = layout->length = element_size;
    layout->axis_count = 0;
}

void layout_repeat(struct layout *layout, size_t count, size_t stride)
{
    if (__builtin_mul_overflow(layout->length, count, &layout->length))
        log_fatal("a handle's dimensions make its size overflow");
    if (layout->length == 0) {
        layout->run = 0;
        layout->axis_count = 0;
    } else if (layout->axis_count == 0 && stride == layout->run) {
        layout->run = layout->length;
    } else if (count > 1) {
        layout->axes[layout->axis_count].count = count;
        layout->axes[layout->axis_count++].stride = stride;
    }
}

/* Returns the offset of the run with this number, and sets its index along each axis. */
static size_t seek(const struct layout *layout, size_t run, size_t indices[])
{
    size_t offset = 0;

    for (unsigned axis = 0; axis < layout->axis_count; axis++) {
        indices[axis] = run % layout->axes[axis].count;
        offset += indices[axis] * layout->axes[axis].stride;
        run /= layout->axes[axis].count;
    }
    return offset;
}

void layout_first_piece(const struct layout *layout, size_t start, size_t length,
                        struct layout *piece)
{
    size_t indices[LAYOUT_MAX_AXES], skipped = start % layout->run, rest = layout->run - skipped;
    size_t offset = seek(layout, start / layout->run, indices) + skipped;
    bool is_whole = skipped == 0 && rest <= length;

    layout_start(piece, (uintptr_t)layout->base + offset, rest < length ? rest : length);
    for (unsigned axis = 0; is_whole && axis < layout->axis_count; axis++) {
        size_t left = layout->axes[axis].count - indices[axis], fitting = length / piece->length;
        size_t count = left < fitting ? left : fitting;

        layout_repeat(piece, count, layout->axes[axis].stride);
        is_whole = count == layout->axes[axis].count;
    }
}

static void copy_runs(const struct layout *layout, size_t start, size_t length,
                      unsigned char *dense, bool gather)
{
    if (length == 0)
        return;

    size_t indices[LAYOUT_MAX_AXES], skipped = start % layout->run;
    size_t offset = seek(layout, start / layout->run, indices);

    for (size_t part; length > 0; dense += part, length -= part, skipped = 0) {
        unsigned char *sparse = layout->base + offset + skipped;

        part = layout->run - skipped < length ? layout->run - skipped : length;
        memcpy(gather ? dense : sparse, gather ? sparse : dense, part);
        for (unsigned axis = 0; axis < layout->axis_count; axis++) {
            offset += layout->axes[axis].stride;
            if (++indices[axis] < layout->axes[axis].count)
                break;
            offset -= indices[axis] * layout->axes[axis].stride;
            indices[axis] = 0;
        }
    }
}

void layout_gather(const struct layout *layout, size_t start, size_t length, void *dense)
{
    copy_runs(layout, start, length, dense, true);
}

void layout_scatter(const struct layout *layout, size_t start, size_t length, const void *dense)
{
    copy_runs(layout, start, length, (void *)dense, false);
}
