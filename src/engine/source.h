/*
 * What a send reads from, and the memory that this takes.
 *
 * An origin reads the user's data, packed if need be. A relay reads each segment where it has
 * landed, and moves to a copy if the user's receive would otherwise have to wait for it.
 */
#ifndef RAMIFY_ENGINE_SOURCE_H
#define RAMIFY_ENGINE_SOURCE_H

#include "engine/buffer.h"
#include "engine/message.h"
#include "engine/wire.h"

/* The copies of all sends. Those of relays keep within the limit, and packed ones within half. */
struct staging {
    struct pool *pool;
    uint64_t limit, copied, packed;
};

/* A relay's source is empty when all but `staging` is zero. */
struct source {
    struct staging *staging;
    struct buffer *buffer;      /* NULL before a relay's first fragment, and once it is closed */
    struct buffer own;          /* the origin's data */
    uint64_t *landed;           /* at a relay, a bit for each segment */
    bool is_packed, is_counted; /* the second, among the packed bytes of the staging */
};

void source_open_own(struct source *source, const struct engine_message *message,
                     struct completion released);
void source_open_relayed(struct source *source, struct buffer *buffer,
                         const struct envelope *envelope);

/* Segments in the link may keep the buffer a while longer. It may be closed again. */
void source_close(struct source *source);

/* Fails on a segment that has landed before. */
bool source_note_landed(struct source *source, uint64_t segment);

bool source_has_segment(const struct source *source, uint64_t segment);

/* Read from `offset` on from a copy, and give the relayed buffer back. Without room, nothing
 * changes. */
void source_move_to_copy(struct source *source, uint64_t offset);

/* Whether a segment in the link would keep a receive from completing. */
bool source_holds_receive(const struct source *source);

/* A buffer with one reference, empty or filled. Both return NULL without room. */
struct buffer *staging_reserve(struct staging *staging, struct range range);
struct buffer *source_copy(struct source *source, struct range range);

/* Whether a segment of this length needs a packed copy first, and whether one would fit. */
bool source_must_pack(const struct source *source, uint64_t length);
bool source_may_pack(const struct source *source);

void source_pack(struct source *source);

/* The packed copy stays for a peer that has stalled, and must not keep others from having one. */
void source_discount(struct source *source);

/* No segment may be reading the packed copy. */
void source_discard_packed(struct source *source);

#endif
