/* ramify_enable_device(). The other calls of its header are beside those for the host. */
#include "api/request.h"

/* In every step, since the program and its callbacks may select other devices. */
static void enter_step(void *argument)
{
    const ramify_context *context = argument;

    context->hooks.select(context->hooks.argument);
}

static bool pin(void *bytes, size_t size, void *argument)
{
    const ramify_device_hooks *hooks = argument;

    return hooks->pin(bytes, size, hooks->argument) == 0;
}

static void unpin(void *bytes, void *argument)
{
    const ramify_device_hooks *hooks = argument;

    hooks->unpin(bytes, hooks->argument);
}

static void enable(void *argument, struct completion done)
{
    ramify_context *context = argument;
    struct device pinning = { .pin = pin, .unpin = unpin, .argument = &context->hooks };

    if (context->hooks.select != NULL)
        progress_guard(context->endpoint.progress,
                       (struct step_guard){ .enter = enter_step, .argument = context });
    endpoint_use_device(&context->endpoint,
                        context->hooks.pin != NULL ? pinning : (struct device){ 0 });
    completion_run(done);
}

ramify_status ramify_enable_device(ramify_context *context, const ramify_device_hooks *hooks)
{
    ramify_status status = request_check(__func__, context, NULL, 0);

    if (status != RAMIFY_OK)
        return status;
    if (progress_is_current(context->endpoint.progress))
        return REFUSE("%s: called from a callback", __func__);
    if (hooks != NULL && (hooks->pin == NULL) != (hooks->unpin == NULL))
        return REFUSE("%s: give both pin() and unpin(), or neither", __func__);
    if (!device_access_is_possible()) {
        log_error("%s: this MPI is not GPU-aware, or has found no GPU", __func__);
        return RAMIFY_ERR_UNSUPPORTED;
    }
    if (atomic_exchange(&context->device_was_asked_for, true))
        return REFUSE("%s: it has been called before", __func__);
    if (hooks != NULL)
        context->hooks = *hooks;
    progress_call(context->endpoint.progress, enable, context);
    context->has_device = true;
    return RAMIFY_OK;
}
