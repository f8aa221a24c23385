/*
 * StarPU leaves no mark on a handle that starpu_data_unregister_submit() has been given, and frees
 * it at some later time. So this library defines that function in front of StarPU's.
 */
#ifndef RAMIFY_STARPU_SEAM_UNREGISTER_H
#define RAMIFY_STARPU_SEAM_UNREGISTER_H

/* Warn, once, if the program's calls go past it. From any thread. */
void unregister_check_link_order(void);

#endif
