#include "exchange/pattern_setup.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "exchange/overlay.h"
#include "exchange/pattern_banks.h"
#include "util/compare.h"
#include "util/memory.h"

static const char *const function = "ramify_pattern_create";

/* What its exchanges carry. */
enum signature {
    SIGNATURE_WISH = 2, /* to an owner; those of records are odd */
    SIGNATURE_RELAYED_SHARE = 4,
    SIGNATURE_COMPLAINT = 6,
};

struct wish {
    uint64_t element_size, is_relayed;
    uint64_t indices[];
};

/* Back to the rank that has asked for too much. */
struct complaint {
    uint64_t element_size, owned_count, index;
};

/* A lower vote is how many numbers to skip. From here up, it names a rank that has failed. */
static const uint32_t failure_vote = UINT32_C(1) << 31;

enum stage {
    STAGE_NEW,
    STAGE_WISHING,
    STAGE_VOTING,
};

struct pattern_setup {
    struct patterns *patterns;
    struct pattern *pattern;
    struct pattern_terms terms;
    int rank, size;
    const int *hosts;
    struct link_model links[LINK_CLASSES];
    int *leaders, *host_sizes; /* by rank, and by host */

    enum stage stage;
    struct exchange exchange;
    uint64_t capacity, to_skip, skipped;
    ramify_status status;
};

#define FAIL(setup, error, ...) \
    (log_error(__VA_ARGS__),    \
     (setup)->status = (setup)->status == RAMIFY_OK ? (error) : (setup)->status)

struct pattern_setup *pattern_setup_begin(struct patterns *patterns, struct pattern *pattern,
                                          struct pattern_terms terms, ramify_status status)
{
    const struct engine_parts *parts = &patterns->parts;
    struct pattern_setup *setup = allocate(sizeof(*setup));

    *setup =
        (struct pattern_setup){ .patterns = patterns,
                                .pattern = pattern,
                                .terms = terms,
                                .rank = parts->link->rank,
                                .size = parts->link->size,
                                .hosts = parts->hosts,
                                .links = { *parts->links[LINK_HOST], *parts->links[LINK_NETWORK] },
                                .capacity = patterns_capacity(patterns),
                                .status = status };
    pattern_init(pattern, terms.element_size);
    return setup;
}

static int host_of(const struct pattern_setup *setup, int rank)
{
    return setup->hosts != NULL ? setup->hosts[rank] : rank;
}

static void find_leaders(struct pattern_setup *setup)
{
    int *firsts = allocate((size_t)setup->size * sizeof(int));

    setup->leaders = allocate((size_t)setup->size * sizeof(int));
    setup->host_sizes = allocate_zeroed((size_t)setup->size, sizeof(int));
    for (int rank = 0; rank < setup->size; rank++) {
        int host = host_of(setup, rank);

        if (setup->host_sizes[host]++ == 0)
            firsts[host] = rank;
        setup->leaders[rank] = firsts[host];
    }
    free(firsts);
}

static bool is_worth_relaying(const struct pattern_setup *setup, int owner, size_t length)
{
    int here = setup->host_sizes[host_of(setup, setup->rank)],
        there = setup->host_sizes[host_of(setup, owner)], sharers = here > there ? here : there;

    return setup->leaders[owner] != setup->leaders[setup->rank] && sharers > 1 &&
           length <= overlay_longest_relayed(setup->links[LINK_NETWORK], setup->links[LINK_HOST],
                                             sharers);
}

static bool ghost_is_usable(struct pattern_setup *setup, size_t position)
{
    const ramify_ghost *ghost = &setup->terms.ghosts[position];

    if (ghost->owner < 0 || ghost->owner >= setup->size)
        FAIL(setup, RAMIFY_ERR_INVALID,
             "%s: ghost %zu has the owner %d, which is out of range: the ranks are 0 to %d",
             function, position, ghost->owner, setup->size - 1);
    else if (ghost->place >= setup->terms.place_count)
        FAIL(setup, RAMIFY_ERR_INVALID,
             "%s: ghost %zu has the place %zu, which is out of range: there are %zu places",
             function, position, ghost->place, setup->terms.place_count);
    return setup->status == RAMIFY_OK;
}

static int by_place(const void *first, const void *second)
{
    const ramify_ghost *a = *(const ramify_ghost *const *)first,
                       *b = *(const ramify_ghost *const *)second;

    return a->place != b->place ? COMPARE(a->place, b->place) : COMPARE(a, b);
}

static int by_owner(const void *first, const void *second)
{
    const ramify_ghost *a = *(const ramify_ghost *const *)first,
                       *b = *(const ramify_ghost *const *)second;

    return a->owner != b->owner ? COMPARE(a->owner, b->owner) : COMPARE(a->place, b->place);
}

