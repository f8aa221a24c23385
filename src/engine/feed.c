#include "engine/feed.h"

static struct feed *look_up(const struct feeds *feeds, const void *identity)
{
    struct feed *feed;

    HASH_FIND(hh, feeds->table, &identity, sizeof(identity), feed);
    return feed;
}

void feed_leave(struct feeds *feeds, struct feed *feed)
{
    if (feed != NULL && feed->identity != NULL) {
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is in the table */
        HASH_DEL(feeds->table, feed);
        feed->identity = NULL;
    }
}

void feed_enter(struct feeds *feeds, struct feed *feed, const void *identity)
{
    feed_leave(feeds, look_up(feeds, identity));
    feed->identity = identity;
    HASH_ADD(hh, feeds->table, identity, sizeof(identity), feed);
}

static bool is_healthy_and_remote(const struct window *window, int rank)
{
    return window_wants_acks(window, rank) && window_class_of(window, rank) == LINK_NETWORK &&
           health_standing(window->health, rank) == STANDING_HEALTHY;
}

/* Once the last segment has left, the holder's receive may end before it hears of the joiners. */
struct feed *feed_find(const struct feeds *feeds, const struct engine_message *message)
{
    struct feed *feed = look_up(feeds, message->identity);

    if (feed == NULL || message->synchronous || message->wish.tree == RAMIFY_TREE_FLAT ||
        flow_is_over(feed->flow) || !is_healthy_and_remote(feeds->window, feed->holder.rank))
        return NULL;
    for (uint32_t i = 0; i < message->recipient_count; i++)
        if (message->recipients[i].priority > feed->holder.priority ||
            !is_healthy_and_remote(feeds->window, message->recipients[i].rank))
            return NULL;
    return feed;
}
