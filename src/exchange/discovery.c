/* Finding unknown senders: bundles along the overlay, which also carry the short manifests. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <utlist.h>

#include "exchange/account.h"
#include "exchange/epoch.h"
#include "util/memory.h"

enum {
    KEPT_OVERLAYS = 4,

    /* Such a manifest costs a leader little more than a notice for it would. */
    NEGLIGIBLE = 2 * sizeof(struct protocol_head) + sizeof(struct entry) + 64,

    /* Of one rank's manifests. This bounds what a leader holds for each rank of its team. */
    MOST_BUNDLED = 32 << 10,
};

struct item {
    const struct protocol_head *head;
    size_t length;
    struct item *next;
};

/* What waits for an outlet's bundle. */
struct load {
    struct item *items;
    size_t length;
};

static void release_overlay(struct shared_overlay *shared)
{
    if (--shared->references > 0)
        return;
    free(shared->overlay);
    free(shared);
}

static int host_of(const struct epoch *epoch, int rank)
{
    const int *hosts = epoch->exchanger->parts.hosts;

    return hosts != NULL ? hosts[epoch_engine_rank(epoch, rank)] : rank;
}

static struct shared_overlay *create_overlay(const struct epoch *epoch)
{
    const struct exchange *exchange = epoch->exchange;
    struct shared_overlay *shared = allocate(sizeof(*shared));
    int *hosts = allocate((size_t)exchange->size * sizeof(*hosts));

    for (int rank = 0; rank < exchange->size; rank++)
        hosts[rank] = host_of(epoch, rank);
    *shared =
        (struct shared_overlay){ .space = epoch->key.space,
                                 .references = 1,
                                 .overlay = overlay_create(exchange->rank, exchange->size, hosts) };
    free(hosts);
    return shared;
}

/* Nobody tells the exchanger when a space ends, so it keeps only the latest few. */
static struct shared_overlay *find_overlay(const struct epoch *epoch)
{
    struct exchanger *exchanger = epoch->exchanger;
    struct shared_overlay *shared = exchanger->overlays;
    unsigned passed = 0;

    for (; shared != NULL && shared->space != epoch->key.space; shared = shared->next)
        passed++;
    if (shared != NULL) {
        DL_DELETE(exchanger->overlays, shared);
    } else {
        if (passed == KEPT_OVERLAYS) {
            struct shared_overlay *oldest = exchanger->overlays->prev;

            DL_DELETE(exchanger->overlays, oldest);
            release_overlay(oldest);
        }
        shared = create_overlay(epoch);
    }
    DL_PREPEND(exchanger->overlays, shared);
    shared->references++;
    return shared;
}

void discovery_destroy(struct exchanger *exchanger)
{
    struct shared_overlay *shared, *next;

    DL_FOREACH_SAFE (exchanger->overlays, shared, next)
        release_overlay(shared);
}

void discovery_start(struct epoch *epoch)
{
    struct discovery *discovery = &epoch->discovery;

    discovery->shared = find_overlay(epoch);

    const struct overlay *overlay = discovery->shared->overlay;
    size_t size = overlay->outlet_count * sizeof(struct load) + overlay->inlet_count + 1;

    discovery->loads = memset(epoch_take(epoch, size), 0, size);
    discovery->has_come = (bool *)(discovery->loads + overlay->outlet_count);
    epoch->references++;
    engine_begin_wait(epoch->exchanger->engine, &discovery->wait, ENGINE_ANYONE);
    direct_join_queue(epoch);
}

static void mention(struct epoch *epoch, struct mention **list, int rank)
{
    struct mention *added = epoch_take(epoch, sizeof(*added));

    added->rank = rank;
    LL_PREPEND(*list, added);
}

static void load_item(struct epoch *epoch, unsigned outlet, const struct protocol_head *head,
                      size_t length)
{
    struct discovery *discovery = &epoch->discovery;
    struct load *load = &discovery->loads[outlet];
    struct item *item = epoch_take(epoch, sizeof(*item));

    *item = (struct item){ head, length, load->items };
    load->items = item;
    load->length += length;
    account_hop(&epoch->exchanger->parts,
                epoch_engine_rank(epoch, discovery->shared->overlay->outlets[outlet].rank),
                protocol_payload_bytes(head), head->source != epoch->exchange->rank);
}

/* Within a host a message is cheap, and a leader's time is not. */
static size_t longest_relayed(const struct epoch *epoch, int target)
{
    const struct overlay *overlay = epoch->discovery.shared->overlay;
    const struct link_model *const *links = epoch->exchanger->parts.links;

    if (host_of(epoch, target) == host_of(epoch, overlay->rank))
        return overlay->largest_team <= OVERLAY_CHILDREN ? NEGLIGIBLE : protocol_inline_offset(1);
    return NEGLIGIBLE +
           overlay_longest_relayed(*links[LINK_NETWORK],
                                   *links[overlay->relays_over_network ? LINK_NETWORK : LINK_HOST],
                                   overlay->largest_team);
}