/* By owner, and then by place. Returns how many there are, or 0 after an error. */
static size_t sort_ghosts(struct pattern_setup *setup, const ramify_ghost *sorted[])
{
    const ramify_ghost *ghosts = setup->terms.ghosts;
    size_t count = 0;

    for (size_t i = 0; i < setup->terms.ghost_count; i++) {
        if (ghosts[i].owner == setup->terms.nobody)
            continue;
        if (!ghost_is_usable(setup, i))
            return 0;
        sorted[count++] = &ghosts[i];
    }
    qsort(sorted, count, sizeof(const ramify_ghost *), by_place);
    for (size_t i = 1; i < count; i++)
        if (sorted[i - 1]->place == sorted[i]->place) {
            FAIL(setup, RAMIFY_ERR_INVALID, "%s: ghosts %td and %td have the same place, %zu",
                 function, sorted[i - 1] - ghosts, sorted[i] - ghosts, sorted[i]->place);
            return 0;
        }
    qsort(sorted, count, sizeof(const ramify_ghost *), by_owner);
    return count;
}

/* Its indices are there already. */
static void add_share(struct side *side, struct share share)
{
    const size_t *indices = side->indices + share.first;

    share.is_run = true;
    for (size_t i = 1; i < share.count; i++)
        share.is_run &= indices[i] == indices[0] + i;
    utarray_push_back(&side->shares, &share);
}

/* Returns the message's bytes, for the caller to fill in. */
static void *add_message(struct exchange *exchange, int rank, enum signature signature,
                         size_t length)
{
    void *bytes = arena_take(&exchange->arena, length);

    exchange_add(exchange, function,
                 (struct parcel){ rank, .signature = signature, .data = bytes, .length = length });
    return bytes;
}

static void tell_leader(struct pattern_setup *setup, int member, struct relayed_share share)
{
    *(struct relayed_share *)add_message(&setup->exchange, setup->leaders[member],
                                         SIGNATURE_RELAYED_SHARE, sizeof(share)) = share;
}

static void wish_for(struct pattern_setup *setup, const ramify_ghost *sorted[], struct share share)
{
    struct side *side = &setup->pattern->ghosts;
    size_t length = share.count * setup->terms.element_size;
    struct wish *wish = add_message(&setup->exchange, share.peer, SIGNATURE_WISH,
                                    sizeof(*wish) + share.count * sizeof(uint64_t));

    share.is_relayed = is_worth_relaying(setup, share.peer, length);
    *wish = (struct wish){ setup->terms.element_size, share.is_relayed };
    for (size_t i = 0; i < share.count; i++) {
        wish->indices[i] = sorted[share.first + i]->index;
        side->indices[share.first + i] = sorted[share.first + i]->place;
    }
    add_share(side, share);
    if (share.is_relayed) {
        tell_leader(setup, share.peer, (struct relayed_share){ share.peer, setup->rank, length });
        tell_leader(setup, setup->rank, (struct relayed_share){ share.peer, setup->rank, length });
    }
}

static void send_wishes(struct pattern_setup *setup)
{
    const ramify_ghost **sorted = allocate_zeroed(setup->terms.ghost_count, sizeof(ramify_ghost *));
    size_t count = sort_ghosts(setup, sorted);

    setup->pattern->ghosts.indices = allocate(count * sizeof(size_t));
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && sorted[end]->owner == sorted[first]->owner)
            end++;
        wish_for(setup, sorted,
                 (struct share){ sorted[first]->owner, .first = first, .count = end - first });
    }
    free(sorted);
}

/* Both ends of a wish that cannot be met say why. */
static void explain(struct pattern_setup *setup, const struct complaint *complaint, int owner,
                    int holder, uint64_t holder_size)
{
    if (complaint->element_size != holder_size)
        FAIL(setup, RAMIFY_ERR_MISMATCH,
             "%s: elements have %" PRIu64 " bytes on rank %d, but %" PRIu64
             " on rank %d, which has ghosts of them",
             function, complaint->element_size, owner, holder_size, holder);
    else
        FAIL(setup, RAMIFY_ERR_INVALID,
             "%s: rank %d has a ghost of index %" PRIu64 " on rank %d, which is out of range: that "
             "rank owns %" PRIu64 " elements",
             function, holder, complaint->index, owner, complaint->owned_count);
}

static size_t count_of(const ramify_message *wish)
{
    return (wish->length - sizeof(struct wish)) / sizeof(uint64_t);
}

