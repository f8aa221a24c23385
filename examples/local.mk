noinst_PROGRAMS += examples/multicast
examples_multicast_LDADD = src/libramify.la

# Built by `make demo` and `make check`, because it needs the stock library.
if WITH_STARPU
check_PROGRAMS += examples/task_graph
examples_task_graph_LDADD = $(stock_libs)

demo: all examples/task_graph$(EXEEXT)
	@MPIEXEC='$(MPIEXEC)' $(srcdir)/build-aux/demo ./ramify examples/task_graph
endif
