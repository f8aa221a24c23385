#include "exchange/pattern_banks.h"

#include <stdlib.h>

#include "exchange/shared_memory.h"
#include "util/compare.h"
#include "util/memory.h"

/* A relayed share in one of a gateway's banks. Both ends of a slice order its shares alike. */
struct bank_entry {
    int peer;
    struct relayed_share share;
    size_t *offset;
};

void pattern_init(struct pattern *pattern, size_t element_size)
{
    *pattern = (struct pattern){ .element_size = element_size,
                                 .owned.shares = VECTOR_OF(struct share),
                                 .ghosts.shares = VECTOR_OF(struct share),
                                 .peers = VECTOR_OF(int),
                                 .mappings = VECTOR_OF(struct shared_memory) };
    for (int i = 0; i < BANKS; i++)
        pattern->banks[i] = (struct bank){ .pattern = pattern,
                                           .slices = VECTOR_OF(struct slice),
                                           .moves = VECTOR_OF(struct move) };
}

static void clear_side(struct side *side)
{
    utarray_done(&side->shares);
    free(side->indices);
}

void pattern_clear(struct pattern *pattern)
{
    const struct shared_memory *memory = NULL;

    while ((memory = utarray_next(&pattern->mappings, memory)) != NULL)
        shared_memory_release(memory);
    utarray_done(&pattern->mappings);
    clear_side(&pattern->owned);
    clear_side(&pattern->ghosts);
    for (int i = 0; i < BANKS; i++) {
        free(pattern->banks[i].bytes);
        utarray_done(&pattern->banks[i].slices);
        utarray_done(&pattern->banks[i].moves);
    }
    utarray_done(&pattern->peers);
}

/* Append the bytes that `part` describes. They join the last slice as far as the link allows. */
static void extend(struct bank *bank, struct slice part)
{
    while (part.length > 0) {
        struct slice *last = utarray_back(&bank->slices);

        if (last == NULL || last->peer != part.peer || last->lane != part.lane ||
            last->length == LINK_LARGEST_SEGMENT) {
            struct slice added = { bank, part.peer, part.lane, bank->length,
                                   .in_place = part.in_place };

            utarray_push_back(&bank->slices, &added);
            continue;
        }

        size_t room = LINK_LARGEST_SEGMENT - last->length;
        size_t length = part.length < room ? part.length : room;

        for (int i = 0; i < PATTERN_DIRECTIONS; i++)
            last->relayed_bytes[i] += part.relayed_bytes[i] > 0 ? length : 0;
        last->length += length;
        bank->length += length;
        part.length -= length;
        if (part.in_place != PATTERN_NOT_IN_PLACE)
            part.in_place += length;
    }
}

/* The relayed ones come first, since they have the longer way. */
static int compare_shares(const void *first, const void *second)
{
    const struct share *a = *(const struct share *const *)first,
                       *b = *(const struct share *const *)second;

    if (a->is_relayed != b->is_relayed)
        return COMPARE(b->is_relayed, a->is_relayed);
    return a->next_rank != b->next_rank ? COMPARE(a->next_rank, b->next_rank)
                                        : COMPARE(a->peer, b->peer);
}

static void lay_out_side(struct pattern *pattern, struct side *side, struct bank *bank,
                         enum lane lane)
{
    size_t count = utarray_len(&side->shares), size = pattern->element_size;
    struct share **sorted = allocate(count * sizeof(struct share *));

    for (size_t i = 0; i < count; i++)
        sorted[i] = side_share(side, i);
    qsort(sorted, count, sizeof(struct share *), compare_shares);
    for (size_t i = 0; i < count; i++) {
        struct share *share = sorted[i];

        share->offset = bank->length;
        extend(bank, (struct slice){ .peer = share->next_rank,
                                     .lane = share->is_relayed ? lane : LANE_STRAIGHT,
                                     .length = share->count * size,
                                     .in_place = share_is_in_place(share)
                                                     ? side->indices[share->first] * size
                                                     : PATTERN_NOT_IN_PLACE });
    }
    free(sorted);
}

