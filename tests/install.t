#!/bin/bash
test_description="What is installed works by itself, and configure refuses what would not"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"
# shellcheck source=tests/installed.sh
. "$SOURCE/tests/installed.sh"
calibrate_starpu

stage="$PWD/staging area"
stock=$(pkg-config --variable=libdir "starpumpi-$STARPU_API")/libstarpumpi-$STARPU_API.so
# Configure refuses to run in the scratch directory, which has a space in its name.
work=$(mktemp -d)
cleanup rm -rf "$work"

check 'install, away from the configured prefix' '
	run make -C "$BUILD" install DESTDIR="$stage" &&
	installed=$(find "$stage" -type f -name ramify) &&
	engine=$(find "$stage" -name libramify.so) &&
	backend=$(find "$stage" -name "libstarpumpi-*.so")'
check 'the command and the libraries need nothing from the build tree' '
	run "$installed" info && says "Backend: $stage/" &&
	readelf -d "$installed" "$engine" "$backend" >dynamic && grep -q NEEDED dynamic &&
	! grep -v ^File: dynamic | grep -F -e "$BUILD/" -e /unused'
check 'a task graph runs behind the installed command' '
	graph_is_relayed "$installed" run "$BUILD/examples/task_graph"'
check 'the benchmarks run behind the installed command, on the backend that is asked for' '
	RAMIFY_STATS=1 job 2 "$installed" bench pingpong --sizes 8 && ran_on_ramify 2 &&
	RAMIFY_STATS=1 job 2 "$installed" bench pingpong --sizes 8 --layer stock && ! ran_on_ramify 1'
check 'the benchmarks run on Ramify even if the stock library is preloaded' '
	RAMIFY_STATS=1 job 2 env LD_PRELOAD="$stock" "$installed" bench pingpong --sizes 8 && ran_on_ramify 2'
check 'the manual page is installed, and is sound' '
	page=$(find "$stage" -path "*/man1/ramify.1") && run groff -man -ww -z "$page" &&
	test_must_be_empty output'
check 'the engine exports what its headers declare, and no more' '
	declared_in "$SOURCE"/include/ramify.h "$SOURCE"/include/ramify/*.h | sort >declared &&
	exports "$engine" | sort | test_cmp declared -'
check 'the backend exports the public names of the stock library and of its header, and no more' '
	{
		exports "$stock" | stock_names && starpu_wrappers &&
		declared_in "$SOURCE"/include/ramify_starpu.h "$SOURCE"/include/ramify/status.h
	} | sort >public &&
	exports "$backend" | sort | test_cmp public -'
check 'uninstall leaves no file' 'run make -C "$BUILD" uninstall DESTDIR="$stage" && holds_no_file "$stage"'

check 'the demo shows the busiest sender relieved' '
	run "$SOURCE/build-aux/demo" "$ramify" "$BUILD/examples/task_graph" &&
	says "stock +224.0 MiB +224.0 MiB" && says "Ramify +3[2-9]\.. MiB +224.0 MiB"'

# refuses PATTERN OPTION...
refuses() {
	mkdir -p "$work/build" &&
		fails_with "$1" run env -C "$work/build" "$SOURCE/configure" -C MPICC="$MPICC" "${@:2}"
}

# fake_source VERSION
fake_source() {
	mkdir -p "$work/source/mpi/src" && cp "$STARPU_SOURCE/STARPU-VERSION" "$work/source" &&
		touch "$work/source/mpi/src/starpu_mpi_private.h" &&
		echo "AC_INIT([StarPU], [$1])" >"$work/source/configure.ac"
}

check 'configure asks for the source' 'refuses "give --with-starpu-source"'
check 'configure refuses an unsupported version' '
	fake_source 1.2.9 && refuses "1.2.9 is not supported" --with-starpu-source="$work/source"'
check 'configure refuses the source of another release' '
	fake_source "$STARPU_API.11" &&
	refuses "source tree is StarPU $STARPU_API.11, but the installed library is" \
		--with-starpu-source="$work/source"'
check 'configure refuses the source of another commit, though all have one version number' '
	fake_source 1.4.99 && mkdir -p "$work"/{source/include,git/starpu/1.4} &&
	echo new >"$work/source/include/starpu.h" && echo old >"$work/git/starpu/1.4/starpu.h" &&
	touch "$work/git/starpu/1.4/starpu_config.h" &&
	printf "%s\n" "includedir=$work/git" Name: Description: "Version: 1.4.99" \
		"Cflags: -I$work/git/starpu/1.4" >"$work/git/starpu-1.4.pc" && rm "$work/build/config.cache" &&
	refuses "another commit .* starpu.h differ" --with-starpu-source="$work/source" \
		PKG_CONFIG_PATH="$work/git" && rm "$work/build/config.cache"'
check 'configure refuses a tree that was configured differently' '
	mkdir -p "$work/other/src/common" &&
	sed "s/^#define STARPU_NMAXBUFS .*/#define STARPU_NMAXBUFS 77/" \
		"$STARPU_BUILD/src/common/config.h" >"$work/other/src/common/config.h" &&
	refuses "STARPU_NMAXBUFS is 77" --with-starpu-source="$STARPU_SOURCE" \
		--with-starpu-build="$work/other"'
check "configure asks for valgrind's headers where StarPU's need them" '
	rm "$work/build/config.cache" &&
	refuses "install valgrind" --with-starpu-source="$STARPU_SOURCE" ac_cv_header_valgrind_helgrind_h=no \
		STARPU_CFLAGS="$(pkg-config --cflags "starpu-$STARPU_API") -DSTARPU_HAVE_HELGRIND_H=1"'
check 'configure refuses a StarPU for SimGrid' '
	rm "$work/build/config.cache" &&
	refuses "built for SimGrid" --with-starpu-source="$STARPU_SOURCE" \
		STARPU_CFLAGS="$(pkg-config --cflags "starpu-$STARPU_API") -DSTARPU_SIMGRID"'

test_done
