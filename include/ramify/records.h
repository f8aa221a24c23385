/*
 * Exchanges of records. A record is the elements at one index of some fields, which may be members
 * of an array of structures or arrays of their own. Both sides list fields of the same sizes in the
 * same order, each in its own layout.
 *
 * Callbacks run on the calling thread, during the call. Threads and errors: see exchange.h.
 */
#ifndef RAMIFY_RECORDS_H
#define RAMIFY_RECORDS_H

#include <stddef.h>

#include <ramify/exchange.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Returns the length of an element of variable size, and writes it to @p bytes if that is at most
 * @p capacity. Otherwise it is called again with more room.
 *
 * For an element of fixed size, it is a transform: it writes what travels in the element's place,
 * and returns the field's size, which is also the capacity. @p bytes is aligned.
 */
typedef size_t (*ramify_pack)(const void *element, void *bytes, size_t capacity, void *argument);

/** Sets or updates @p element from what arrived. @p bytes is aligned, and valid during the call. */
typedef void (*ramify_unpack)(void *element, const void *bytes, size_t length, void *argument);

/** Members that are not needed must be zero. */
typedef struct ramify_field {
    void *base;           /**< The element at index 0. */
    size_t size;          /**< Of an element, in bytes; 0 if it varies. */
    size_t stride;        /**< Bytes from one element to the next; 0 stands for `size`. */
    ramify_pack pack;     /**< To send; NULL copies an element of fixed size. */
    ramify_unpack unpack; /**< To append; NULL copies an element of fixed size. */
    ramify_unpack merge;  /**< To merge; NULL does as appending does. */
    void *argument;       /**< For all three. */
} ramify_field;

/* Built-in values of `unpack` and `merge`, for elements of fixed size. Sums, minima and maxima take
 * an element as an array of their type. A NaN that arrives changes no minimum or maximum. */
void ramify_merge_replace(void *element, const void *bytes, size_t length, void *argument);
void ramify_merge_add_double(void *element, const void *bytes, size_t length, void *argument);
void ramify_merge_add_float(void *element, const void *bytes, size_t length, void *argument);
void ramify_merge_add_int32(void *element, const void *bytes, size_t length, void *argument);
void ramify_merge_add_int64(void *element, const void *bytes, size_t length, void *argument);
void ramify_merge_min_double(void *element, const void *bytes, size_t length, void *argument);
void ramify_merge_min_float(void *element, const void *bytes, size_t length, void *argument);
void ramify_merge_min_int32(void *element, const void *bytes, size_t length, void *argument);
void ramify_merge_min_int64(void *element, const void *bytes, size_t length, void *argument);
void ramify_merge_max_double(void *element, const void *bytes, size_t length, void *argument);
void ramify_merge_max_float(void *element, const void *bytes, size_t length, void *argument);
void ramify_merge_max_int32(void *element, const void *bytes, size_t length, void *argument);
void ramify_merge_max_int64(void *element, const void *bytes, size_t length, void *argument);

/** Passes over the field, whose base may then be NULL. */
void ramify_merge_ignore(void *element, const void *bytes, size_t length, void *argument);

/**
 * Add a message of @p count records for @p rank. They are copied, and may change at once.
 *
 * @param indices  Which records; NULL for the first @p count.
 * @retval RAMIFY_ERR_INVALID    As for ramify_exchange_add(), or a field is unusable.
 * @retval RAMIFY_ERR_NO_MEMORY  There is no room for the copy.
 */
ramify_status ramify_exchange_add_records(ramify_exchange *exchange, int rank,
                                          const ramify_field *fields, size_t field_count,
                                          const size_t *indices, size_t count);

/**
 * The same for records that stay unchanged until completion. If they lie as a message has them,
 * with their fields in order and no gaps, they are not copied.
 */
ramify_status ramify_exchange_lend_records(ramify_exchange *exchange, int rank,
                                           const ramify_field *fields, size_t field_count,
                                           const size_t *indices, size_t count);

/**
 * Write the records that arrived, in the order of their messages, from index *@p count on.
 * ramify_exchange_totals() tells how many they are. On failure, nothing is written.
 *
 * @param[in,out] count  How many records the fields hold.
 * @param capacity       How many they have room for.
 * @retval RAMIFY_ERR_INVALID    The exchange has not completed, or a field is unusable.
 * @retval RAMIFY_ERR_TRUNCATED  The records do not fit.
 * @retval RAMIFY_ERR_MISMATCH   A message was made of other fields.
 */
ramify_status ramify_exchange_append(const ramify_exchange *exchange, const ramify_field *fields,
                                     size_t field_count, size_t *count, size_t capacity);

/**
 * Merge the records that arrived, in the same order, into those at @p indices, which may repeat.
 * Fails like ramify_exchange_append().
 *
 * @param indices   One for each record that arrived; NULL for the first @p count.
 * @param count     How many indices there are. Too many or too few is RAMIFY_ERR_MISMATCH.
 * @param capacity  How many records the fields hold. An index beyond is RAMIFY_ERR_INVALID.
 */
ramify_status ramify_exchange_merge(const ramify_exchange *exchange, const ramify_field *fields,
                                    size_t field_count, const size_t *indices, size_t count,
                                    size_t capacity);

/* The same two for the records of one source. From MPI_PROC_NULL, they do nothing. */
ramify_status ramify_exchange_append_from(const ramify_exchange *exchange, int source,
                                          const ramify_field *fields, size_t field_count,
                                          size_t *count, size_t capacity);
ramify_status ramify_exchange_merge_from(const ramify_exchange *exchange, int source,
                                         const ramify_field *fields, size_t field_count,
                                         const size_t *indices, size_t count, size_t capacity);

#ifdef __cplusplus
}
#endif

#endif
