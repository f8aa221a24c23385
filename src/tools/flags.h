/* What the subcommands share in reading their command lines. */
#ifndef RAMIFY_TOOLS_FLAGS_H
#define RAMIFY_TOOLS_FLAGS_H

#include <getopt.h>

enum {
    FLAGS_END = -1,
    FLAGS_REFUSED = '?',
};

/* The next flag's code, as getopt_long() has it; `argv` starts at the subcommand's name. -h stands
 * for the flag whose code is 'h'. A refusal has been logged. */
int flags_next(int argc, char *argv[], const struct option flags[]);

/* Likewise, but the flags end at the first other word. */
int flags_next_before_command(int argc, char *argv[], const struct option flags[]);

/* Log the problem and where to find help, and return the exit status for it. */
__attribute__((format(printf, 2, 3))) int flags_refuse(const char *subcommand, const char *format,
                                                       ...);

#endif
