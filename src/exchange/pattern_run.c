/* One run of a pattern. */
#include <string.h>

#include <utlist.h>

#include "exchange/account.h"
#include "exchange/pattern_roll.h"
#include "exchange/waiting.h"

/* MPI buffers what comes early. So every so often, a sender waits for a token which shows that the
 * recipient has started the same run. It is never further ahead than this. */
enum {
    MOST_RUNS_AHEAD = 64,
    MOST_BYTES_AHEAD = 1 << 20,
};

static struct bank *bank_at(struct pattern *pattern, unsigned step)
{
    return &pattern->banks[pattern->direction == PATTERN_FORWARD ? step : BANKS - 1 - step];
}

static struct slice *slices_of(const struct bank *bank)
{
    return (struct slice *)(void *)bank->slices.d;
}

static unsigned tag_of(const struct pattern *pattern, const struct slice *slice)
{
    return pattern_first_tag(pattern) + pattern->direction * PATTERN_LANES + slice->lane;
}

static void finish_part(struct pattern *pattern)
{
    struct patterns *patterns = pattern->patterns;

    patterns->has_moved = true;
    if (--pattern->pending > 0)
        return;
    patterns->running--;
    if (pattern->prev != NULL)
        DL_DELETE(patterns->silent, pattern);
    engine_end_wait(patterns->engine, &pattern->wait);
    completion_run(pattern->done);
    transit_end(patterns->parts.transits, &pattern->transit);
}

static void slice_sent(void *argument)
{
    struct slice *slice = argument;

    slice->is_pending = false;
    finish_part(slice->bank->pattern);
}

static void token_received(void *argument)
{
    struct slice *slice = argument;

    slice->awaits_token = false;
    finish_part(slice->bank->pattern);
}

static void token_sent(void *pattern)
{
    finish_part(pattern);
}

static struct span span_of(const struct slice *slice, void *array)
{
    return (struct span){ array != NULL && slice->in_place != PATTERN_NOT_IN_PLACE
                              ? (char *)array + slice->in_place
                              : (char *)slice->bank->bytes + slice->offset,
                          slice->length, NULL };
}

static void await_mailbox(struct pattern *pattern, struct slice *slice, void *bytes, bool is_sent)
{
    slice->bytes = bytes;
    slice->is_sent = is_sent;
    DL_APPEND(pattern->patterns->at_mailboxes, slice);
}

static void send_slice(struct pattern *pattern, struct slice *slice, struct span span)
{
    struct link *link = pattern->patterns->parts.link;

    if (!slice->is_shared) {
        log_set_peer(slice->peer);
        link->send(link, slice->peer, tag_of(pattern, slice), span,
                   (struct completion){ slice_sent, slice });
    } else if (mailbox_put(&slice->mailboxes[pattern->direction], span.bytes)) {
        return;
    } else {
        await_mailbox(pattern, slice, span.bytes, true);
    }
    slice->is_pending = true;
    pattern->pending++;
}

static void send_bank(struct pattern *pattern, struct bank *bank, const void *array)
{
    const struct engine_parts *parts = &pattern->patterns->parts;

    for (unsigned i = 0; i < utarray_len(&bank->slices); i++) {
        struct slice *slice = &slices_of(bank)[i];
        size_t relayed = slice->relayed_bytes[pattern->direction];

        send_slice(pattern, slice, span_of(slice, (void *)array));
        account_hop(parts, slice->peer, slice->length - relayed, false);
        if (relayed > 0)
            account_hop(parts, slice->peer, relayed, true);
    }
}

/* A gateway has had all that goes into its next transfers. */
static void pass_on(struct pattern *pattern, struct bank *bank)
{
    bool is_forward = pattern->direction == PATTERN_FORWARD;
    struct bank *next = is_forward ? bank + 1 : bank - 1;
    const UT_array *moves = is_forward ? &bank->moves : &next->moves;
    const struct move *move = NULL;

    while ((move = utarray_next(moves, move)) != NULL)
        memcpy(next->bytes + (is_forward ? move->to : move->from),
               bank->bytes + (is_forward ? move->from : move->to), move->length);
    send_bank(pattern, next, NULL);
}

static void slice_received(void *argument)
{
    struct slice *slice = argument;
    struct bank *bank = slice->bank;

    slice->is_pending = false;
    if (--bank->awaited == 0 && bank != bank_at(bank->pattern, BANKS - 1))
        pass_on(bank->pattern, bank);
    finish_part(bank->pattern);
}

static void receive_bank(struct pattern *pattern, struct bank *bank, void *array)
{
    struct link *link = pattern->patterns->parts.link;

    pattern->pending += bank->awaited = utarray_len(&bank->slices);
    for (unsigned i = 0; i < utarray_len(&bank->slices); i++) {
        struct slice *slice = &slices_of(bank)[i];

        slice->is_pending = true;
        if (slice->is_shared) {
            await_mailbox(pattern, slice, span_of(slice, array).bytes, false);
            continue;
        }
        log_set_peer(slice->peer);
        link->receive(link, slice->peer, tag_of(pattern, slice), span_of(slice, array),
                      (struct completion){ slice_received, slice });
    }
}

