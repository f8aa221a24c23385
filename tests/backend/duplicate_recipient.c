/* ranks: 4. A multicast delivers one copy per send, even to a repeated rank or to the sender. */
#include "backend/case.h"

static const int recipients[] = { 1, 2, 3, 1, 2, 0 };

int main(void)
{
    start(4);
    struct buffer source = buffer_new(LARGE);
    struct buffer copies[COUNT(recipients)];

    for (int i = 0; i < COUNT(recipients); i++)
        copies[i] = buffer_new(LARGE);

    /* Rounds share the tag, so a surplus copy shows up as a stale value. */
    for (int round = 0; round < 5; round++) {
        if (rank == 0) {
            buffer_hold(source, round);
            for (int i = 0; i < COUNT(recipients); i++)
                post_send(source.handle, recipients[i], TAG);
            starpu_data_release(source.handle);
        }
        for (int i = 0; i < COUNT(recipients); i++)
            if (recipients[i] == rank)
                post_receive(copies[i].handle, 0, TAG);
        for (int i = 0; i < COUNT(recipients); i++)
            if (recipients[i] == rank)
                buffer_verify(copies[i], round);
    }
    for (int i = 0; i < COUNT(recipients); i++)
        buffer_free(copies[i]);
    buffer_free(source);
    return finish();
}
