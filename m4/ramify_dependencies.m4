# These two also run in the configure script of a StarPU that `ramify enable` has prepared.

# RAMIFY_CHECK_DEPENDENCIES
# What the libraries need besides MPI and StarPU.
AC_DEFUN([RAMIFY_CHECK_DEPENDENCIES], [
PKG_CHECK_MODULES([HWLOC], [hwloc >= 2.0])
AC_CHECK_HEADER([uthash.h], [], [AC_MSG_ERROR([Ramify needs uthash (Debian: uthash-dev)])])
AC_SEARCH_LIBS([dlopen], [dl])
])

# RAMIFY_CHECK_STARPU_OPTIONS(FILE)
# Refuse a StarPU that the backend cannot serve. FILE has its definitions, which `ramify_has MACRO`
# looks up afterwards.
AC_DEFUN([RAMIFY_CHECK_STARPU_OPTIONS], [
ramify_has()
{
  grep -q "^@%:@define $[]1 " $1
}
AS_IF([ramify_has STARPU_SIMGRID],
  [AC_MSG_ERROR([this StarPU is built for SimGrid (--enable-simgrid), which Ramify does not support])],
  [ramify_has STARPU_USE_MPI_FT],
  [AC_MSG_ERROR([this StarPU has fault tolerance (--enable-mpi-ft), which only its own backend supports])],
  [ramify_has STARPU_USE_MPI_NMAD],
  [AC_MSG_ERROR([this StarPU is built on NewMadeleine (--enable-nmad); Ramify needs a plain MPI build])],
  [ramify_has STARPU_USE_MPI_MASTER_SLAVE],
  [AC_MSG_ERROR([this StarPU uses MPI itself (--enable-mpi-master-slave), which Ramify does not support])],
  [! ramify_has STARPU_USE_MPI_MPI],
  [AC_MSG_ERROR([this StarPU is built without MPI])])
])
