#!/bin/bash
test_description="Ranks start and shut down when they like, as on the stock backend"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"
calibrate_starpu

programs=$BUILD/tests/backend
[[ $STARPU_API == 1.3 ]] || test_set_prereq LOCAL_SHUTDOWN

# starts HOW LEVEL [LEVEL]: the second level is that of the last rank.
starts() {
	local program=("$ramify" run "$programs/staggered_start" "$1")

	rm -rf the-others-may-start
	RAMIFY_STATS=1 RAMIFY_TREE=chain RAMIFY_RAISE_THREAD_LEVEL=0 \
		job 3 "${program[@]}" "$2" : -n 1 "${program[@]}" "${3:-$2}" && ran_on_ramify 4
}

check 'messages keep their order when the late ranks come' 'starts traffic multiple && was_relayed'
check 'a wildcard receive takes nothing of the start' 'starts wildcard multiple && was_relayed'
check 'a callback that blocks does not hold the start up' 'starts callback multiple && was_relayed'
check 'without MPI_THREAD_MULTIPLE' 'starts traffic serialized && says "trees are off"'
check 'without it on a late rank' 'starts traffic multiple serialized && says "trees are off"'

check 'the program makes communicators while the last rank is late' '
	LAST_RANK_DELAY=2300 ramify_job "$(ranks_of twin_communicators)" "$programs/twin_communicators"'
check 'exchanges wait for it' '
	LAST_RANK_DELAY=2300 RAMIFY_STATS=1 job 2 "$BUILD/tests/exchange/own_tags" && ran_on_ramify 2'

check 'a communicator with outside ranks serves two runs' '
	MALLOC_PERTURB_=165 ramify_job 2 "$programs/borrowed_communicator" outsiders && ran_on_ramify 4 &&
	(($(total sends) == 2))'
check 'the initial communicator is freed before the shutdown' '
	ramify_job 2 "$programs/borrowed_communicator" before && ran_on_ramify 2'
test_expect_success LOCAL_SHUTDOWN 'or by a rank that was late, before the other shuts down' '
	ramify_job 2 "$programs/borrowed_communicator" late && ran_on_ramify 2'

for level in multiple serialized; do
	test_expect_success LOCAL_SHUTDOWN "a rank shuts down and starts again alone, $level" "
		RAMIFY_RAISE_THREAD_LEVEL=0 ramify_job 3 '$programs/staggered_shutdown' $level &&
		ran_on_ramify 9 && ! says 'nobody received'"
done

# mixed_job_says PATTERN: rank 1 runs on stock, so the job hangs until it is ended.
mixed_job_says() {
	# shellcheck disable=SC2086 # MPIEXEC may carry arguments
	timeout -k 10 "${time_limit:-120}" $MPIEXEC -n 1 "$ramify" run "$programs/early_sizes" : \
		-n 1 nice "$programs/early_sizes" >output 2>&1 </dev/null &
	while ! says "$1" && kill -0 $!; do
		sleep 0.1
	done
	kill $!
	wait $!
	says "$1"
}

check 'a job in which only some ranks run on Ramify says so' '
	mixed_job_says "rank 0: warning: .*If they run on the stock backend, the job will hang"'
check 'and so does its hang report' '
	RAMIFY_WATCHDOG=0.2 mixed_job_says "pending: the start of StarPU-MPI on some ranks.* not run on Ramify"'

test_done
