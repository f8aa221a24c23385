#include "exchange/pattern_setup.h"

#include <inttypes.h>
#include <stdlib.h>

#include "exchange/gateways.h"
#include "exchange/overlay.h"
#include "exchange/pattern_banks.h"
#include "exchange/pattern_sharing.h"
#include "util/compare.h"
#include "util/memory.h"

static const char *const function = "ramify_pattern_create";

enum {
    /* Fewer transfers between two hosts do not pay for two more hops. */
    FEWEST_MERGED = 3,

    /* A gateway copies each value twice: to or from a mailbox, and between two banks. */
    GATEWAY_COPIES = 2,
};

struct wish {
    uint64_t element_size, is_relayed;
    uint64_t indices[];
};

/* Back to the rank that has asked for too much. */
struct complaint {
    uint64_t element_size, owned_count, index, holder;
};

/* A lower vote is how many numbers to skip. From here up, it names a rank that has failed. */
static const uint32_t failure_vote = UINT32_C(1) << 31;

/* The exchange that has been handed out last. */
enum stage {
    STAGE_NEW,
    STAGE_OFFERING,
    STAGE_ACCEPTING,
    STAGE_WISHING,
    STAGE_INVITING,
    STAGE_VOTING,
};

struct pattern_setup {
    struct patterns *patterns;
    struct pattern *pattern;
    struct pattern_terms terms;
    int rank, size;
    const int *hosts;
    struct link_model links[LINK_CLASSES];
    struct gateways gateways;
    const ramify_ghost **sorted;
    UT_array relayed, invitations, complaints; /* by this rank */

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
                                .relayed = VECTOR_OF(struct relayed_share),
                                .invitations = VECTOR_OF(struct invitation),
                                .complaints = VECTOR_OF(struct complaint),
                                .status = status };
    pattern_init(pattern, terms.element_size);
    return setup;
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

/* Those of records are odd. */
static uint32_t signature_of(enum stage stage)
{
    return 2 * (uint32_t)stage;
}

/* Returns the message's bytes, for the caller to fill in. */
static void *add_message(struct pattern_setup *setup, int rank, size_t length)
{
    void *bytes = arena_take(&setup->exchange.arena, length);

    exchange_add(&setup->exchange, function,
                 (struct parcel){ rank, .signature = signature_of(setup->stage), .data = bytes,
                                  .length = length });
    return bytes;
}

static void tell_of(struct pattern_setup *setup, int rank, const struct relayed_share *share)
{
    *(struct relayed_share *)add_message(setup, rank, sizeof(*share)) = *share;
}

static const void *message_at(const struct exchange *exchange, size_t position)
{
    return exchange_delivery(exchange, position)->message.data;
}

static size_t longest_relayed(const struct pattern_setup *setup, size_t merged)
{
    return overlay_longest_relayed(setup->links[LINK_NETWORK], setup->links[LINK_HOST],
                                   (int)merged) /
           GATEWAY_COPIES;
}

static void offer(struct pattern_setup *setup, int owner, size_t length)
{
    const struct gateways *gateways = &setup->gateways;
    struct relayed_share share = { owner, setup->rank,
                                   gateway_between(gateways, owner, setup->rank),
                                   gateway_between(gateways, setup->rank, owner), length };

    if (gateways->hosts[owner] != gateways->hosts[setup->rank] &&
        length <= longest_relayed(setup, FEWEST_MERGED))
        tell_of(setup, share.holders_gateway, &share);
}

static void offer_shares(struct pattern_setup *setup)
{
    const ramify_ghost **sorted = setup->sorted =
        allocate_zeroed(setup->terms.ghost_count, sizeof(ramify_ghost *));
    struct side *side = &setup->pattern->ghosts;
    size_t count;

    setup->gateways = gateways_create(setup->size, setup->hosts);
    if (!ghosts_sort(function, &setup->terms, setup->size, sorted, &count)) {
        setup->status = RAMIFY_ERR_INVALID;
        return;
    }
    side->indices = allocate(count * sizeof(size_t));
    for (size_t first = 0, end = 0; first < count; first = end) {
        int owner = sorted[first]->owner;

        for (; end < count && sorted[end]->owner == owner; end++)
            side->indices[end] = sorted[end]->place;
        add_share(side, (struct share){ owner, owner, .first = first, .count = end - first });
        offer(setup, owner, (end - first) * setup->terms.element_size);
    }
}

