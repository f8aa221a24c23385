/* ranks: 6. Values sent under one tag arrive in order, whatever route each takes. */
#include "backend/case.h"

enum {
    ROUNDS = 60
};

/* Even values go to three or more ranks; odd ones to a single rank or to any set. */
static unsigned pick_recipients(uint64_t *state, int value)
{
    int least = value % 2 == 0 ? 3 : 1;
    unsigned set;

    if (value % 2 == 1 && draw(state, 3) != 0)
        return 2u << draw(state, ranks - 1);
    do
        set = (unsigned)draw(state, 1 << ranks) & ~1u;
    while (__builtin_popcount(set) < least);
    return set;
}

int main(void)
{
    start(6);
    struct buffer data = buffer_new(LARGE);
    uint64_t shared = 1, own = 100 + rank;

    for (int value = 0; value < 2 * ROUNDS; value++) {
        unsigned recipients = pick_recipients(&shared, value);

        if (rank == 0) {
            buffer_hold(data, value);
            for (int to = 1; to < ranks; to++)
                if (recipients >> to & 1)
                    post_send(data.handle, to, TAG);
            starpu_data_release(data.handle);
        } else if (recipients >> rank & 1) {
            if (draw(&own, 4) == 0)
                nap(5); /* a slow relay */
            receive(data.handle, 0, TAG);
            buffer_verify(data, value);
        }
    }
    buffer_free(data);
    return finish();
}
