noinst_PROGRAMS += examples/conjugate_gradients examples/multicast examples/particles
examples_conjugate_gradients_LDADD = src/libramify.la -lm
examples_multicast_LDADD = src/libramify.la
examples_particles_LDADD = src/libramify.la -lm

if WITH_STARPU
noinst_PROGRAMS += examples/sparse_matrix
examples_sparse_matrix_LDADD = $(ramify_starpu_libs) -lm

# Built by `make demo` and `make check`, because it needs the stock library.
check_PROGRAMS += examples/task_graph
examples_task_graph_LDADD = $(stock_libs)

demo: all examples/task_graph$(EXEEXT)
	@MPIEXEC='$(MPIEXEC)' $(srcdir)/build-aux/demo ./ramify examples/task_graph
endif
