#!/bin/bash
test_description="StarPU's FxT traces show logical transfers and the progress thread"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"
calibrate_starpu

graph=$BUILD/examples/task_graph cases=$BUILD/tests/backend

# trace RUNNER...: leave what pj_dump makes of the job's trace in `dump`, and its arrows in `arrows`,
# as source, destination, bytes and tag.
trace() {
	rm -f prof_file_* paje.trace dump arrows
	STARPU_FXT_TRACE=1 STARPU_FXT_PREFIX=./ STARPU_COMM_STATS=1 "$@" &&
		STARPU_SILENT=0 starpu_fxt_tool -i prof_file_* >conversion 2>&1 &&
		sed -i "${repair:-}" paje.trace && bash "$STARPU_BUILD/tools/starpu_paje_sort" paje.trace &&
		pj_dump --flex --user-defined paje.trace >dump 2>&8 &&
		awk -F', ' '/^Link, .*MPI communication/ { print $8 + 0, $9 + 0, $7, $11 }' dump | sort >arrows
}

# Every send and every receive is in an arrow, and the arrows carry what StarPU counted.
arrows_are_complete() {
	echo "$(wc -l <arrows) arrows, of $1" >&8
	! grep "could not match" conversion >&8 && (($(wc -l <arrows) == $1)) &&
		sed -En 's/^\[starpu_comm_stats\]\[([0-9]+):([0-9]+)\]\s+([0-9]+).*/\1 \2 \3/p' output |
		sort >counted &&
		awk '$3 > 0 { sum[$1 " " $2] += $3 } END { for (pair in sum) print pair, sum[pair] }' arrows |
		sort | test_cmp counted - >&8
}

# has_states RANK STATE...
has_states() {
	local state
	for state in "${@:2}"; do
		grep -q "^State, $1_mpict, .*, $state\$" dump || return
	done
}

# Its trace on StarPU 1.3 has states of user threads that do not exist.
check 'the stock backend, for comparison' '
	repair="/^1[12]\s.*\sUS\b/d" trace job 4 "$graph" && arrows_are_complete 24 && cp arrows stock'
for tree in flat chain circulant; do
	check "the same arrows, $tree" '
		RAMIFY_TREE=$tree trace ramify_job 4 "$graph" && ran_on_ramify 4 && test_cmp stock arrows &&
		{ [[ $tree == flat ]] || was_relayed; }'
done
check "the progress thread's states" '
	has_states 0 SendSubmitted SendCompleted Processing Polling Sleeping &&
	has_states 1 ReceiveSubmitted ReceiveCompleted Processing Polling Sleeping'
check 'a random graph' '
	RAMIFY_TREE=binomial trace ramify_job 6 "$cases/random_graph" 1 && was_relayed &&
	arrows_are_complete "$(total sends)"'
check 'ranks are those of the initial communicator' '
	trace ramify_job 5 "$cases/twin_communicators" && arrows_are_complete "$(total sends)"'
check 'a fetched handle has an arrow to each rank' '
	RAMIFY_TREE=chain trace ramify_job 6 "$BUILD/tests/exchange/fetch" ready && was_relayed &&
	arrows_are_complete 5'
check 'handles that are fetched from different owners are told apart' '
	trace ramify_job 6 "$BUILD/tests/exchange/fetch" && test -s arrows &&
	cut -d " " -f 1,2,4 arrows | sort -u | cut -d " " -f 2,3 | sort | uniq -d >ambiguous &&
	test_cmp /dev/null ambiguous'
check 'one rank, and no MPI_THREAD_MULTIPLE' '
	trace ramify_job 1 "$graph" &&
	RAMIFY_RAISE_THREAD_LEVEL=0 trace ramify_job 4 "$graph" && says trees=0 && test_cmp stock arrows'

if grep -q '^#define STARPU_MPI_VERBOSE ' "$STARPU_BUILD/src/common/config.h"; then
	check 'STARPU_MPI_COMM logs both ends of each logical transfer' '
		STARPU_MPI_COMM=1 RAMIFY_TREE=binomial ramify_job 4 "$graph" && was_relayed &&
		(($(grep -c "] :0:-->:[1-3]:.*:4194304:" output) == 24)) &&
		(($(grep -c "] :[1-3]:<--:0:.*:4194304:" output) == 24))'
fi

test_done
