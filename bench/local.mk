EXTRA_DIST += bench/netbed bench/run

if WITH_STARPU
check_PROGRAMS += bench/multicast
bench_multicast_LDADD = $(stock_libs)
bench_multicast_LDFLAGS = -export-dynamic

bench: all bench/multicast$(EXEEXT)
	@$(srcdir)/bench/run ./ramify bench/multicast
endif
