# RAMIFY_CHECK_MPI
# Require MPI 3, and record which library it is.
AC_DEFUN([RAMIFY_CHECK_MPI], [
AC_MSG_CHECKING([which MPI library is in use])
AC_RUN_IFELSE([AC_LANG_PROGRAM([[
#include <mpi.h>
#include <stdio.h>
]], [[
    char text[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    FILE *file = fopen("conftest.mpi", "w");

    MPI_Get_library_version(text, &length);
    return fprintf(file, "%s\n", text) < 0 || fclose(file) != 0;
]])],
  [ramify_mpi=$(sed -e 's/,.*//' -e 's/[[\\"]]//g' -e 's/[[[:space:]]]\{1,\}/ /g' -e q conftest.mpi)],
  [AC_MSG_FAILURE([$MPICC cannot build and run a program for MPI 3])],
  [ramify_mpi="the MPI of $MPICC"])
AC_MSG_RESULT([$ramify_mpi])
AC_DEFINE_UNQUOTED([BUILT_WITH_MPI], ["$ramify_mpi"], [The MPI library's name and version.])
])
