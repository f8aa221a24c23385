#include "tools/bench/mode.h"

extern const struct mode multicast_mode, pingpong_mode, burst_mode, priority_mode, overlap_mode,
    idle_mode, graph_mode, exchange_mode, fetch_mode, clocks_mode;

const struct mode *const modes[] = {
    &multicast_mode, &pingpong_mode, &burst_mode, &priority_mode, &overlap_mode, &idle_mode,
    &graph_mode,     &exchange_mode, &fetch_mode, &clocks_mode,   NULL,
};
