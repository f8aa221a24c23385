/*
 * The patterns that exist, their tags, and the check that all ranks start them alike. A direct
 * segment cannot be taken back, so a rank that finds a disagreement ends the job.
 */
#include "exchange/pattern_roll.h"

#include <inttypes.h>
#include <stdlib.h>

#include "util/memory.h"

uint64_t patterns_capacity(const struct patterns *patterns)
{
    return (patterns->parts.link->direct_tags - 1) / PATTERN_TAGS;
}

static struct pattern *find(const struct patterns *patterns, uint64_t number)
{
    uint64_t slot = number % patterns_capacity(patterns);
    struct pattern *pattern;

    HASH_FIND(hh, patterns->by_slot, &slot, sizeof(slot), pattern);
    return pattern;
}

static void strike_off(struct pattern *pattern)
{
    if (pattern->patterns != NULL)
        HASH_DEL(pattern->patterns->by_slot, pattern);
    pattern->patterns = NULL;
}

uint64_t pattern_enrol(struct patterns *patterns, struct pattern *pattern, uint64_t skipped)
{
    uint64_t capacity = patterns_capacity(patterns), taken = 0;

    strike_off(pattern);
    pattern->number = patterns->next_number + skipped;
    patterns->next_number = pattern->number + 1;
    while (find(patterns, pattern->number + taken) != NULL)
        if (++taken == capacity)
            break;
    if (taken > 0)
        return taken;
    pattern->patterns = patterns;
    pattern->slot = pattern->number % capacity;
    HASH_ADD(hh, patterns->by_slot, slot, sizeof(pattern->slot), pattern);
    return 0;
}

void pattern_tell_peers(const struct pattern *pattern, bool is_final)
{
    const int *peer = NULL;

    while ((peer = utarray_next(&pattern->peers, peer)) != NULL) {
        struct pattern_note *note = allocate(sizeof(*note));

        *note = (struct pattern_note){
            pattern->number,
            { pattern->starts[PATTERN_FORWARD], pattern->starts[PATTERN_REVERSE] },
            is_final,
        };
        protocol_send(pattern->patterns->engine, *peer,
                      (struct epoch_key){ PROTOCOL_PATTERN_SPACE, 0 },
                      (struct span){ note, sizeof(*note), NULL }, (struct interest){ 0 },
                      (struct completion){ free, note });
    }
}

static bool exceeds(const uint64_t starts[], const uint64_t others[])
{
    return starts[PATTERN_FORWARD] > others[PATTERN_FORWARD] ||
           starts[PATTERN_REVERSE] > others[PATTERN_REVERSE];
}

static void check_note(const struct pattern *pattern, const struct pattern_note *note, int origin)
{
    if (exceeds(pattern->starts, note->starts) &&
        (note->is_final || exceeds(note->starts, pattern->starts)))
        log_fatal("pattern %" PRIu64 " has started %" PRIu64 " times forward and %" PRIu64
                  " times in reverse here, but rank %d has %s %" PRIu64 " and %" PRIu64
                  ": all ranks must start a pattern in the same way",
                  pattern->number, pattern->starts[PATTERN_FORWARD],
                  pattern->starts[PATTERN_REVERSE], origin,
                  note->is_final ? "given it up after" : "reached", note->starts[PATTERN_FORWARD],
                  note->starts[PATTERN_REVERSE]);
}

void pattern_check_starts(const struct pattern *pattern)
{
    check_note(pattern, &pattern->heard, pattern->heard_from);
}

/* If the pattern is gone, the sender has this rank's final note to check. */
void patterns_read(struct patterns *patterns, int origin, const void *bytes, size_t length)
{
    const struct pattern_note *note = bytes;

    if (length != sizeof(*note))
        log_fatal("rank %d sent a protocol message of a pattern that is not valid", origin);

    struct pattern *pattern = find(patterns, note->number);

    if (pattern == NULL || pattern->number != note->number)
        return;
    check_note(pattern, note, origin);
    if (!pattern->heard.is_final ||
        (note->is_final && exceeds(pattern->heard.starts, note->starts))) {
        pattern->heard = *note;
        pattern->heard_from = origin;
    }
}

void pattern_withdraw(struct pattern *pattern)
{
    if (pattern->patterns != NULL && !pattern->patterns->is_closed)
        pattern_tell_peers(pattern, true);
    strike_off(pattern);
}

void patterns_close(struct patterns *patterns)
{
    patterns->is_closed = true;
    for (const struct pattern *pattern = patterns->by_slot; pattern != NULL;
         pattern = pattern->hh.next)
        pattern_tell_peers(pattern, true);
}

void patterns_destroy(struct patterns *patterns)
{
    struct pattern *pattern = patterns->by_slot, *next;

    HASH_CLEAR(hh, patterns->by_slot);
    for (; pattern != NULL; pattern = next) {
        next = pattern->hh.next;
        pattern->patterns = NULL;
        pattern->is_orphan = true;
    }
}
