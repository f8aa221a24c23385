/* ramify/records.h, over an exchange. */
#include "exchange/records.h"

#include "api/exchange.h"

static ramify_status add(ramify_exchange *exchange, int rank, struct records records)
{
    struct parcel parcel = { .rank = rank };
    ramify_status status = exchange_check_unstarted(records.function, exchange);

    if (status != RAMIFY_OK || rank == MPI_PROC_NULL)
        return status;
    status = records_pack(&records, &parcel);
    return exchange_add_made(records.function, exchange, parcel, status);
}

ramify_status ramify_exchange_add_records(ramify_exchange *exchange, int rank,
                                          const ramify_field *fields, size_t field_count,
                                          const size_t *indices, size_t count)
{
    return add(exchange, rank,
               (struct records){ __func__, fields, field_count, indices, .count = count });
}

ramify_status ramify_exchange_lend_records(ramify_exchange *exchange, int rank,
                                           const ramify_field *fields, size_t field_count,
                                           const size_t *indices, size_t count)
{
    return add(exchange, rank,
               (struct records){ __func__, fields, field_count, indices, .count = count,
                                 .are_lent = true });
}

static ramify_status select_arrived(struct records *records, const ramify_exchange *exchange,
                                    int source, struct selection *selection)
{
    ramify_status status = exchange_select(records->function, exchange, source, selection);

    if (status != RAMIFY_OK)
        return status;
    if (exchange->core.allocates_on_device)
        return REFUSE("%s: records cannot be read from a device", records->function);
    records->count = selection->count;
    return RAMIFY_OK;
}

static ramify_status append(const ramify_exchange *exchange, int source, struct records records,
                            size_t *count, size_t capacity)
{
    struct selection selection;
    ramify_status status = select_arrived(&records, exchange, source, &selection);

    if (status != RAMIFY_OK)
        return status;
    if (count == NULL)
        return REFUSE("%s: the place for the count is NULL", records.function);
    if (*count > capacity || records.count > capacity - *count) {
        log_error("%s: %zu records do not fit behind %zu, in room for %zu", records.function,
                  records.count, *count, capacity);
        return RAMIFY_ERR_TRUNCATED;
    }
    records.first = *count;
    status = records_unpack(&records, selection.first, selection.messages);
    if (status == RAMIFY_OK)
        *count += records.count;
    return status;
}

ramify_status ramify_exchange_append(const ramify_exchange *exchange, const ramify_field *fields,
                                     size_t field_count, size_t *count, size_t capacity)
{
    return append(exchange, RAMIFY_EVERY_RANK,
                  (struct records){ __func__, fields, .field_count = field_count }, count,
                  capacity);
}

ramify_status ramify_exchange_append_from(const ramify_exchange *exchange, int source,
                                          const ramify_field *fields, size_t field_count,
                                          size_t *count, size_t capacity)
{
    return append(exchange, source,
                  (struct records){ __func__, fields, .field_count = field_count }, count,
                  capacity);
}

static ramify_status merge(const ramify_exchange *exchange, int source, struct records records,
                           size_t count, size_t capacity)
{
    struct selection selection;
    ramify_status status = select_arrived(&records, exchange, source, &selection);

    if (status != RAMIFY_OK || source == MPI_PROC_NULL)
        return status;
    if (count != records.count) {
        log_error("%s: %zu records arrived, but there are %zu indices", records.function,
                  records.count, count);
        return RAMIFY_ERR_MISMATCH;
    }
    for (size_t i = 0; i < count; i++) {
        size_t index = records.indices != NULL ? records.indices[i] : i;

        if (index >= capacity)
            return REFUSE("%s: index %zu is out of range: there are %zu records", records.function,
                          index, capacity);
    }
    return records_unpack(&records, selection.first, selection.messages);
}

ramify_status ramify_exchange_merge(const ramify_exchange *exchange, const ramify_field *fields,
                                    size_t field_count, const size_t *indices, size_t count,
                                    size_t capacity)
{
    return merge(exchange, RAMIFY_EVERY_RANK,
                 (struct records){ __func__, fields, field_count, indices, .merging = true }, count,
                 capacity);
}

ramify_status ramify_exchange_merge_from(const ramify_exchange *exchange, int source,
                                         const ramify_field *fields, size_t field_count,
                                         const size_t *indices, size_t count, size_t capacity)
{
    return merge(exchange, source,
                 (struct records){ __func__, fields, field_count, indices, .merging = true }, count,
                 capacity);
}