/* The other gateway stands for the other host. */
static int by_host_and_length(const void *first, const void *second)
{
    const struct relayed_share *a = first, *b = second;

    return a->owners_gateway != b->owners_gateway ? COMPARE(a->owners_gateway, b->owners_gateway)
                                                  : COMPARE(a->length, b->length);
}

/* Of those from one host, the most that are all short enough. A few of many alike would only add
 * the gateways' hops to the time that the others take. */
static void accept_some(struct pattern_setup *setup, const struct relayed_share offers[],
                        size_t count)
{
    while (count > 0 && offers[count - 1].length > longest_relayed(setup, count))
        for (uint64_t length = offers[count - 1].length;
             count > 0 && offers[count - 1].length == length;)
            count--;
    for (size_t i = 0; count >= FEWEST_MERGED && i < count; i++) {
        utarray_push_back(&setup->relayed, &offers[i]);
        tell_of(setup, offers[i].holder, &offers[i]);
        tell_of(setup, offers[i].owners_gateway, &offers[i]);
    }
}

static void accept_offers(struct pattern_setup *setup, const struct exchange *arrived)
{
    size_t count = utarray_len(&arrived->deliveries);
    struct relayed_share *offers = allocate(count * sizeof(*offers));

    for (size_t i = 0; i < count; i++)
        offers[i] = *(const struct relayed_share *)message_at(arrived, i);
    qsort(offers, count, sizeof(*offers), by_host_and_length);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && offers[end].owners_gateway == offers[first].owners_gateway)
            end++;
        accept_some(setup, offers + first, end - first);
    }
    free(offers);
}

static int compare_with_peer(const void *rank, const void *share)
{
    return COMPARE(*(const int32_t *)rank, ((const struct share *)share)->peer);
}

static void note_accepted(struct pattern_setup *setup, const struct relayed_share *relayed)
{
    if (relayed->holder != setup->rank) {
        utarray_push_back(&setup->relayed, relayed);
        return;
    }

    struct share *share =
        utarray_find(&setup->pattern->ghosts.shares, &relayed->owner, compare_with_peer);

    share->is_relayed = true;
    share->next_rank = relayed->holders_gateway;
}

static void send_wishes(struct pattern_setup *setup, const struct exchange *accepted)
{
    const struct share *share = NULL;

    for (size_t i = 0; i < utarray_len(&accepted->deliveries); i++)
        note_accepted(setup, message_at(accepted, i));
    while ((share = utarray_next(&setup->pattern->ghosts.shares, share)) != NULL) {
        struct wish *wish =
            add_message(setup, share->peer, sizeof(*wish) + share->count * sizeof(uint64_t));

        *wish = (struct wish){ setup->terms.element_size, share->is_relayed };
        for (size_t i = 0; i < share->count; i++)
            wish->indices[i] = setup->sorted[share->first + i]->index;
    }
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
    struct complaint complaint = { setup->terms.element_size, setup->terms.owned_count,
                                   .holder = (uint64_t)message->source };

    for (size_t i = 0; i < count_of(message); i++) {
        side->indices[first + i] = wish->indices[i];
        if (wish->indices[i] > complaint.index)
            complaint.index = wish->indices[i];
    }
    add_share(side,
              (struct share){ message->source,
                              wish->is_relayed
                                  ? gateway_between(&setup->gateways, setup->rank, message->source)
                                  : message->source,
                              first, count_of(message), .is_relayed = wish->is_relayed != 0 });
    if (wish->element_size == complaint.element_size && complaint.index < complaint.owned_count)
        return;
    explain(setup, &complaint, setup->rank, message->source, wish->element_size);
    utarray_push_back(&setup->complaints, &complaint);
}

