# ramify.m4: Autoconf macros for programs that use Ramify. They need pkg.m4.
# serial 1
#
# RAMIFY_FIND([MINIMUM-VERSION], [IF-FOUND], [IF-NOT-FOUND])
#   The engine, libramify: substitutes RAMIFY_CFLAGS and RAMIFY_LIBS.
# RAMIFY_FIND_STARPU([MINIMUM-VERSION], [IF-FOUND], [IF-NOT-FOUND])
#   StarPU-MPI on Ramify: substitutes RAMIFY_STARPU_CFLAGS and RAMIFY_STARPU_LIBS, which take the
#   place of the flags of starpumpi.
#
# Both give configure the options --with-ramify=PREFIX and --without-ramify, and link a program with
# the current compiler, which must be MPI's. When they fail, the flags are empty and $ramify_problem
# says why; without IF-NOT-FOUND, configure stops.

AC_DEFUN([RAMIFY_FIND],
  [_RAMIFY_FIND([RAMIFY], [ramify], [ramify.h], [return !ramify_status_string(RAMIFY_OK);], $@)])

AC_DEFUN([RAMIFY_FIND_STARPU],
  [_RAMIFY_FIND([RAMIFY_STARPU], [ramify-starpu], [starpu_mpi.h], [return starpu_mpi_shutdown();], $@)])

AC_DEFUN([_RAMIFY_OPTION], [
AC_ARG_WITH([ramify], [AS_HELP_STRING([--with-ramify=PREFIX], [where Ramify is installed])])
])

# _RAMIFY_FIND(VARIABLE, MODULE, HEADER, BODY, MINIMUM-VERSION, IF-FOUND, IF-NOT-FOUND)
AC_DEFUN([_RAMIFY_FIND], [
AC_REQUIRE([PKG_PROG_PKG_CONFIG])
AC_REQUIRE([_RAMIFY_OPTION])
ramify_problem= ramify_saved_path=$PKG_CONFIG_PATH
AS_CASE([$with_ramify],
  [no], [ramify_problem="turned off by --without-ramify"],
  [''|yes], [],
  [ramify_problem="$with_ramify has no $2.pc"
   for ramify_directory in "$with_ramify"/lib*/pkgconfig "$with_ramify"/lib/*/pkgconfig; do
     AS_IF([test -f "$ramify_directory/$2.pc"],
       [ramify_problem= PKG_CONFIG_PATH=$ramify_directory:$PKG_CONFIG_PATH; export PKG_CONFIG_PATH])
   done])
AS_IF([test -z "$ramify_problem"],
  [PKG_CHECK_MODULES([$1], [$2[]m4_ifnblank([$5], [ >= $5])], [], [ramify_problem=$[]$1_PKG_ERRORS])])
dnl pkg-config leaves parentheses to the shell, and the compiler splits -Wl at commas.
AS_IF([test -z "$ramify_problem" && $PKG_CONFIG --variable=libdir $2 | grep '@<:@(),@:>@' >/dev/null],
  [ramify_problem="its path has a parenthesis or a comma: move the installation"])
PKG_CONFIG_PATH=$ramify_saved_path
AS_IF([test -z "$ramify_problem"], [
  AC_MSG_CHECKING([whether a program links with $2])
  dnl Only in the command itself, which is evaluated, do pkg-config's escaped spaces take effect.
  ramify_saved_link=$ac_link
  ac_link="$ac_link $[]$1_CFLAGS $[]$1_LIBS"
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[@%:@include <$3>]], [[$4]])],
    [AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])
     ramify_problem="a program does not link with it; is the compiler MPI's (CC=mpicc)?"])
  ac_link=$ramify_saved_link
])
AS_IF([test -z "$ramify_problem"], [$6], [
  $1_CFLAGS= $1_LIBS=
  m4_default([$7], [AC_MSG_ERROR([cannot use $2: $ramify_problem])])
])
])
