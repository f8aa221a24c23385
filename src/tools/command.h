/* The subcommands of `ramify`. Each returns the process's exit status. */
#ifndef RAMIFY_TOOLS_COMMAND_H
#define RAMIFY_TOOLS_COMMAND_H

#include <limits.h>
#include <stdbool.h>

enum {
    EXIT_USAGE = 2
};

/* Replaces the process unless it fails. `program` ends with NULL. */
int command_run(char *const program[]);

int command_info(void);

/* `argv` starts at the subcommand's name. */
int command_compare(int argc, char *argv[]);
int command_explain(int argc, char *argv[]);
int command_heatmap(int argc, char *argv[]);

/* These replace the process unless they fail. `argv` starts at the subcommand's name. */
int command_bench(char *argv[]);
int command_enable(char *argv[]);

/* Ends the process on failure. */
void set_variable(const char *name, const char *value);

/* The absolute path of this program, and of a file that is installed beside the backend. They log
 * why they fail. */
bool locate_command(char path[PATH_MAX]);
bool locate_library(const char *name, char path[PATH_MAX]);

#endif
