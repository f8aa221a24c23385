/* What a benchmark moves its data with. Any failure ends the job. */
#ifndef RAMIFY_TOOLS_BENCH_LAYER_H
#define RAMIFY_TOOLS_BENCH_LAYER_H

#include <stdbool.h>
#include <stddef.h>

struct buffer {
    unsigned char *bytes; /* the caller's, while no transfer is pending */
    size_t size;
    bool timed;     /* whether post_receive() notes the arrival */
    double arrived; /* in global time; valid after settle() */
    void *state;    /* the layer's */
};

struct layer {
    /* Collective. */
    void (*start)(void);
    void (*stop)(void);

    void (*attach)(struct buffer *buffer);
    void (*detach)(struct buffer *buffer);

    void (*send)(struct buffer *buffer, int rank, int tag);
    void (*receive)(struct buffer *buffer, int rank, int tag);

    void (*post_send)(struct buffer *buffer, int rank, int tag, int priority);
    void (*post_receive)(struct buffer *buffer, int rank, int tag);
    /* Unless `ready`, StarPU is given all the sends before the data. */
    void (*post_multicast)(struct buffer *buffer, const int *ranks, int count, int tag, bool ready);

    /* For the buffer's pending transfers. */
    void (*wait)(struct buffer *buffer);
    /* Collective, after the waits: for the callbacks, and whatever else the layer has left. */
    void (*settle)(void);
};

/* The second runs on whichever backend is loaded. */
extern const struct layer engine_layer, starpu_layer;

/* While the StarPU layer is started, its workers are paused unless they are let run. */
void workers_run(void);
void workers_pause(void);

#endif
