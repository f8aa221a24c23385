AC_PREREQ([2.71])
AC_INIT([Ramify], [0.1.0], [], [ramify])
AC_CONFIG_SRCDIR([include/ramify.h])
AC_CONFIG_AUX_DIR([build-aux/autotools])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([ramify_config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects no-define -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_ARG_VAR([MPICC], [MPI's C compiler, used for everything @<:@mpicc@:>@])
AC_ARG_VAR([MPIEXEC], [MPI's launcher, for the tests @<:@mpiexec@:>@])
AC_PATH_PROG([MPICC], [${MPICC:-mpicc}])
AS_IF([test -z "$MPICC"], [AC_MSG_ERROR([no MPI compiler found: install MPI, or set MPICC])])
AS_IF([test -z "$MPIEXEC"], [MPIEXEC=mpiexec])
CC=$MPICC

AC_PROG_CC
AC_PROG_AWK
AM_PROG_AR
LT_INIT([disable-static])
LIBTOOL='$(top_srcdir)/build-aux/movable-libtool '$LIBTOOL
PKG_PROG_PKG_CONFIG

RAMIFY_CHECK_MPI
RAMIFY_CHECK_DEPENDENCIES
AC_DEFINE_UNQUOTED([BUILT_WITH_HWLOC], ["$($PKG_CONFIG --modversion hwloc)"], [hwloc's version.])
RAMIFY_CHECK_STARPU

PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [AC_MSG_WARN(['make check' needs cmocka])])
AC_ARG_VAR([SHARNESS], [sharness.sh, for the tests @<:@/usr/share/sharness/sharness.sh@:>@])
AS_IF([test -z "$SHARNESS"], [SHARNESS=/usr/share/sharness/sharness.sh])
AS_IF([test ! -f "$SHARNESS"], [AC_MSG_WARN(['make check' needs sharness])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [fail on warnings in Ramify's own code])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
