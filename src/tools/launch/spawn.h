/* MPI's launcher starts spawned processes, in its own environment and perhaps on other hosts. */
#ifndef RAMIFY_TOOLS_LAUNCH_SPAWN_H
#define RAMIFY_TOOLS_LAUNCH_SPAWN_H

/* From now on, it is told to put `COMMAND run` in front of them. */
void spawn_through(const char *command);

#endif
