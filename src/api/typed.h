/* A program's buffer with an MPI datatype, in a form that the engine can use. */
#ifndef RAMIFY_API_TYPED_H
#define RAMIFY_API_TYPED_H

#include "api/context.h"

struct typed_buffer {
    void *buffer;
    size_t count;
    MPI_Datatype type;
};

struct typed {
    void *data;
    const struct datatype *datatype;
    size_t length;
    void *owned; /* release with free() */

    /* For a receive into `owned`, which must be unpacked; the type is then a duplicate. */
    bool must_unpack;
    struct typed_buffer target;
};

enum typed_use {
    TYPED_SEND,
    TYPED_SEND_BYTES, /* with no datatype */
    TYPED_RECEIVE,
};

/* The context is open. Logs why it fails. */
ramify_status typed_open(const char *function, ramify_context *context, struct typed_buffer buffer,
                         enum typed_use use, struct typed *typed);

/* In a step. So many bytes have arrived. */
void typed_close(const ramify_context *context, const struct typed *typed, size_t arrived);

#endif
