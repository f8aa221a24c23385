/*
 * With an audit module, glibc sizes each thread's static TLS before it has seen the program's
 * libraries. One that needs much of it, such as a sanitizer's or jemalloc, would fail to load.
 */
#ifndef RAMIFY_TOOLS_LAUNCH_STATIC_TLS_H
#define RAMIFY_TOOLS_LAUNCH_STATIC_TLS_H

#include "util/elf.h"

/* For the program, and then each library that it starts with. If they outgrow the reserve, the
 * process starts again with a larger one; none of its code has run yet. */
void static_tls_make_room(const struct elf_object *object);

#endif
