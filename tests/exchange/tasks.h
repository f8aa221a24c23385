/* Tasks that write and check patterns, for the programs that test ramify_starpu.h. */
#ifndef RAMIFY_TESTS_TASKS_H
#define RAMIFY_TESTS_TASKS_H

#include <ramify_starpu.h>

#include "backend/case.h"

static atomic_int checks_submitted, checks_run;

static inline void fill_vector(void *buffers[], void *value)
{
    fill((unsigned char *)STARPU_VECTOR_GET_PTR(buffers[0]), STARPU_VECTOR_GET_NX(buffers[0]),
         (int)(intptr_t)value);
}

static inline void check_vector(void *buffers[], void *value)
{
    verify((unsigned char *)STARPU_VECTOR_GET_PTR(buffers[0]), STARPU_VECTOR_GET_NX(buffers[0]),
           (int)(intptr_t)value);
    checks_run++;
}

static inline void submit(struct starpu_codelet *codelet, starpu_data_handle_t handle, int value)
{
    struct starpu_task *task = starpu_task_create();

    task->cl = codelet;
    task->handles[0] = handle;
    task->cl_arg = (void *)(intptr_t)value;
    OK(starpu_task_submit(task));
}

static inline void submit_fill(starpu_data_handle_t handle, int value)
{
    static struct starpu_codelet codelet = { .cpu_funcs = { fill_vector },
                                             .nbuffers = 1,
                                             .modes = { STARPU_W } };

    submit(&codelet, handle, value);
}

static inline void submit_check(starpu_data_handle_t handle, int value)
{
    static struct starpu_codelet codelet = { .cpu_funcs = { check_vector },
                                             .nbuffers = 1,
                                             .modes = { STARPU_R } };

    checks_submitted++;
    submit(&codelet, handle, value);
}

static inline starpu_data_handle_t vector_without_value(uint32_t size)
{
    starpu_data_handle_t handle;

    starpu_vector_data_register(&handle, -1, 0, size, 1);
    return handle;
}

static inline int finish_checks(void)
{
    finish();
    EXPECT(checks_run == checks_submitted && checks_run > 0, "%d of %d checks ran", checks_run,
           checks_submitted);
    return EXIT_SUCCESS;
}

#endif
