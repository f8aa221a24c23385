/*
 * MPICH turns its locks off as MPI_Finalize() begins, and then deletes the attributes of
 * MPI_COMM_SELF. Progress threads are still at work then, and would corrupt its memory.
 */
#ifndef RAMIFY_LINK_MPICH_FINALIZE_H
#define RAMIFY_LINK_MPICH_FINALIZE_H

/* Once in a process. The attributes that are set from now on are deleted just before, in the same
 * order. Does nothing on other MPIs. */
void mpich_keep_locks_for_destructors(void);

#endif
