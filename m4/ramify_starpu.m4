# RAMIFY_CHECK_STARPU
# The backend is compiled with StarPU's own front end and private headers. Those must describe the
# installed libstarpu exactly, or the front end corrupts handles without a sign.
AC_DEFUN([RAMIFY_CHECK_STARPU], [
AC_ARG_WITH([starpu], [AS_HELP_STRING([--without-starpu], [build only the engine, libramify])])
AC_ARG_WITH([starpu-source],
  [AS_HELP_STRING([--with-starpu-source=DIR], [the source tree of the installed StarPU])])
AC_ARG_WITH([starpu-build],
  [AS_HELP_STRING([--with-starpu-build=DIR],
    [the tree in which that StarPU was configured @<:@configure a matching one@:>@])])
AC_REQUIRE([AC_PROG_CPP])
AS_IF([test "$with_starpu" != no], [
  _RAMIFY_STARPU_SOURCE
  _RAMIFY_STARPU_LIBRARY
  _RAMIFY_STARPU_COMMIT
  _RAMIFY_STARPU_OPTIONS
  RAMIFY_CHECK_STARPU_FEATURES([$STARPU_SOURCE])
  _RAMIFY_STARPU_BUILD
  _RAMIFY_STARPU_GPU
])
AM_CONDITIONAL([WITH_STARPU], [test "$with_starpu" != no])
AM_CONDITIONAL([STARPU_1_3], [test "$STARPU_API" = 1.3])
AM_CONDITIONAL([STARPU_GPU_DIRECT], [test -n "$CUDART_LIBS"])
AM_CONDITIONAL([STARPU_SIMGRID], [false])
AM_CONDITIONAL([STARPU_FXT], [test "$ramify_starpu_fxt" = yes])
])

