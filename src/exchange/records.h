/* Records as bytes: one after another, each with its fields in order and no padding. An element of
 * variable size follows its length. Functions log why they fail, under the name `function`. */
#ifndef RAMIFY_EXCHANGE_RECORDS_H
#define RAMIFY_EXCHANGE_RECORDS_H

#include <ramify/records.h>

#include "exchange/exchange.h"

struct records {
    const char *function;
    const ramify_field *fields;
    size_t field_count;
    const size_t *indices; /* if NULL, they count from `first` */
    size_t first, count;
    bool merging;
    bool are_lent; /* a parcel may point at them */
};

/* Fills in all of the parcel but its rank. */
ramify_status records_pack(const struct records *records, struct parcel *parcel);

/* `records` must have a place for each that these hold. Writes nothing if it fails. */
ramify_status records_unpack(const struct records *records, const struct delivery deliveries[],
                             size_t count);

#endif
