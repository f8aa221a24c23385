#!/bin/bash
test_description="StarPU's statistics and variables mean what they do on the stock backend"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"
calibrate_starpu

graph=$BUILD/examples/task_graph cases=$BUILD/tests/backend

# StarPU's lines, without the rates, which depend on time.
amounts() {
	grep '^\[starpu_comm_stats' output | sed -E 's|[0-9.]+ M?B/s||g' | sort
}

# counts_as_stock RANKS PROGRAM...
counts_as_stock() {
	job "$@" && amounts >stock && grep -q ':[0-9]*\]' stock &&
		RAMIFY_TREE=binomial ramify_job "$@" && was_relayed && amounts | test_cmp stock -
}

check 'STARPU_COMM_STATS prints what stock prints' '
	STARPU_COMM_STATS=1 counts_as_stock 4 "$graph" && cp output graph.log'
check 'also for packed data, which only its sender can measure' '
	STARPU_COMM_STATS=1 RAMIFY_TREE=chain counts_as_stock 6 "$cases/packed_interface"'

# The script of StarPU 1.3 fails on any input since Python 3.6, and the variable is new in 1.4.
if [[ $STARPU_API != 1.3 ]]; then
	check 'STARPU_MPI_STATS prints what stock prints' 'STARPU_MPI_STATS=1 counts_as_stock 4 "$graph"'
	check 'starpu_mpi_comm_matrix.py draws the logical transfers' '
		run starpu_mpi_comm_matrix.py -png graph.log && grep -q PNG graph.log_volume_heatmap.png &&
		test "$(awk "{ printf \"%d+%d \", \$1 / 2^20, \$2 + \$3 + \$4 }" graph.log_volume.data)" = \
			"0+0 32+0 32+0 32+0 "'
fi

check 'STARPU_MPI_COOP_SENDS=0 groups no sends, not even ready ones' '
	STARPU_MPI_COOP_SENDS=0 RAMIFY_HOST_BANDWIDTH=100mbit ramify_job 5 "$cases/ready_sends" &&
	ran_on_ramify 5 && (($(total multicasts) == 0)) && says "advice: .* unset STARPU_MPI_COOP_SENDS"'
check 'the variables that have no effect do no harm' '
	STARPU_MPI_DRIVER_CALL_FREQUENCY=1 STARPU_MPI_DRIVER_TASK_FREQUENCY=1 STARPU_MPI_GPUDIRECT=1 \
	STARPU_MPI_NREADY_PROCESS=1 STARPU_MPI_NDETACHED_SEND=1 STARPU_MPI_EARLYDATA_ALLOCATE=1 \
	STARPU_MPI_RECV_WAIT_FINALIZE=1 RAMIFY_TREE=binomial ramify_job 4 "$graph" && was_relayed'
check "the manual accounts for every variable in StarPU-MPI's source" '
	grep -rhE "get_?env" "$STARPU_SOURCE/mpi/src" | grep -o "\"STARPU_MPI_[A-Z0-9_]*\"" |
		tr -d \" | sort -u >read && (($(wc -l <read) > 15)) &&
	grep "^| " "$SOURCE/doc/tools.md" | grep -o "STARPU_MPI_[A-Z0-9_]*" | sort -u >listed &&
	comm -23 read listed >missing && test_cmp /dev/null missing'

# The scratch directory has a space in its name, which make cannot take.
stage=$(mktemp -d)
cleanup rm -rf "$stage"

check 'a program finds the installed mpi_sync_clocks by that name, wherever it was put' '
	run make -C "$BUILD" DESTDIR="$stage" install-syncclocks{LTLIBRARIES,HEADERS,DATA} &&
	mv "$(find "$stage" -type d -name mpi_sync_clocks)" "$stage/moved" &&
	run "$MPICC" -Wall -Werror -iquote "$SOURCE/tests" "$SOURCE/tests/api/sync_clocks.c" -o clocks \
		$(PKG_CONFIG_PATH=$stage/moved pkg-config --cflags --libs mpi_sync_clocks) &&
	job 3 ./clocks'
check 'its misuse ends the job' 'fails_with "the communicator is MPI_COMM_NULL" job 2 ./clocks misuse'

test_done
