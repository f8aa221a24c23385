#include "starpu/data/layout.h"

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

static void copy_runs(const struct layout *layout, unsigned char *dense, bool gather)
{
    size_t indices[LAYOUT_MAX_AXES] = { 0 }, offset = 0;

    for (size_t done = 0; done < layout->length; done += layout->run) {
        if (gather)
            memcpy(dense + done, layout->base + offset, layout->run);
        else
            memcpy(layout->base + offset, dense + done, layout->run);
        for (unsigned axis = 0; axis < layout->axis_count; axis++) {
            offset += layout->axes[axis].stride;
            if (++indices[axis] < layout->axes[axis].count)
                break;
            offset -= indices[axis] * layout->axes[axis].stride;
            indices[axis] = 0;
        }
    }
}

void layout_gather(const struct layout *layout, void *dense)
{
    copy_runs(layout, dense, true);
}

void layout_scatter(const struct layout *layout, void *dense)
{
    copy_runs(layout, dense, false);
}