static int compare_entries(const void *first, const void *second)
{
    const struct bank_entry *a = first, *b = second;

    if (a->peer != b->peer)
        return COMPARE(a->peer, b->peer);
    return a->share.owner != b->share.owner ? COMPARE(a->share.owner, b->share.owner)
                                            : COMPARE(a->share.holder, b->share.holder);
}

static void lay_out_entries(struct bank *bank, enum lane lane, int rank,
                            struct bank_entry entries[], size_t count)
{
    qsort(entries, count, sizeof(*entries), compare_entries);
    for (const struct bank_entry *entry = entries; entry < entries + count; entry++) {
        size_t length = entry->share.length;

        *entry->offset = bank->length;
        extend(bank,
               (struct slice){ .peer = entry->peer,
                               .lane = lane,
                               .length = length,
                               .in_place = PATTERN_NOT_IN_PLACE,
                               .relayed_bytes = { entry->share.owner != rank ? length : 0,
                                                  entry->share.holder != rank ? length : 0 } });
    }
}

/* `first` is GATHERED, for the shares that this host owns, or INCOMING, for those that it holds. */
static void lay_out_gateway(struct pattern *pattern, enum bank_name first, int rank,
                            const struct relayed_share relayed[], size_t count)
{
    struct bank *bank = &pattern->banks[first];
    struct bank_entry *from = allocate(2 * count * sizeof(*from)), *to = from + count;
    bool owns = first == BANK_GATHERED;
    size_t taken = 0;

    utarray_reserve(&bank->moves, (unsigned)count); /* so that they stay where they are */
    for (const struct relayed_share *share = relayed; share < relayed + count; share++) {
        if ((owns ? share->owners_gateway : share->holders_gateway) != rank)
            continue;
        utarray_push_back(&bank->moves, &(struct move){ .length = share->length });

        struct move *move = utarray_back(&bank->moves);

        from[taken] =
            (struct bank_entry){ owns ? share->owner : share->owners_gateway, *share, &move->from };
        to[taken++] =
            (struct bank_entry){ owns ? share->holders_gateway : share->holder, *share, &move->to };
    }
    lay_out_entries(bank, owns ? LANE_UP : LANE_ACROSS, rank, from, taken);
    lay_out_entries(bank + 1, owns ? LANE_ACROSS : LANE_DOWN, rank, to, taken);
    free(from);
}

static int compare_ranks(const void *first, const void *second)
{
    return COMPARE(*(const int *)first, *(const int *)second);
}

static void survey_slices(struct pattern *pattern)
{
    const struct slice *slice = NULL;
    unsigned kept = 0;

    for (int i = 0; i < BANKS; i++)
        while ((slice = utarray_next(&pattern->banks[i].slices, slice)) != NULL) {
            utarray_push_back(&pattern->peers, &slice->peer);
            if (slice->length > pattern->longest_slice)
                pattern->longest_slice = slice->length;
        }
    if (utarray_len(&pattern->peers) > 1)
        utarray_sort(&pattern->peers, compare_ranks);

    int *peers = utarray_front(&pattern->peers);

    for (unsigned i = 0; i < utarray_len(&pattern->peers); i++)
        if (kept == 0 || peers[i] != peers[kept - 1])
            peers[kept++] = peers[i];
    utarray_resize(&pattern->peers, kept);
}

bool banks_lay_out(struct pattern *pattern, int rank, const struct relayed_share relayed[],
                   size_t relayed_count)
{
    lay_out_side(pattern, &pattern->owned, &pattern->banks[BANK_OWNED], LANE_UP);
    lay_out_side(pattern, &pattern->ghosts, &pattern->banks[BANK_GHOSTS], LANE_DOWN);
    pattern->is_gateway = relayed_count > 0;
    if (pattern->is_gateway) {
        lay_out_gateway(pattern, BANK_GATHERED, rank, relayed, relayed_count);
        lay_out_gateway(pattern, BANK_INCOMING, rank, relayed, relayed_count);
    }
    survey_slices(pattern);
    for (struct bank *bank = pattern->banks; bank < pattern->banks + BANKS; bank++)
        if (bank->length > 0 && (bank->bytes = malloc(bank->length)) == NULL)
            return false;
    return true;
}