static void grant(struct pattern_setup *setup, const ramify_message *message, size_t first)
{
    const struct wish *wish = message->data;
    struct side *side = &setup->pattern->owned;
    struct complaint complaint = { setup->terms.element_size, setup->terms.owned_count, 0 };

    for (size_t i = 0; i < count_of(message); i++) {
        side->indices[first + i] = wish->indices[i];
        if (wish->indices[i] > complaint.index)
            complaint.index = wish->indices[i];
    }
    add_share(side, (struct share){ message->source, first, count_of(message),
                                    .is_relayed = wish->is_relayed != 0 });
    if (wish->element_size == complaint.element_size && complaint.index < complaint.owned_count)
        return;
    explain(setup, &complaint, setup->rank, message->source, wish->element_size);
    *(struct complaint *)add_message(&setup->exchange, message->source, SIGNATURE_COMPLAINT,
                                     sizeof(complaint)) = complaint;
}

static _Noreturn void reject(const struct delivery *delivery)
{
    log_fatal("%s: rank %d is in an exchange instead: ranks must start their exchanges and create "
              "their patterns in the same order",
              function, delivery->message.source);
}

static void grant_wishes(struct pattern_setup *setup, const struct exchange *wishes)
{
    size_t count = utarray_len(&wishes->deliveries), indices = 0, relayed_count = 0;
    struct relayed_share *relayed = allocate(count * sizeof(*relayed));

    for (size_t i = 0; i < count; i++) {
        const struct delivery *delivery = exchange_delivery(wishes, i);

        if (delivery->signature == SIGNATURE_WISH)
            indices += count_of(&delivery->message);
        else if (delivery->signature == SIGNATURE_RELAYED_SHARE)
            relayed[relayed_count++] = *(const struct relayed_share *)delivery->message.data;
        else
            reject(delivery);
    }
    setup->pattern->owned.indices = allocate(indices * sizeof(size_t));
    for (size_t i = 0, first = 0; i < count; i++)
        if (exchange_delivery(wishes, i)->signature == SIGNATURE_WISH) {
            grant(setup, &exchange_delivery(wishes, i)->message, first);
            first += count_of(&exchange_delivery(wishes, i)->message);
        }
    if (setup->status == RAMIFY_OK &&
        !banks_lay_out(setup->pattern, setup->rank, setup->leaders, relayed, relayed_count))
        FAIL(setup, RAMIFY_ERR_NO_MEMORY, "%s: out of memory for the values on their way",
             function);
    free(relayed);
}

/* Returns whether there must be another vote. */
static bool read_vote(struct pattern_setup *setup, const struct exchange *vote)
{
    for (size_t i = 0; i < utarray_len(&vote->deliveries); i++) {
        const struct delivery *delivery = exchange_delivery(vote, i);

        if (delivery->signature != SIGNATURE_COMPLAINT)
            reject(delivery);
        explain(setup, delivery->message.data, delivery->message.source, setup->rank,
                setup->terms.element_size);
    }
    if (setup->status == RAMIFY_OK && vote->vote >= failure_vote)
        FAIL(setup, RAMIFY_ERR_PEER, "%s: it has failed on rank %" PRIu32, function,
             vote->vote - failure_vote);
    if (setup->status != RAMIFY_OK || vote->vote == 0)
        return false;
    setup->to_skip = vote->vote - 1;
    setup->skipped += vote->vote;
    if (setup->skipped >= setup->capacity)
        FAIL(setup, RAMIFY_ERR_INVALID, "%s: over the limit of %" PRIu64 " patterns at a time",
             function, setup->capacity);
    return setup->status == RAMIFY_OK;
}

struct exchange *pattern_setup_next(struct pattern_setup *setup)
{
    struct exchange former = setup->exchange;
    bool goes_on = former.status != RAMIFY_CANCELLED;

    if (setup->status == RAMIFY_OK)
        setup->status = former.status;
    setup->exchange = exchange_empty(setup->rank, setup->size, false);
    setup->exchange.is_uncounted = true;
    if (setup->stage == STAGE_NEW) {
        find_leaders(setup);
        if (setup->status == RAMIFY_OK)
            send_wishes(setup);
        setup->stage = STAGE_WISHING;
        return &setup->exchange;
    }
    if (setup->stage == STAGE_VOTING)
        goes_on = goes_on && read_vote(setup, &former);
    else if (setup->status == RAMIFY_OK)
        grant_wishes(setup, &former);
    setup->stage = STAGE_VOTING;
    exchange_clear(&former);
    return goes_on ? &setup->exchange : NULL;
}

/* A peer that has the result of the vote may send a note at once, so the pattern is enrolled first.
 */
void pattern_setup_prepare(struct pattern_setup *setup)
{
    if (setup->stage != STAGE_VOTING)
        return;

    uint64_t taken = pattern_enrol(setup->patterns, setup->pattern, setup->to_skip);

    setup->exchange.vote =
        setup->status != RAMIFY_OK ? failure_vote + (uint32_t)setup->rank : (uint32_t)taken;
}

ramify_status pattern_setup_end(struct pattern_setup *setup)
{
    ramify_status status = setup->status;

    exchange_clear(&setup->exchange);
    free(setup->host_sizes);
    free(setup->leaders);
    free(setup);
    return status;
}
