/* Refusing a process in which two StarPUs or two MPIs would take each other's calls. */
#ifndef RAMIFY_STARPU_SEAM_LIBRARIES_H
#define RAMIFY_STARPU_SEAM_LIBRARIES_H

/* Ends the process, naming both. */
void libraries_check(void);

#endif