AC_DEFUN([_RAMIFY_STARPU_SOURCE], [
AC_MSG_CHECKING([for StarPU's source])
AS_CASE([$with_starpu_source], [''|yes|no],
  [AC_MSG_ERROR([give --with-starpu-source=DIR, the source tree of the installed StarPU
(./quickstart fetches Debian's), or --without-starpu to build only the engine])])
AS_IF([! ramify_version=$("$srcdir/build-aux/starpu-version" "$with_starpu_source")],
  [AC_MSG_ERROR([$ramify_version])])
AC_SUBST([STARPU_SOURCE], [$(cd "$with_starpu_source" && pwd)])
AC_SUBST([STARPU_VERSION], [$ramify_version])
AC_SUBST([STARPU_API], [${STARPU_VERSION%.*}])
AC_MSG_RESULT([$STARPU_VERSION])

ramify_interface()
{
  sed -n "s/^LIBSTARPUMPI_INTERFACE_$[]1=\(@<:@0-9@:>@*\).*/\1/p" "$STARPU_SOURCE/STARPU-VERSION"
}
ramify_current=$(ramify_interface CURRENT) ramify_age=$(ramify_interface AGE)
AC_SUBST([STARPU_MPI_VERSION_INFO], [$ramify_current:$(ramify_interface REVISION):$ramify_age])
AC_SUBST([STARPU_MPI_SONAME], [libstarpumpi-$STARPU_API.so.$((ramify_current - ramify_age))])
AC_DEFINE_UNQUOTED([STARPU_MPI_SONAME], ["$STARPU_MPI_SONAME"], [The stock library's SONAME.])
AC_DEFINE_UNQUOTED([BUILT_WITH_STARPU], ["$STARPU_VERSION"], [StarPU's version.])
])

AC_DEFUN([_RAMIFY_STARPU_LIBRARY], [
AC_MSG_CHECKING([for the installed StarPU])
for ramify_api in "$STARPU_API" 1.4 1.3; do
  ramify_installed=$($PKG_CONFIG --modversion "starpu-$ramify_api" 2>/dev/null) && break
done
AC_MSG_RESULT([${ramify_installed:-none}])
AS_IF([test -z "$ramify_installed"],
  [AC_MSG_ERROR([pkg-config does not know starpu-$STARPU_API: install it, or set PKG_CONFIG_PATH])],
  [test "$ramify_installed" != "$STARPU_VERSION"],
  [AC_MSG_ERROR([the source tree is StarPU $STARPU_VERSION, but the installed library is $ramify_installed])])
PKG_CHECK_MODULES([STARPU], [starpu-$STARPU_API])
dnl Warnings in StarPU's headers are not ours to fix.
STARPU_CFLAGS=$(AS_ECHO([" $STARPU_CFLAGS"]) | sed 's/ -I/ -isystem /g')
AS_ECHO(['@%:@include <starpu_config.h>']) >conftest.c
AS_IF([$CPP $STARPU_CFLAGS -dM conftest.c >starpu-installed.macros], [],
  [AC_MSG_ERROR([cannot read the installed starpu_config.h])])
])

dnl All commits in git have one version number. The installed headers are what can be compared.
AC_DEFUN([_RAMIFY_STARPU_COMMIT], [
AS_IF([test "${STARPU_VERSION##*.}" = 99], [
  ramify_headers=$($PKG_CONFIG --variable=includedir "starpu-$STARPU_API")/starpu/$STARPU_API
  for ramify_header in "$STARPU_SOURCE"/include/*.h; do
    ramify_name=${ramify_header##*/}
    AS_IF([test -f "$ramify_headers/$ramify_name" && ! cmp -s "$ramify_header" "$ramify_headers/$ramify_name"],
      [AC_MSG_ERROR([the installed StarPU is from another commit than the source tree: their $ramify_name differ])])
  done
])
])

AC_DEFUN([_RAMIFY_STARPU_OPTIONS], [
RAMIFY_CHECK_STARPU_OPTIONS([starpu-installed.macros])
AS_IF([ramify_has STARPU_SIMGRID],
  [AC_MSG_ERROR([this StarPU is built for SimGrid, whose libraries are static: build Ramify inside it, with 'ramify enable'])])
AS_IF([ramify_has STARPU_USE_FXT], [
  PKG_CHECK_MODULES([FXT], [fxt])
  ramify_starpu_fxt=yes
])
dnl Its private headers then include valgrind's, which Debian's libstarpu-dev does not bring.
AS_IF([ramify_has STARPU_HAVE_HELGRIND_H], [
  AC_CHECK_HEADER([valgrind/helgrind.h], [],
    [AC_MSG_ERROR([this StarPU was built with valgrind's headers, so Ramify needs them: install valgrind])])
])
])

AC_DEFUN([_RAMIFY_STARPU_BUILD], [
AS_IF([test -z "$with_starpu_build"], [
  AC_MSG_NOTICE([configuring StarPU's source like the installed library, for its private config.h])
  with_starpu_build=starpu-build
  AS_IF([MPICC=$MPICC "$srcdir/build-aux/configure-starpu" "$STARPU_SOURCE" starpu-installed.macros starpu-build],
    [], [AC_MSG_ERROR([StarPU's configure failed; give its own build tree with --with-starpu-build=DIR])])
])
AS_IF([test ! -f "$with_starpu_build/src/common/config.h"],
  [AC_MSG_ERROR([$with_starpu_build is not a configured StarPU tree: it lacks src/common/config.h])])
AC_SUBST([STARPU_BUILD], [$(cd "$with_starpu_build" && pwd)])

AC_MSG_CHECKING([whether StarPU's private config.h agrees with the installed library])
ramify_setting()
{
  sed -n "s/^@%:@define STARPU_$[]1 \(.*\)/\1/p" "$[]2"
}
for ramify_name in MAJOR_VERSION MINOR_VERSION RELEASE_VERSION MAXNODES MAXCPUS MAXNUMANODES \
    NMAXBUFS NMAXWORKERS NMAX_SCHED_CTXS MAXIMPLEMENTATIONS DEBUG OPENMP BUBBLE RECURSIVE_TASKS \
    SIMGRID USE_CUDA USE_HIP USE_OPENCL USE_FXT USE_MPI_MPI USE_MPI_FT; do
  ramify_private=$(ramify_setting $ramify_name "$STARPU_BUILD/src/common/config.h")
  ramify_public=$(ramify_setting $ramify_name starpu-installed.macros)
  AS_IF([test "$ramify_private" != "$ramify_public"], [
    AC_MSG_RESULT([no])
    AC_MSG_ERROR([STARPU_$ramify_name is ${ramify_private:-unset} in $STARPU_BUILD, but ${ramify_public:-unset} in the installed library;
give the tree that it was built in with --with-starpu-build=DIR])])
done
AC_MSG_RESULT([yes])
])

dnl Only the front end of StarPU 1.4 acquires handles on a GPU, and only with CUDA. It asks MPI by
dnl the same macro as is used here.
AC_DEFUN([_RAMIFY_STARPU_GPU], [
dnl The front end selects a device through the GPU's own runtime.
ramify_runtime()
{
  $PKG_CONFIG --static --libs "starpu-$STARPU_API" | tr ' ' '\n' |
    grep -E "^-(L|Wl,-rpath@<:@,=@:>@|l($[]1)\$)" | tr '\n' ' '
}
AS_IF([ramify_has STARPU_USE_HIP], [AC_SUBST([HIP_LIBS], [$(ramify_runtime 'amdhip64|cudart')])])
AC_MSG_CHECKING([what keeps GPU data from going directly])
AS_IF([! ramify_has STARPU_USE_CUDA], [ramify_obstacle="StarPU was built without CUDA"],
  [test "$STARPU_API" = 1.3], [ramify_obstacle="StarPU 1.3 gives MPI no device memory"], [
  AC_SUBST([CUDART_LIBS], [$(ramify_runtime cudart)])
  AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
#include <mpi.h>
#include <mpi-ext.h>
#if !MPIX_CUDA_AWARE_SUPPORT
#error
#endif
]])], [ramify_obstacle=], [ramify_obstacle="MPI is not GPU-aware"])])
AC_MSG_RESULT([${ramify_obstacle:-nothing}])
AC_DEFINE_UNQUOTED([GPU_DIRECT_OBSTACLE], ["$ramify_obstacle"],
  [Why GPU data passes through the host; empty if it need not.])
])
