#!/bin/bash
test_description="The backend in a StarPU that is built for SimGrid"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"

directory=$(env -C "$BUILD" realpath "$SIMGRID_BUILD") time_limit=300
# shellcheck source=bench/simulate.sh
. "$SOURCE/bench/simulate.sh"
work=$(mktemp -d) # SimGrid cannot bear the space in the scratch directory's name
cleanup 'rm -rf "$work"'
unset "${!STARPU_@}"

# simulated BACKEND NODES SWITCHES GBITS ARGUMENT...: as `run`, with statistics.
simulated() {
	status=0
	RAMIFY_STATS=1 launch "$@" >output 2>&1 || status=$?
	grep -v print_thread_level output | tail -n 40 >&8
	return "$status"
}

has_all_values() {
	(($(grep -c 'has all values' output) == $1))
}

check 'a program links with either backend' 'build_programs "$SOURCE/tests/simgrid/values.c"'
check 'the stock one is not Ramify' 'simulated stock 4 1 10 && has_all_values 4 && ! says ramify'
check 'values arrive whole, and later recipients join' '
	simulated ramify 8 1 10 && has_all_values 8 && says " trees=1 " && ! says "ramify.*warning" &&
	(($(total relayed_bytes) > $(total sent_bytes) / 2))'
check 'the links are measured' 'says "links between hosts: (10|9[.]9+[0-9]*) Gbit/s .measured., latency 2 us"'
check 'a run repeats exactly' '
	grep "^\[ramify\] " output | sort >first && simulated ramify 8 1 10 &&
	grep "^\[ramify\] " output | sort | test_cmp first -'
check 'multicasts go round a slow node' '
	RAMIFY_TREE=chain SLOW_NODE=2 simulated ramify 8 1 0.2 && has_all_values 8 && (($(total adoptions) > 0))'
check 'they cross thin uplinks' 'simulated ramify 8 2 10 && has_all_values 8'
check 'the deprecated start works' 'simulated ramify 2 1 10 old && has_all_values 2'
check 'a program that forgets the shutdown is told' '
	! simulated ramify 2 1 10 forgets && ((status != 124)) && says "returned without starpu_mpi_shutdown"'

check 'a task graph runs, with trees' '
	build_programs "$program_source" && simulated ramify 9 1 10 cholesky 12 320 40 && was_relayed'

# fails_on_stock_too FOLDER PROGRAM: as do those that check what kernels compute, since SimGrid runs
# none. This leaves the program to be linked again.
fails_on_stock_too() {
	sed 's|/ramify/src/libstarpumpi|/src/libstarpumpi|' "$1/Makefile" >"$1/stock.mk" && rm "$1/$2" &&
		run cc -fPIC -c "$SOURCE/tests/simgrid/main_status.c" -o "$work/main_status.o" &&
		run make -C "$1" -f stock.mk LDFLAGS="-Wl,--wrap=starpu_main $work/main_status.o" "$2" || return
	RAMIFY_STATS=1 run make -C "$1" check-TESTS TESTS="$2"
	rm "$1/$2" && grep -q 'signal 6' "$1/$2.log" && says "^FAIL: $2" && ! grep -qi '\[ramify' "$1/$2.log"
}

# suite_passes FOLDER MINIMUM: at least that many of its programs pass, and on Ramify. So do all that
# pass on the stock backend.
suite_passes() {
	local folder=$directory/tree/mpi/$1 failures program

	run make -C "$directory/tree/tests" loader &&
		time_limit=3600 run make -C "$folder" -j"$(nproc)" || return
	RAMIFY_STATS=1 time_limit=3600 run make -C "$folder" check
	says '^# TOTAL' && (($(grep -c '^PASS' output) >= $2)) &&
		(($(grep -rl --include='*.log' '\[ramify\] rank=' "$folder" | wc -l) >= $2)) || return
	mapfile -t failures < <(sed -nE 's/^(FAIL|XPASS|ERROR): //p' output)
	for program in "${failures[@]}"; do
		fails_on_stock_too "$folder" "$program" || return
	done
}

check "StarPU-MPI's tests pass as on the stock backend" 'suite_passes tests 40'
check "StarPU-MPI's examples pass as on the stock backend" 'suite_passes examples 5'

check 'the analyser finds nothing in the files that only this build has' '
	run env -C "$SOURCE" clang-tidy --quiet src/simgrid/{actor,requests}.c src/starpu/simulated.c -- -std=gnu11 \
		-D_GNU_SOURCE -DSMPI_NO_OVERRIDE_MALLOC -Iinclude -iquote src -isystem /usr/include/smpi \
		-isystem"$directory/tree/"{include,mpi/include,src,mpi/src} -include simgrid/prelude.h'

test_done
