/*
 * Executing a process again, with our libraries preloaded in place of the audit module. None of its
 * code may have run yet. preloaded.c takes over from there.
 */
#ifndef RAMIFY_TOOLS_LAUNCH_RESTART_H
#define RAMIFY_TOOLS_LAUNCH_RESTART_H

/* `folder` has our libraries. `sanitizer` is a library that must stay in
 * front of them, or is empty. Returns only if it fails. */
void restart_preloaded(const char *folder, const char *sanitizer);

#endif
