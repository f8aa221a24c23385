/* A ring in shared memory, for messages of one length from one writer to one reader. */
#ifndef RAMIFY_EXCHANGE_MAILBOX_H
#define RAMIFY_EXCHANGE_MAILBOX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Two cache lines, since processors fetch them in pairs. */
enum {
    MAILBOX_ALIGNMENT = 128
};

/* One end's own view. */
struct mailbox {
    unsigned char *memory;
    size_t length, slot_size;
    unsigned slots;
    unsigned count; /* of the messages that this end has put or taken; it wraps around */
    unsigned taken; /* as the writer last saw it */
};

/* A multiple of the alignment. */
size_t mailbox_size(size_t length);

/* The memory is aligned, and was zeroed before either end used it. */
struct mailbox mailbox_over(unsigned char *memory, size_t length);

/* They fail if it is full, or empty. */
bool mailbox_put(struct mailbox *mailbox, const void *bytes);
bool mailbox_take(struct mailbox *mailbox, void *bytes);

#endif
