/* ramify/records.h, over an exchange. */
#include "exchange/records.h"

#include "api/exchange.h"

ramify_status ramify_exchange_add_records(ramify_exchange *exchange, int rank,
                                          const ramify_field *fields, size_t field_count,
                                          const size_t *indices, size_t count)
{
    struct records records = { __func__, fields, field_count, indices, .count = count };
    struct parcel parcel = { .rank = rank };
    ramify_status status = exchange_check_unstarted(__func__, exchange);

    if (status != RAMIFY_OK)
        return status;
    status = exchange_note_error(&exchange->core, records_pack(&records, &parcel));
    parcel.lost = status != RAMIFY_OK;
    return exchange_add(&exchange->core, __func__, parcel) == RAMIFY_OK ? status
                                                                        : RAMIFY_ERR_INVALID;
}

static ramify_status count_arrived(struct records *records, const ramify_exchange *exchange)
{
    ramify_status status = exchange_check_completed(records->function, exchange);

    if (status != RAMIFY_OK)
        return status;
    if (exchange->core.allocates_on_device)
        return REFUSE("%s: records cannot be read from a device", records->function);
    return ramify_exchange_totals(exchange, RAMIFY_EVERY_RANK, &records->count, NULL);
}

ramify_status ramify_exchange_append(const ramify_exchange *exchange, const ramify_field *fields,
                                     size_t field_count, size_t *count, size_t capacity)
{
    struct records records = { __func__, fields, .field_count = field_count };
    ramify_status status = count_arrived(&records, exchange);

    if (status != RAMIFY_OK)
        return status;
    if (count == NULL)
        return REFUSE("%s: the place for the count is NULL", __func__);
    if (*count > capacity || records.count > capacity - *count) {
        log_error("%s: %zu records do not fit behind %zu, in room for %zu", __func__, records.count,
                  *count, capacity);
        return RAMIFY_ERR_TRUNCATED;
    }
    records.first = *count;
    status = records_unpack(&records, &exchange->core);
    if (status == RAMIFY_OK)
        *count += records.count;
    return status;
}

ramify_status ramify_exchange_merge(const ramify_exchange *exchange, const ramify_field *fields,
                                    size_t field_count, const size_t *indices, size_t count,
                                    size_t capacity)
{
    struct records records = { __func__, fields, field_count, indices, .merging = true };
    ramify_status status = count_arrived(&records, exchange);

    if (status != RAMIFY_OK)
        return status;
    if (count != records.count) {
        log_error("%s: %zu records arrived, but there are %zu indices", __func__, records.count,
                  count);
        return RAMIFY_ERR_MISMATCH;
    }
    if (indices == NULL && count > 0)
        return REFUSE("%s: the list of %zu indices is NULL", __func__, count);
    for (size_t i = 0; i < count; i++)
        if (indices[i] >= capacity)
            return REFUSE("%s: index %zu is out of range: there are %zu records", __func__,
                          indices[i], capacity);
    return records_unpack(&records, &exchange->core);
}
