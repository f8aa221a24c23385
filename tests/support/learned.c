#include "support/learned.h"

#include "engine/window.h"
#include "util/memory.h"

static const struct window **windows;

__typeof__(window_init) real_window_init __asm__("__real_window_init");
__typeof__(window_init) note_window __asm__("__wrap_window_init");

void note_window(struct window *window, struct health *health, bool peers_listen, const int hosts[],
                 const struct link_model links[LINK_CLASSES], struct link_model measured)
{
    const struct link *link = health->control->link;

    windows = reallocate(windows, (size_t)link->size, sizeof(const struct window *));
    windows[link->rank] = window;
    real_window_init(window, health, peers_listen, hosts, links, measured);
}

struct link_model learned_network(int rank)
{
    return windows[rank]->rails[LINK_NETWORK].estimator.model;
}
