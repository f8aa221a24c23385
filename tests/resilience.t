#!/bin/bash
test_description="Limits hold, hangs explain themselves, and a lost rank ends the job"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"
calibrate_starpu

program=$BUILD/tests/resilience/trouble

trouble() {
	ramify_job 4 "$program" "$@"
}

# with_one_rank VARIABLE...: the tour, with these set on the last rank alone.
with_one_rank() {
	job 3 "$ramify" run "$program" tour : -n 1 env "$@" "$ramify" run "$program" tour
}

for tree in $trees; do
	check "early multicasts are declined and fetched, $tree" "
		RAMIFY_EARLY_LIMIT=1M RAMIFY_TREE=$tree trouble early 40 && ((\$(total declined) > 0))"
done
check 'within the default limit, nothing is declined' '
	RAMIFY_EARLY_LIMIT= trouble early 40 && (($(total declined) == 0)) &&
	(($(total peak_early_bytes) > 0))'
check 'blocked senders get through, with at most one warning a rank' '
	RAMIFY_EARLY_LIMIT=64K trouble ring 200 && says "exceeding RAMIFY_EARLY_LIMIT .* with tag 7" &&
	test -z "$(grep -o "rank .: warning" output | sort | uniq -d)"'

reports_the_mismatch() {
	says "rank 0: pending: send to rank 1, tag 7, 1000 bytes, age [0-9.]+ s$" &&
		says "rank 1: pending: receive from rank 0, tag 8, 2000 bytes, age [0-9.]+ s; handle \(3, -4\)$" &&
		says "rank 1: pending: unmatched arrival from rank 0, tag 7, 1000 bytes, age [0-9.]+ s" &&
		says "rank 1: hang report \($1\): 0 sends, 1 receives, 0 relays, 1 unmatched"
}

check 'no report unless asked' 'trouble mismatch && ! says pending'
check 'a report on a signal' 'trouble mismatch 1 && reports_the_mismatch signal'
check 'a report from the watchdog' '
	RAMIFY_WATCHDOG=400ms trouble mismatch && reports_the_mismatch RAMIFY_WATCHDOG'
check 'the signal can be left alone' '
	RAMIFY_REPORT_SIGNAL=none fails_with "User defined signal 2" trouble mismatch 1 &&
	! says pending'

# The message has 128 MiB.
check 'a paused relay loses nothing, and its parent holds little' '
	RAMIFY_TREE=chain RAMIFY_RELAY_LIMIT=4M trouble pause 1 &&
	says "rank 1: pending: relay from rank 0, tag 7, 134217728 bytes, .* left for rank 2" &&
	(($(awk "/^grew by/ && \$3 < 32" output | wc -l) == 4))'
check 'a killed relay ends the job' '
	RAMIFY_TREE=chain fails_with "[Kk]illed" trouble kill 1 && ! ran_on_ramify 1'

check 'ranks with different wire protocols are told so, once' '
	$MPICC -shared -fPIC "$SOURCE/tests/resilience/next_version.c" -o next_version.so &&
	fails_with "rank 0 speaks wire protocol [0-9]+, but rank 3 speaks" \
		with_one_rank LD_PRELOAD=./next_version.so && (($(grep -c speaks output) == 1))'
check 'ranks that disagree on the cache are warned' '
	with_one_rank STARPU_MPI_CACHE=0 && says "STARPU_MPI_CACHE is off on rank 3, but not on rank 0"'
check 'ranks need not agree on options' '
	with_one_rank RAMIFY_TREE=chain RAMIFY_CHUNK_SIZE=4K RAMIFY_EARLY_LIMIT=1 RAMIFY_RELAY_LIMIT=1 \
		RAMIFY_PROGRESS=thread RAMIFY_STATS=1'

test_done
