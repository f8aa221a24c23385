/*
 * Where a payload lies on this rank: in the user's memory, on a device or in the pool. Only this
 * part touches a payload's bytes, so each kind of memory has its one place.
 */
#ifndef RAMIFY_ENGINE_BUFFER_H
#define RAMIFY_ENGINE_BUFFER_H

#include "engine/datatype.h"
#include "engine/pool.h"
#include "util/completion.h"

enum buffer_form {
    BUFFER_CONTIGUOUS, /* the user's own bytes */
    BUFFER_POOLED,
    BUFFER_TYPED,     /* reached through its datatype alone */
    BUFFER_PACKED,    /* typed, and with a copy to read */
    BUFFER_RESERVED,  /* typed, and with a copy to fill, which is unpacked at the release */
    BUFFER_ON_DEVICE, /* reached by the link and the device's copies alone */
};

struct buffer {
    enum buffer_form form;
    unsigned references;
    unsigned char *bytes; /* of the payload from `start` on */
    uint64_t start, length;
    void *data;
    const struct datatype *datatype;
    struct pool *pool;
    struct completion released; /* after the last reference; it may free the buffer */
};

/* One segment while the link has it. */
struct access {
    struct span span;
    uint64_t offset;
    struct pool *staged_in; /* if it has a block of its own */
};

/* For a payload that nobody wants, and that therefore takes room only for the link's segments. It
 * cannot be read. */
extern const struct datatype buffer_sink;

/* Both start with one reference. The datatype may be NULL. */
void buffer_wrap(struct buffer *buffer, struct pool *pool, void *data,
                 const struct datatype *datatype, uint64_t length, struct completion released);
void buffer_allocate(struct buffer *buffer, struct pool *pool, uint64_t start, uint64_t length,
                     struct completion released);

struct buffer *buffer_ref(struct buffer *buffer);
void buffer_unref(struct buffer *buffer);

/* Whether to read a segment of this length takes a packed copy of the whole, which is not there. */
bool buffer_must_pack(const struct buffer *buffer, uint64_t length);
void buffer_pack(struct buffer *buffer);

/* Give up the packed copy, which nothing may be reading. */
void buffer_discard_packed(struct buffer *buffer);

void buffer_read(struct buffer *buffer, struct range range, void *bytes);
void buffer_write(struct buffer *buffer, struct range range, const void *bytes);

/* Copy all that the pooled one of the two holds. */
void buffer_copy(struct buffer *to, struct buffer *from);

struct access buffer_begin_read(struct buffer *buffer, struct range range);
struct access buffer_begin_write(struct buffer *buffer, struct range range);
void buffer_end_write(struct buffer *buffer, const struct access *access);

/* The end of a read, and of a write whose segment has not come. */
void buffer_end_access(const struct access *access);

#endif
