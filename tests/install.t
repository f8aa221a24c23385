#!/bin/bash
test_description="What is installed works by itself, and configure refuses what would not"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"
calibrate_starpu

# The scratch directory has a space in its name, which neither make nor the loader can take.
stage=$(mktemp -d)
cleanup rm -rf "$stage"

exports() {
	nm -D --defined-only "$1" | awk '{ print $3 }'
}

declared_in() {
	sed -En 's/^[a-z].*[ *](ramify_[a-z0-9_]+)\(.*/\1/p' "$@"
}

check 'install, away from the configured prefix' '
	run make -C "$BUILD" install DESTDIR="$stage" &&
	installed=$(find "$stage" -type f -name ramify) &&
	engine=$(find "$stage" -name libramify.so) &&
	backend=$(find "$stage" -name "libstarpumpi-*.so")'
check 'the command and the libraries need nothing from the build tree' '
	run "$installed" info && says "Backend: $stage/" &&
	readelf -d "$installed" "$engine" "$backend" >dynamic && ! grep -F "$BUILD/" dynamic'
check 'a task graph runs behind the installed command' '
	RAMIFY_STATS=1 job 4 "$installed" run "$BUILD/examples/task_graph" && was_relayed'
check 'the benchmarks run behind the installed command, on the backend that is asked for' '
	RAMIFY_STATS=1 job 2 "$installed" bench pingpong --sizes 8 && ran_on_ramify 2 &&
	RAMIFY_STATS=1 job 2 "$installed" bench pingpong --sizes 8 --layer stock && ! ran_on_ramify 1'
check 'the example builds and runs with the installed header and library' '
	header=$(find "$stage" -name ramify.h) &&
	run "$MPICC" -std=c11 -pedantic -Werror "$SOURCE/examples/multicast.c" -o multicast \
		-I"${header%/*}" "$engine" -Wl,-rpath,"${engine%/*}" &&
	job 2 ./multicast && says "rank 1 received"'
check 'the engine exports what its headers declare, and no more' '
	declared_in "$SOURCE"/include/ramify.h "$SOURCE"/include/ramify/*.h | sort >declared &&
	exports "$engine" | sort | test_cmp declared -'
check 'the backend exports the public names of the stock library and of its header, and no more' '
	stock=$(pkg-config --variable=libdir "starpumpi-$STARPU_API")/libstarpumpi-$STARPU_API.so &&
	{
		exports "$stock" | grep -E "^f?starpu_" &&
		declared_in "$SOURCE"/include/ramify_starpu.h "$SOURCE"/include/ramify/status.h
	} | sort >public &&
	exports "$backend" | sort | test_cmp public -'

check 'the demo shows the busiest sender relieved' '
	run "$SOURCE/build-aux/demo" "$ramify" "$BUILD/examples/task_graph" &&
	says "stock +224.0 MiB +224.0 MiB" && says "Ramify +3[2-9]\.. MiB +224.0 MiB"'

# refuses PATTERN OPTION...
refuses() {
	mkdir -p "$stage/build" &&
		fails_with "$1" run env -C "$stage/build" "$SOURCE/configure" -C MPICC="$MPICC" "${@:2}"
}

# fake_source VERSION
fake_source() {
	mkdir -p "$stage/source/mpi/src" && cp "$STARPU_SOURCE/STARPU-VERSION" "$stage/source" &&
		touch "$stage/source/mpi/src/starpu_mpi_private.h" &&
		echo "PACKAGE_VERSION='$1'" >"$stage/source/configure"
}

check 'configure asks for the source' 'refuses "give --with-starpu-source"'
check 'configure refuses an unsupported version' '
	fake_source 1.2.9 && refuses "1.2.9 is not supported" --with-starpu-source="$stage/source"'
check 'configure refuses the source of another release' '
	fake_source "$STARPU_API.11" &&
	refuses "source tree is StarPU $STARPU_API.11, but the installed library is" \
		--with-starpu-source="$stage/source"'
check 'configure refuses a tree that was configured differently' '
	mkdir -p "$stage/other/src/common" &&
	sed "s/^#define STARPU_NMAXBUFS .*/#define STARPU_NMAXBUFS 77/" \
		"$STARPU_BUILD/src/common/config.h" >"$stage/other/src/common/config.h" &&
	refuses "STARPU_NMAXBUFS is 77" --with-starpu-source="$STARPU_SOURCE" \
		--with-starpu-build="$stage/other"'
check 'configure refuses a StarPU for SimGrid' '
	rm "$stage/build/config.cache" &&
	refuses "built for SimGrid" --with-starpu-source="$STARPU_SOURCE" \
		STARPU_CFLAGS="$(pkg-config --cflags "starpu-$STARPU_API") -DSTARPU_SIMGRID"'

test_done
