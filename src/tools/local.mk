# The command, and the library that it preloads beside the backend.

command_sources = src/tools/command.h src/tools/info.c src/tools/locate.c src/tools/main.c \
	src/tools/run.c src/tools/delegate.c

# The subcommands that need to know nothing of the installation.
noinst_LTLIBRARIES += src/libviews.la
src_libviews_la_SOURCES = src/tools/flags.c src/tools/flags.h \
	src/tools/explain/account.c src/tools/explain/account.h \
	src/tools/explain/explain.c \
	src/tools/explain/forecast.c src/tools/explain/forecast.h \
	src/tools/explain/graph.c src/tools/explain/graph.h \
	src/tools/heatmap/heatmap.c \
	src/tools/heatmap/script.c src/tools/heatmap/script.h \
	src/tools/heatmap/traffic.c src/tools/heatmap/traffic.h

bin_PROGRAMS += src/ramify
src_ramify_SOURCES = $(command_sources)
src_ramify_CPPFLAGS = $(AM_CPPFLAGS) \
	-DLIBRARIES_FROM_COMMAND="\"$$(realpath -ms --relative-to='$(bindir)' '$(pkglibdir)')\""
src_ramify_LDADD = src/libviews.la src/libcore.la
src_ramify_LDFLAGS = -Wl,--as-needed
src/tools/src_ramify-locate.$(OBJEXT): Makefile

# The same command, for the libraries in the build tree.
noinst_PROGRAMS += ramify
ramify_SOURCES = $(command_sources)
ramify_CPPFLAGS = $(AM_CPPFLAGS) -DLIBRARIES_FROM_COMMAND='"src/.libs"'
ramify_LDADD = $(src_ramify_LDADD)
ramify_LDFLAGS = $(src_ramify_LDFLAGS)

pkglib_LTLIBRARIES += src/libramify-preload.la
src_libramify_preload_la_SOURCES = src/tools/preload.c
src_libramify_preload_la_LIBADD = src/libutil.la
EXTRA_src_libramify_preload_la_DEPENDENCIES = Makefile
src_libramify_preload_la_LDFLAGS = -module -avoid-version -export-symbols-regex '^P?MPI_Init'

noinst_PROGRAMS += src/options-manual
src_options_manual_SOURCES = src/tools/manual.c
src_options_manual_LDADD = src/libutil.la

update-manual: src/options-manual$(EXEEXT)
	src/options-manual$(EXEEXT) >$(srcdir)/doc/options.md
	cd $(srcdir)/doc && gnuplot speed.gp
