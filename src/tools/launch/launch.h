/*
 * How `ramify run` gets into the processes of a job.
 *
 * It names an audit module to the loader (audit.c), which wrapper scripts pass on, and which loads
 * nothing by itself. The module gives Ramify's library to whoever asks for StarPU-MPI. A process
 * that starts MPI is a rank: it gets a second library (rank.c), which takes the module out of the
 * environment, so that only the processes which MPI spawns (spawn.c) have it too.
 *
 * A process that cannot be loaded with an audit module (static_tls.h) has both libraries preloaded
 * instead (restart.h).
 */
#ifndef RAMIFY_TOOLS_LAUNCH_LAUNCH_H
#define RAMIFY_TOOLS_LAUNCH_LAUNCH_H

#define AUDIT_MODULE "libramify-audit.so"
#define RANK_LIBRARY "libramify-rank.so"

/* In the environment: the path of the `ramify` command, and the variables that restart.c changed.
 */
#define COMMAND_VARIABLE "_RAMIFY_COMMAND"
#define SAVED_PREFIX "_RAMIFY_SAVED_"

/* In place of `init`, MPI's own MPI_Init_thread(). `required` is NULL for MPI_Init(). */
int ramify_rank_init(int (*init)(int *argc, char ***argv, int required, int *provided), int *argc,
                     char ***argv, const int *required, int *provided);

#endif
