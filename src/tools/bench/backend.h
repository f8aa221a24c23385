/* The program is linked with the stock StarPU-MPI, as users' are, and reaches Ramify as they do. */
#ifndef RAMIFY_TOOLS_BENCH_BACKEND_H
#define RAMIFY_TOOLS_BENCH_BACKEND_H

#include "tools/bench/settings.h"

/* Before MPI starts, as it may execute the program anew. Returns an exit status, 0 to go on. */
int backend_select(enum layer_choice layer, char *argv[]);

#endif
