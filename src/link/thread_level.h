/* Starting MPI at MPI_THREAD_MULTIPLE, so that the progress thread may relay while the program is
 * inside MPI, and telling the program the level that it asked for. */
#ifndef RAMIFY_LINK_THREAD_LEVEL_H
#define RAMIFY_LINK_THREAD_LEVEL_H

typedef int init_thread_function(int *argc, char ***argv, int required, int *provided);

/* What MPI_Init() asks for. */
int thread_level_default(void);

/* Call `init`. The level stays as it is if the options say so, and rises only to
 * MPI_THREAD_SERIALIZED if more has a cost. */
int thread_level_init_raised(init_thread_function *init, int *argc, char ***argv, int required,
                             int *provided);

#endif
