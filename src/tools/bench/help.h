/* `ramify bench --help`. */
#ifndef RAMIFY_TOOLS_BENCH_HELP_H
#define RAMIFY_TOOLS_BENCH_HELP_H

void help_print(void);

#endif
