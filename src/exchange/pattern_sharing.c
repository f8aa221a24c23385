#include "exchange/pattern_sharing.h"

/* Mailboxes hold four times as much. Beyond this, the cost of MPI is mostly its one copy. */
enum {
    LONGEST_SHARED = 128 << 10
};

/* A slice's memory has this flag, which the guest raises, and then a mailbox for each direction. */
static atomic_uint *acceptance(unsigned char *memory)
{
    return (atomic_uint *)(void *)memory;
}

static size_t room_for(size_t length)
{
    return shared_memory_round_up(MAILBOX_ALIGNMENT + PATTERN_DIRECTIONS * mailbox_size(length));
}

static void open_mailboxes(struct slice *slice, unsigned char *memory)
{
    for (size_t i = 0; i < PATTERN_DIRECTIONS; i++)
        slice->mailboxes[i] = mailbox_over(
            memory + MAILBOX_ALIGNMENT + i * mailbox_size(slice->length), slice->length);
    slice->is_shared = true;
}

/* Among the banks that send in a forward run, or those that receive. Slices that have the same peer
 * and lane are parts of a long transfer, and only the last can be short. */
static struct slice *find_slice(struct pattern *pattern, enum bank_name first, int peer,
                                const struct invitation *invitation)
{
    struct slice *slice = NULL;

    for (unsigned i = first; i < BANKS; i += 2)
        while ((slice = utarray_next(&pattern->banks[i].slices, slice)) != NULL)
            if (slice->peer == peer && slice->lane == (enum lane)invitation->lane &&
                slice->length == invitation->length)
                return slice;
    return NULL;
}

void sharing_invite(struct pattern *pattern, int rank, const int hosts[], UT_array *invitations)
{
    const struct slice *slice = NULL;
    struct invitation *invitation = NULL;
    struct shared_memory memory;
    struct shared_key key;
    size_t size = 0;

    for (unsigned i = BANK_GATHERED; i < BANKS; i += 2)
        while ((slice = utarray_next(&pattern->banks[i].slices, slice)) != NULL) {
            struct invitation added = {
                .offset = size, .length = slice->length, .guest = slice->peer, .lane = slice->lane
            };

            if (hosts[slice->peer] != hosts[rank] || slice->length > LONGEST_SHARED)
                continue;
            utarray_push_back(invitations, &added);
            size += room_for(slice->length);
        }
    if (size == 0 || !shared_memory_create(size, &memory, &key)) {
        utarray_clear(invitations);
        return;
    }
    utarray_push_back(&pattern->mappings, &memory);
    while ((invitation = utarray_next(invitations, invitation)) != NULL)
        invitation->key = key;
}

/* There may be no such slice if the setup has failed on another rank. */
void sharing_accept(struct pattern *pattern, int inviter, const struct invitation *invitation)
{
    struct slice *slice = find_slice(pattern, BANK_OWNED, inviter, invitation);
    struct shared_memory memory;

    if (slice == NULL || !shared_memory_attach(&invitation->key, invitation->offset,
                                               room_for(slice->length), &memory))
        return;
    utarray_push_back(&pattern->mappings, &memory);
    open_mailboxes(slice, memory.bytes);
    *acceptance(memory.bytes) = true;
}

void sharing_settle(struct pattern *pattern, const UT_array *invitations)
{
    const struct shared_memory *own = utarray_front(&pattern->mappings);
    const struct invitation *invitation = utarray_front(invitations);
    bool is_used = false;

    if (invitation == NULL || own == NULL)
        return;
    shared_memory_revoke(&invitation->key);
    for (; invitation != NULL; invitation = utarray_next(invitations, invitation))
        if (*acceptance(own->bytes + invitation->offset)) {
            open_mailboxes(find_slice(pattern, BANK_GATHERED, invitation->guest, invitation),
                           own->bytes + invitation->offset);
            is_used = true;
        }
    if (!is_used) {
        shared_memory_release(own);
        utarray_erase(&pattern->mappings, 0, 1);
    }
}
