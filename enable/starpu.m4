# Included by the configure.ac of a StarPU that `ramify enable` has prepared.

m4_include([mpi/ramify/m4/ramify_dependencies.m4])

# RAMIFY_IN_STARPU(VERSION)
# After all of StarPU's own checks. Sets $ramify_backend for the summary.
AC_DEFUN([RAMIFY_IN_STARPU], [
AC_ARG_ENABLE([ramify],
  [AS_HELP_STRING([--enable-ramify], [build the StarPU MPI library on the Ramify backend])],
  [], [enable_ramify=no])
AS_CASE([$enable_ramify:$build_mpi_lib:$build_nmad_lib],
  [yes:*], [
    RAMIFY_CHECK_STARPU_OPTIONS([confdefs.h])
    AS_CASE([$enable_simgrid:$enable_shared:$STARPU_EFFECTIVE_VERSION],
      [yes:*:1.3], [AC_MSG_ERROR([Ramify needs StarPU 1.4 for SimGrid])],
      [yes:*], [AC_CHECK_TOOL([OBJCOPY], [objcopy])],
      [*:no:*], [AC_MSG_ERROR([Ramify is a shared library only: leave out --disable-shared])])
    RAMIFY_CHECK_DEPENDENCIES
    AC_SUBST([RAMIFY_DIR], [ramify/])
    ramify_backend="Ramify $1"],
  [no:yes:*], [ramify_backend="stock (see --enable-ramify)"],
  [no:*:yes], [ramify_backend=NewMadeleine],
  [no:*], [ramify_backend=none],
  [AC_MSG_ERROR([--enable-ramify takes no value, but was given '$enable_ramify'])])
AC_SUBST([RAMIFY_VERSION], [$1])
AM_CONDITIONAL([STARPU_USE_RAMIFY], [test "$enable_ramify" = yes])
AC_CONFIG_FILES([mpi/ramify/Makefile])

dnl What Ramify's own configure gives to its make rules.
AC_SUBST([STARPU_API], [$STARPU_EFFECTIVE_VERSION])
RAMIFY_CHECK_STARPU_FEATURES([$srcdir])
AM_CONDITIONAL([WITH_STARPU], [true])
AM_CONDITIONAL([STARPU_1_3], [test "$STARPU_API" = 1.3])
AM_CONDITIONAL([STARPU_GPU_DIRECT], [test "$enable_cuda:$enable_simgrid" = yes:no && test "$STARPU_API" != 1.3])
AM_CONDITIONAL([STARPU_FXT], [test "$enable_fxt" = yes])
])
