#include "engine/notice.h"

#include <stdlib.h>
#include <string.h>

#include <utlist.h>

#include "engine/arrival.h"
#include "util/memory.h"

struct notice {
    enum record_kind kind;
    struct reference reference;
    struct notice *prev, *next;
    unsigned char payload[];
};

static bool take(struct arrival *arrival, const struct peer *peer, enum record_kind kind,
                 const struct reference *reference, const void *payload)
{
    if (kind == RECORD_CUT)
        return arrival_take_cut(arrival);
    return arrival_take_notice(arrival, peer->rank, reference, payload);
}

bool notice_handle(struct peer *peer, const struct record *record)
{
    const struct reference *reference = &record->reference;
    struct arrival *arrival = arrival_find(peer->engine, reference);

    if (peer->notices == NULL) {
        if (arrival != NULL)
            return take(arrival, peer, record->kind, reference, record->payload);
        LL_PREPEND2(peer->engine->with_notices, peer, next_with_notices);
    }

    struct notice *notice = allocate(sizeof(*notice) + reference->payload_length);

    notice->kind = record->kind;
    notice->reference = *reference;
    memcpy(notice->payload, record->payload, reference->payload_length);
    DL_APPEND(peer->notices, notice);
    return true;
}

static bool resume(struct peer *peer)
{
    struct notice *notice;
    struct arrival *arrival;

    while ((notice = peer->notices) != NULL &&
           (arrival = arrival_find(peer->engine, &notice->reference)) != NULL) {
        if (!take(arrival, peer, notice->kind, &notice->reference, notice->payload))
            return false;
        DL_DELETE(peer->notices, notice);
        free(notice);
    }
    return true;
}

bool notices_resume(struct engine *engine)
{
    for (struct peer **place = &engine->with_notices; *place != NULL;) {
        struct peer *peer = *place;

        if (!resume(peer))
            return false;
        if (peer->notices == NULL)
            *place = peer->next_with_notices;
        else
            place = &peer->next_with_notices;
    }
    return true;
}
