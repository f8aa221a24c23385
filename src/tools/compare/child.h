/* One run of the user's command, word for word. Only its environment chooses the backend. */
#ifndef RAMIFY_TOOLS_COMPARE_CHILD_H
#define RAMIFY_TOOLS_COMPARE_CHILD_H

#include "tools/compare/side.h"

struct child {
    char *const *command; /* ends with NULL */
    enum side side;
    int output; /* the descriptor for its standard output and error */

    /* Called about once a second while it runs. */
    void (*tick)(const void *argument, double seconds);
    const void *argument;
};

struct child_end {
    int status;       /* as from waitpid() */
    int interruption; /* the signal with which the user stopped it, or 0 */
    double seconds;
};

/* Once, before the first run. From then on, signals take effect only in child_run(). Logs why it
 * fails. */
bool child_prepare(void);

/* After an interruption, it returns when the job's processes have gone. */
struct child_end child_run(const struct child *child);

/* End this process by that signal, as a shell expects. */
_Noreturn void child_pass_on(int interruption);

#endif
