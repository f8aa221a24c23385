# The command, and the libraries through which `ramify run` gets into a process.

command_sources = src/tools/command.h src/tools/info.c src/tools/locate.c src/tools/main.c \
	src/tools/run.c src/tools/delegate.c \
	src/tools/compare/child.c src/tools/compare/child.h src/tools/compare/compare.c

# The subcommands that need to know nothing of the installation.
noinst_LTLIBRARIES += src/libviews.la
src_libviews_la_SOURCES = src/tools/flags.c src/tools/flags.h \
	src/tools/compare/output.c src/tools/compare/output.h \
	src/tools/compare/results.c src/tools/compare/results.h src/tools/compare/side.h \
	src/tools/compare/verdict.c src/tools/compare/verdict.h \
	src/tools/compare/view.c src/tools/compare/view.h \
	src/tools/explain/account.c src/tools/explain/account.h \
	src/tools/explain/explain.c \
	src/tools/explain/forecast.c src/tools/explain/forecast.h \
	src/tools/explain/graph.c src/tools/explain/graph.h \
	src/tools/heatmap/heatmap.c \
	src/tools/heatmap/jobs.c src/tools/heatmap/jobs.h \
	src/tools/heatmap/reader.c src/tools/heatmap/reader.h \
	src/tools/heatmap/script.c src/tools/heatmap/script.h \
	src/tools/heatmap/traffic.c src/tools/heatmap/traffic.h \
	src/tools/log/fields.c src/tools/log/fields.h \
	src/tools/log/lines.c src/tools/log/lines.h

bin_PROGRAMS += src/ramify
src_ramify_SOURCES = $(command_sources)
src_ramify_CPPFLAGS = $(AM_CPPFLAGS) \
	-DLIBRARIES_FROM_COMMAND="\"$$(realpath -ms --relative-to='$(bindir)' '$(pkglibdir)')\""
src_ramify_LDADD = src/libviews.la src/libbench.la src/libcore.la
src_ramify_LDFLAGS = -Wl,--as-needed
src/tools/src_ramify-locate.$(OBJEXT): Makefile

# The same command, for the libraries in the build tree.
noinst_PROGRAMS += ramify
ramify_SOURCES = $(command_sources)
ramify_CPPFLAGS = $(AM_CPPFLAGS) -DLIBRARIES_FROM_COMMAND='"src/.libs"'
ramify_LDADD = $(src_ramify_LDADD)
ramify_LDFLAGS = $(src_ramify_LDFLAGS)

# The loader runs it in a namespace of its own, and it needs no library: see bare.h.
pkglib_LTLIBRARIES += src/libramify-audit.la
src_libramify_audit_la_SOURCES = src/tools/launch/audit.c src/tools/launch/launch.h \
	src/tools/launch/bare.c src/tools/launch/bare.h src/tools/launch/mpi_kind.h \
	src/tools/launch/restart.c src/tools/launch/restart.h \
	src/tools/launch/static_tls.c src/tools/launch/static_tls.h src/util/elf.c
src_libramify_audit_la_CPPFLAGS = $(AM_CPPFLAGS)
EXTRA_src_libramify_audit_la_DEPENDENCIES = Makefile
src_libramify_audit_la_LDFLAGS = -module -avoid-version -export-symbols-regex '^la_' -Wl,--as-needed
%/libramify-audit.la: override CFLAGS := $(filter-out -fsanitize=% -flto%,$(CFLAGS)) \
	-ffreestanding -fno-stack-protector -Wp,-U_FORTIFY_SOURCE

pkglib_LTLIBRARIES += src/libramify-rank.la
src_libramify_rank_la_SOURCES = src/tools/launch/rank.c src/tools/launch/preloaded.c \
	src/tools/launch/spawn.c src/tools/launch/spawn.h
src_libramify_rank_la_LIBADD = src/libcore.la
EXTRA_src_libramify_rank_la_DEPENDENCIES = Makefile
src_libramify_rank_la_LDFLAGS = -module -avoid-version -export-symbols-regex '^ramify_rank_' \
	$(stays_loaded)

noinst_PROGRAMS += src/options-manual
src_options_manual_SOURCES = src/tools/manual.c
src_options_manual_LDADD = src/libutil.la

update-manual: src/options-manual$(EXEEXT)
	src/options-manual$(EXEEXT) >$(srcdir)/doc/options.md
	cd $(srcdir)/doc && gnuplot speed.gp && gnuplot rates.gp
