/*
 * With an audit module, glibc lays out each thread's static TLS before it has seen the program's
 * libraries. One that needs much of it, such as a sanitizer's or jemalloc, or needs it widely
 * aligned, would fail to load.
 */
#ifndef RAMIFY_TOOLS_LAUNCH_STATIC_TLS_H
#define RAMIFY_TOOLS_LAUNCH_STATIC_TLS_H

#include "util/elf.h"

/* For the program, and then each library that it starts with: whether those so far surely fit. */
bool static_tls_fits(const struct elf_object *object);

#endif