/* What the engine carries lands in place only if its manifest is ahead of it. */
static bool may_bundle(const struct epoch *epoch, const struct protocol_head *manifest,
                       size_t length, int next_rank)
{
    for (uint32_t i = 0; i < manifest->entry_count; i++)
        if (manifest->entries[i].state == ENTRY_APART)
            return false;
    return epoch->discovery.bundled_bytes + length <= MOST_BUNDLED &&
           (next_rank == manifest->target || length <= longest_relayed(epoch, manifest->target));
}

void discovery_send(struct epoch *epoch, struct protocol_head *manifest, size_t length)
{
    const struct overlay *overlay = epoch->discovery.shared->overlay;
    int target = manifest->target;

    if (target == overlay->rank) {
        intake_read(epoch, manifest);
        return;
    }

    unsigned outlet = overlay_outlet_for(overlay, target);

    if (may_bundle(epoch, manifest, length, overlay->outlets[outlet].rank)) {
        epoch->discovery.bundled_bytes += length;
        load_item(epoch, outlet, manifest, length);
        return;
    }

    struct protocol_head *notice = epoch_compose(epoch, PROTOCOL_NOTICE, sizeof(*notice));

    notice->target = target;
    load_item(epoch, outlet, notice, sizeof(*notice));
    account_hop(&epoch->exchanger->parts, epoch_engine_rank(epoch, target),
                protocol_payload_bytes(manifest), false);
    epoch_post(epoch, target, manifest, length);
}

static void send_bundle(struct epoch *epoch, int rank, const struct load *load)
{
    struct protocol_head *bundle =
        epoch_compose(epoch, PROTOCOL_BUNDLE, sizeof(*bundle) + load->length);
    char *end = (char *)(bundle + 1);

    bundle->vote = epoch->exchange->vote;
    for (const struct item *item = load->items; item != NULL; item = item->next)
        end = mempcpy(end, item->head, item->length);
    epoch_post(epoch, rank, bundle, sizeof(*bundle) + load->length);
}

static void stop(struct epoch *epoch)
{
    engine_end_wait(epoch->exchanger->engine, &epoch->discovery.wait);
    release_overlay(epoch->discovery.shared);
    epoch->discovery.shared = NULL;
}

void discovery_advance(struct epoch *epoch)
{
    struct discovery *discovery = &epoch->discovery;
    const struct overlay *overlay = discovery->shared->overlay;

    while (discovery->has_come[discovery->inlets_done]) /* the one past the last never does */
        discovery->inlets_done++;
    for (unsigned next; (next = discovery->outlets_done) < overlay->outlet_count &&
                        overlay->outlets[next].after <= discovery->inlets_done;
         discovery->outlets_done++)
        send_bundle(epoch, overlay->outlets[next].rank, &discovery->loads[next]);
    if (discovery->inlets_done < overlay->inlet_count || discovery->missing_manifests != 0)
        return;
    stop(epoch);
    direct_note_discovered(epoch);
    epoch_release(epoch);
}

static _Noreturn void reject(const struct epoch *epoch, int source)
{
    log_fatal("rank %d sent something in exchange %" PRIu64 " that has no place in it", source,
              epoch->key.number);
}

/* Returns false if it cannot go on from here. */
static bool take_item(struct epoch *epoch, struct protocol_head *head, size_t length)
{
    struct discovery *discovery = &epoch->discovery;
    const struct exchange *exchange = epoch->exchange;

    if (head->source < 0 || head->source >= exchange->size || head->target < 0 ||
        head->target >= exchange->size)
        return false;
    if (head->target != exchange->rank) {
        unsigned outlet = overlay_outlet_for(discovery->shared->overlay, head->target);

        load_item(epoch, outlet, head, length);
        return outlet >= discovery->outlets_done;
    }
    if (head->kind == PROTOCOL_MANIFEST) {
        intake_read(epoch, head);
    } else {
        mention(epoch, &discovery->notices, head->source);
        discovery->missing_manifests++;
    }
    return true;
}

static bool note_arrival(struct discovery *discovery, int source)
{
    const struct overlay *overlay = discovery->shared->overlay;

    for (unsigned inlet = discovery->inlets_done; inlet < overlay->inlet_count; inlet++)
        if (overlay->inlets[inlet] == source && !discovery->has_come[inlet]) {
            discovery->has_come[inlet] = true;
            return true;
        }
    return false;
}

void discovery_read_bundle(struct epoch *epoch, struct protocol_head *bundle, size_t length)
{
    if (epoch->discovery.shared == NULL || !note_arrival(&epoch->discovery, bundle->source))
        reject(epoch, bundle->source);
    if (bundle->vote > epoch->exchange->vote)
        epoch->exchange->vote = bundle->vote;
    for (size_t offset = sizeof(*bundle), size; offset < length; offset += size) {
        struct protocol_head *item = (void *)((char *)bundle + offset);

        size = protocol_measure(item, length - offset);
        if (size == 0 || !take_item(epoch, item, size))
            reject(epoch, bundle->source);
    }
    discovery_advance(epoch);
}

void discovery_note_manifest(struct epoch *epoch, int source)
{
    if (epoch->discovery.shared == NULL)
        reject(epoch, source);
    mention(epoch, &epoch->discovery.manifests, source);
    epoch->discovery.missing_manifests--;
    discovery_advance(epoch);
}

void discovery_give_up(struct epoch *epoch)
{
    if (epoch->discovery.shared != NULL)
        stop(epoch);
}
