# A user's project, which requires the engine, and takes the StarPU backend if it is there.
AC_INIT([user], [1])
AC_PROG_CC
RAMIFY_FIND([$wanted])
RAMIFY_FIND_STARPU([], [AC_MSG_NOTICE([StarPU runs on Ramify])], [AC_MSG_NOTICE([no backend])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
