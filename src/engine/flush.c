#include "engine/flush.h"

#include <stdlib.h>

#include <utlist.h>

#include "util/countdown.h"
#include "util/memory.h"

/* A flush of one peer. */
struct flush_part {
    struct receipt receipt;
    struct completion answered;
    struct flush_part *prev, *next;
};

struct flush {
    struct countdown countdown;
    struct flush_part parts[];
};

/* A peer's flush that has overtaken one of its headers. */
struct early_flush {
    struct order_entry entry;
    struct control *control;
};

struct postponed_flush {
    struct completion done;
    struct postponed_flush *prev, *next;
};

void flusher_init(struct flusher *flusher, struct control *control, struct order *order)
{
    *flusher =
        (struct flusher){ control, order,
                          allocate_zeroed((size_t)control->link->size, sizeof(struct flush_part *)),
                          NULL };
}

void flusher_destroy(struct flusher *flusher)
{
    free(flusher->unanswered);
}

static bool is_due(const struct flusher *flusher, const bool listeners[], int peer)
{
    return (control_is_unflushed(flusher->control, peer) || flusher->unanswered[peer] != NULL) &&
           (listeners == NULL || listeners[peer]);
}

static void start_part(struct flusher *flusher, struct flush *flush, struct flush_part *part,
                       int peer)
{
    struct record request = { .kind = RECORD_FLUSH, .number = order_take(flusher->order, peer) };

    log_set_peer(peer);
    *part = (struct flush_part){ .receipt.sent = countdown_add(&flush->countdown) };
    part->answered = countdown_add(&flush->countdown);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): an unanswered part keeps its flush */
    DL_APPEND(flusher->unanswered[peer], part);
    control_set_unflushed(flusher->control, peer, false);
    control_post(flusher->control, peer, &request, &part->receipt);
}

void flush_start(struct flusher *flusher, const bool listeners[], struct completion done)
{
    int ranks = flusher->control->link->size;
    size_t count = 0;

    for (int peer = 0; peer < ranks; peer++)
        count += is_due(flusher, listeners, peer);

    struct flush *flush = allocate(sizeof(*flush) + count * sizeof(struct flush_part));
    struct flush_part *part = flush->parts;

    flush->countdown = countdown_to(done);
    for (int peer = 0; peer < ranks; peer++)
        if (is_due(flusher, listeners, peer))
            start_part(flusher, flush, part++, peer);
    countdown_finish_part(flush);
}

void flush_postpone(struct flusher *flusher, struct completion done)
{
    struct postponed_flush *flush = allocate(sizeof(*flush));

    flush->done = done;
    DL_APPEND(flusher->postponed, flush);
}

void flush_resume(struct flusher *flusher)
{
    struct postponed_flush *flush, *next;

    DL_FOREACH_SAFE (flusher->postponed, flush, next) {
        flush_start(flusher, NULL, flush->done);
        free(flush);
    }
    flusher->postponed = NULL;
}

static void answer(struct control *control, int peer)
{
    control_post(control, peer, &(struct record){ .kind = RECORD_FLUSHED }, NULL);
}

static void answer_in_turn(void *argument)
{
    struct early_flush *early = argument;

    answer(early->control, (int)early->entry.key.origin);
    free(early);
}

void flush_take_request(struct flusher *flusher, int peer, uint64_t order)
{
    struct message_key key = { peer, order };

    if (order_is_in_turn(flusher->order, key)) {
        answer(flusher->control, peer);
        order_advance(flusher->order, peer);
        return;
    }

    struct early_flush *early = allocate(sizeof(*early));

    *early = (struct early_flush){ { .key = key, .in_turn = { answer_in_turn, early } },
                                   flusher->control };
    order_wait(flusher->order, &early->entry);
}

bool flush_take_answer(struct flusher *flusher, int peer)
{
    struct flush_part *part = flusher->unanswered[peer];

    if (part == NULL)
        return false;
    DL_DELETE(flusher->unanswered[peer], part);
    completion_run(part->answered);
    return true;
}

bool flush_awaits_answer(const struct flusher *flusher)
{
    for (int peer = 0; peer < flusher->control->link->size; peer++)
        if (flusher->unanswered[peer] != NULL)
            return true;
    return false;
}