static void grant_wishes(struct pattern_setup *setup, const struct exchange *wishes)
{
    size_t count = utarray_len(&wishes->deliveries), indices = 0;

    for (size_t i = 0; i < count; i++)
        indices += count_of(&exchange_delivery(wishes, i)->message);
    setup->pattern->owned.indices = allocate(indices * sizeof(size_t));
    for (size_t i = 0, first = 0; i < count; i++) {
        grant(setup, &exchange_delivery(wishes, i)->message, first);
        first += count_of(&exchange_delivery(wishes, i)->message);
    }
    if (setup->status == RAMIFY_OK &&
        !banks_lay_out(setup->pattern, setup->rank, utarray_front(&setup->relayed),
                       utarray_len(&setup->relayed)))
        FAIL(setup, RAMIFY_ERR_NO_MEMORY, "%s: out of memory for the values on their way",
             function);
}

static void invite(struct pattern_setup *setup)
{
    const struct invitation *invitation = NULL;

    if (setup->status == RAMIFY_OK && setup->terms.may_share_memory)
        sharing_invite(setup->pattern, setup->rank, setup->gateways.hosts, &setup->invitations);
    while ((invitation = utarray_next(&setup->invitations, invitation)) != NULL)
        *(struct invitation *)add_message(setup, invitation->guest, sizeof(*invitation)) =
            *invitation;
}

static void accept_invitations(struct pattern_setup *setup, const struct exchange *arrived)
{
    for (size_t i = 0; i < utarray_len(&arrived->deliveries); i++)
        sharing_accept(setup->pattern, exchange_delivery(arrived, i)->message.source,
                       message_at(arrived, i));
}

static void complain(struct pattern_setup *setup)
{
    const struct complaint *complaint = NULL;

    while ((complaint = utarray_next(&setup->complaints, complaint)) != NULL)
        *(struct complaint *)add_message(setup, (int)complaint->holder, sizeof(*complaint)) =
            *complaint;
}

/* Returns whether there must be another vote. */
static bool read_vote(struct pattern_setup *setup, const struct exchange *vote)
{
    for (size_t i = 0; i < utarray_len(&vote->deliveries); i++)
        explain(setup, message_at(vote, i), exchange_delivery(vote, i)->message.source, setup->rank,
                setup->terms.element_size);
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

static void check_signatures(const struct exchange *exchange, enum stage stage)
{
    for (size_t i = 0; i < utarray_len(&exchange->deliveries); i++)
        if (exchange_delivery(exchange, i)->signature != signature_of(stage))
            log_fatal("%s: rank %d is in an exchange instead: ranks must start their exchanges and "
                      "create their patterns in the same order",
                      function, exchange_delivery(exchange, i)->message.source);
}

static void fill_exchange(struct pattern_setup *setup, const struct exchange *former)
{
    switch (setup->stage) {
    case STAGE_OFFERING:
        offer_shares(setup);
        break;
    case STAGE_ACCEPTING:
        accept_offers(setup, former);
        break;
    case STAGE_WISHING:
        send_wishes(setup, former);
        break;
    case STAGE_INVITING:
        grant_wishes(setup, former);
        invite(setup);
        break;
    default:
        accept_invitations(setup, former);
    }
}

/* A rank that has failed sends nothing more but its complaints, which go with the vote. */
struct exchange *pattern_setup_next(struct pattern_setup *setup)
{
    struct exchange former = setup->exchange;
    bool goes_on = former.status != RAMIFY_CANCELLED;

    check_signatures(&former, setup->stage);
    if (setup->status == RAMIFY_OK)
        setup->status = former.status;
    setup->exchange = exchange_empty(setup->rank, setup->size, false);
    setup->exchange.is_uncounted = true;
    if (setup->stage == STAGE_VOTING) {
        goes_on = goes_on && read_vote(setup, &former);
    } else {
        setup->stage++;
        if (setup->status == RAMIFY_OK)
            fill_exchange(setup, &former);
        if (setup->stage == STAGE_VOTING)
            complain(setup);
    }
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

    sharing_settle(setup->pattern, &setup->invitations);
    utarray_done(&setup->invitations);
    utarray_done(&setup->complaints);
    exchange_clear(&setup->exchange);
    gateways_destroy(&setup->gateways);
    utarray_done(&setup->relayed);
    free(setup->sorted);
    free(setup);
    return status;
}