static bool needs_token(size_t length, uint64_t run)
{
    uint64_t period = MOST_RUNS_AHEAD;

    while (period > 1 && period * length > MOST_BYTES_AHEAD)
        period /= 2;
    return (run & (period - 1)) == 0;
}

static void pass_tokens(struct pattern *pattern, struct bank *bank, bool sends_values)
{
    uint64_t run = pattern->starts[pattern->direction];
    struct link *link = pattern->patterns->parts.link;
    unsigned tag = pattern_first_tag(pattern) + PATTERN_TOKEN_TAG;
    struct span nothing = { bank->bytes, 0, NULL };

    for (unsigned i = 0; i < utarray_len(&bank->slices); i++) {
        struct slice *slice = &slices_of(bank)[i];

        if (slice->is_shared || !needs_token(slice->length, run))
            continue;
        pattern->pending++;
        slice->awaits_token = sends_values;
        if (sends_values)
            link->receive(link, slice->peer, tag, nothing,
                          (struct completion){ token_received, slice });
        else
            link->send(link, slice->peer, tag, nothing, (struct completion){ token_sent, pattern });
    }
}

static void count_shares(const struct pattern *pattern)
{
    const struct engine_parts *parts = &pattern->patterns->parts;
    bool is_forward = pattern->direction == PATTERN_FORWARD;
    const struct side *from = is_forward ? &pattern->owned : &pattern->ghosts,
                      *to = is_forward ? &pattern->ghosts : &pattern->owned;

    for (unsigned i = 0; i < utarray_len(&from->shares); i++)
        account_send(parts, side_share(from, i)->peer,
                     side_share(from, i)->count * pattern->element_size);
    for (unsigned i = 0; i < utarray_len(&to->shares); i++)
        account_receive(parts, side_share(to, i)->peer,
                        side_share(to, i)->count * pattern->element_size);
}

/* The sends come first: all that follows them is done while they travel. */
void pattern_start(struct pattern *pattern, enum pattern_direction direction, const void *from,
                   void *to, struct completion done)
{
    struct patterns *patterns = pattern->patterns;

    pattern->direction = direction;
    pattern->starts[direction]++;
    pattern_check_starts(pattern);
    pattern->pending = 1;
    send_bank(pattern, bank_at(pattern, 0), from);
    for (unsigned step = pattern->is_gateway ? 1 : BANKS - 1; step < BANKS; step += 2)
        receive_bank(pattern, bank_at(pattern, step), direction == PATTERN_FORWARD ? to : NULL);
    if (needs_token(pattern->longest_slice, pattern->starts[direction]))
        for (unsigned step = 0; step < BANKS; step++)
            pass_tokens(pattern, bank_at(pattern, step), step % 2 == 0);
    count_shares(pattern);
    pattern->done = done;
    patterns->running++;
    DL_APPEND(patterns->silent, pattern);
    engine_begin_wait(patterns->engine, &pattern->wait, ENGINE_ANYONE);
    transit_begin(patterns->parts.transits, &pattern->transit, transit_always_ends);
    finish_part(pattern);
}

static bool poll_mailboxes(struct patterns *patterns)
{
    struct slice *slice, *next;
    bool has_moved = false;

    DL_FOREACH_SAFE (patterns->at_mailboxes, slice, next) {
        struct mailbox *mailbox = &slice->mailboxes[slice->bank->pattern->direction];

        if (slice->is_sent ? !mailbox_put(mailbox, slice->bytes)
                           : !mailbox_take(mailbox, slice->bytes))
            continue;
        DL_DELETE(patterns->at_mailboxes, slice);
        (slice->is_sent ? slice_sent : slice_received)(slice);
        has_moved = true;
    }
    return has_moved;
}

/* The link comes last, because an idle MPI may yield the core in a poll. */
bool patterns_poll(struct patterns *patterns)
{
    return patterns->running > 0 &&
           (poll_mailboxes(patterns) || patterns->parts.link->poll_direct(patterns->parts.link));
}

/* A run that lasts may be waiting for ranks that have started it in the other direction. */
bool patterns_advance(struct patterns *patterns)
{
    struct pattern *pattern;

    patterns_poll(patterns);

    bool has_moved = patterns->has_moved;

    patterns->has_moved = false;
    while ((pattern = patterns->silent) != NULL &&
           engine_wait_is_old(patterns->engine, &pattern->wait)) {
        DL_DELETE(patterns->silent, pattern);
        pattern->prev = NULL;
        pattern_tell_peers(pattern, false);
    }
    return has_moved;
}

void pattern_report(const struct pattern *pattern, double age, struct report *report)
{
    static const char *const phases[BANKS] = {
        "sending values",         "receiving values to pass on",
        "sending to other hosts", "receiving from other hosts",
        "passing values on",      "receiving values",
    };
    struct waiting waiting =
        waiting_begin("pattern", pattern->number, pattern->patterns->parts.link->size, age, report);

    for (unsigned step = 0; step < BANKS; step++) {
        const struct bank *bank = bank_at((struct pattern *)pattern, step);

        for (unsigned i = 0; i < utarray_len(&bank->slices); i++)
            waiting.ranks[slices_of(bank)[i].peer] |=
                slices_of(bank)[i].is_pending || slices_of(bank)[i].awaits_token;
        waiting_report(&waiting, phases[step]);
    }
    waiting_end(&waiting, "waits for its last messages to leave");
}
