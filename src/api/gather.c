/* ramify_gather() and ramify_scatter(): exchanges with known senders. */
#include "api/exchange.h"

static ramify_status conclude(const char *function, ramify_exchange *exchange,
                              ramify_exchange **result)
{
    ramify_status status = exchange_run(function, exchange);

    if (status == RAMIFY_OK && result != NULL)
        *result = exchange;
    else
        ramify_exchange_free(exchange);
    return status;
}

ramify_status ramify_gather(ramify_context *context, int root, const void *data, size_t length,
                            ramify_exchange **result)
{
    ramify_exchange *exchange;
    ramify_status status = exchange_create(__func__, context, RAMIFY_SENDERS_KNOWN, &exchange);

    if (status != RAMIFY_OK)
        return status;
    exchange_add_buffer(__func__, exchange, root, data, length);
    if (root == RAMIFY_EVERY_RANK || root == exchange->core.rank)
        exchange_expect(&exchange->core, __func__, RAMIFY_EVERY_RANK, RAMIFY_ANY_COUNT);
    return conclude(__func__, exchange, result);
}

static void add_parts(const char *function, ramify_exchange *exchange, const char *data,
                      const size_t lengths[])
{
    struct exchange *core = &exchange->core;
    size_t offset = 0;

    if (lengths == NULL) {
        EXCHANGE_FAIL(core, RAMIFY_ERR_INVALID, "%s: the list of lengths is NULL", function);
        exchange_add(core, function, (struct parcel){ RAMIFY_EVERY_RANK, .lost = true });
        return;
    }

    /* Behind a length that cannot be right, nothing is known to be where it should. */
    for (int rank = 0; rank < core->size; offset += lengths[rank++])
        if (core->status == RAMIFY_OK)
            exchange_add_buffer(function, exchange, rank, data != NULL ? data + offset : NULL,
                                lengths[rank]);
        else
            exchange_add(core, function, (struct parcel){ rank, .lost = true });
}

ramify_status ramify_scatter(ramify_context *context, int root, const void *data,
                             const size_t *lengths, ramify_exchange **result)
{
    ramify_exchange *exchange;
    ramify_status status = exchange_create(__func__, context, RAMIFY_SENDERS_KNOWN, &exchange);

    if (status != RAMIFY_OK)
        return status;
    if (root == exchange->core.rank)
        add_parts(__func__, exchange, data, lengths);
    if (root == RAMIFY_EVERY_RANK)
        EXCHANGE_FAIL(&exchange->core, RAMIFY_ERR_INVALID, "%s: the root must be one rank",
                      __func__);
    else if (root != MPI_PROC_NULL)
        exchange_expect(&exchange->core, __func__, root, RAMIFY_ANY_COUNT);
    return conclude(__func__, exchange, result);
}
