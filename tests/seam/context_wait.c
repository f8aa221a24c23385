/* ranks: 2. starpu_mpi_wait_for_all_in_ctx() awaits requests and that context's tasks, no more. */
#include "backend/case.h"

#if STARPU_RELEASE_VERSION != 99 /* so that the linter can read this file with any release */
int starpu_mpi_wait_for_all_in_ctx(MPI_Comm comm, unsigned context);
#endif

static void submit_to(unsigned context, starpu_data_handle_t handle)
{
    static struct starpu_codelet reader = { .where = STARPU_NOWHERE,
                                            .nbuffers = 1,
                                            .modes = { STARPU_R } };
    struct starpu_task *task = starpu_task_create();

    task->cl = &reader;
    task->handles[0] = handle;
    task->callback_func = count_callback;
    OK(starpu_task_submit_to_ctx(task, context));
}

static unsigned new_context(const char *name)
{
    int worker = 0;

    return starpu_sched_ctx_create(&worker, 1, name, STARPU_SCHED_CTX_POLICY_NAME, "eager", 0);
}

int main(void)
{
    start(2);

    struct buffer sent = buffer_new(LARGE), held = buffer_new(1);
    unsigned awaited = new_context("awaited"), other = new_context("other");

    buffer_hold(held, 0);
    submit_to(other, held.handle);
    if (rank == 0) {
        await(1);
        buffer_fill(sent, 1);
        OK(starpu_mpi_isend_detached(sent.handle, 1, TAG, MPI_COMM_WORLD, count_callback, NULL));
    } else {
        notify(0);
        OK(starpu_mpi_irecv_detached(sent.handle, 0, TAG, MPI_COMM_WORLD, count_callback, NULL));
    }
    submit_to(awaited, sent.handle);
    OK(starpu_mpi_wait_for_all_in_ctx(MPI_COMM_WORLD, awaited));
    EXPECT(callbacks == 2, "%d callbacks have run, not the transfer's and the task's", callbacks);
    verify(sent.bytes, sent.size, 1);

    starpu_data_release(held.handle);
    OK(starpu_mpi_wait_for_all(MPI_COMM_WORLD));
    buffer_free(held);
    buffer_free(sent);
    starpu_sched_ctx_delete(awaited);
    starpu_sched_ctx_delete(other);
    return finish();
}
