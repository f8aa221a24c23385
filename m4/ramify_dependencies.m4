# These also run in the configure script of a StarPU that `ramify enable` has prepared.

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
AS_IF([ramify_has STARPU_USE_MPI_FT],
  [AC_MSG_ERROR([this StarPU has fault tolerance (--enable-mpi-ft), which only its own backend supports])],
  [ramify_has STARPU_USE_MPI_NMAD],
  [AC_MSG_ERROR([this StarPU is built on NewMadeleine (--enable-nmad); Ramify needs a plain MPI build])],
  [ramify_has STARPU_USE_MPI_MASTER_SLAVE],
  [AC_MSG_ERROR([this StarPU uses MPI itself (--enable-mpi-master-slave), which Ramify does not support])],
  [ramify_has STARPU_USE_MPI_SERVER_CLIENT],
  [AC_MSG_ERROR([this StarPU uses MPI itself (--enable-mpi-server-client), which Ramify does not support])],
  [! ramify_has STARPU_USE_MPI_MPI],
  [AC_MSG_ERROR([this StarPU is built without MPI])])
])

# RAMIFY_CHECK_STARPU_FEATURES(SOURCE)
# Substitute STARPU_FEATURES, a -D flag for each thing that only some front ends have. All branches
# in git have one version number. The headers are searched, because inside StarPU's configure they
# cannot be compiled yet.
AC_DEFUN([RAMIFY_CHECK_STARPU_FEATURES], [
AC_MSG_CHECKING([for optional features of StarPU's front end])
STARPU_FEATURES=
while read -r ramify_feature ramify_header ramify_name; do
  AS_IF([grep -qw "$ramify_name" "$1/$ramify_header"],
    [STARPU_FEATURES="$STARPU_FEATURES -DSEAM_HAS_$ramify_feature"])
done <<RAMIFY_END
CONTEXT_WAIT mpi/src/starpu_mpi_private.h _starpu_mpi_backend_wait_for_all_in_ctx
EARLY_COUNT mpi/src/starpu_mpi_private.h _starpu_mpi_get_early_data_nb
HIP_DIRECT mpi/src/starpu_mpi_private.h _starpu_mpi_has_hip
INTERNAL_COMM mpi/src/starpu_mpi_private.h internal_comm
LATE_ALLOCATION mpi/src/starpu_mpi_private.h _starpu_mpi_irecv_allocate
PARENT_HANDLE src/datawizard/coherency.h parent_handle
REAL_HANDLE include/starpu_data.h real_handle
RAMIFY_END
AC_SUBST([STARPU_FEATURES])
AC_MSG_RESULT([${STARPU_FEATURES:-none}])
])
