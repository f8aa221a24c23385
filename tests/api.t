#!/bin/bash
test_description="The engine works through ramify.h, without StarPU"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"

export RAMIFY_STATS=1
api=$BUILD/tests/api

check 'transfers, cancellations and refusals' '
	job 6 "$api/transfers" && was_relayed &&
	says "rank 1 sent 524301 bytes with tag 7, but the receive holds 50 bytes" &&
	says "rank 6 \(tag 0\) is out of range"'
check 'the same in small chunks' 'RAMIFY_CHUNK_SIZE=1k job 6 "$api/transfers" && was_relayed'
check 'the same without MPI_THREAD_MULTIPLE, directly and with one warning' '
	job 6 "$api/transfers" serialized && (($(total relayed_bytes) == 0)) &&
	(($(grep -c "multicast trees are off" output) == 1))'
check 'a payload that follows its manifest at once is not stored on the way' '
	RAMIFY_EARLY_LIMIT=none measuring_memory job 3 "$BUILD/tests/exchange/memory" && ! says warning'
check 'the network is measured by its best pair of hosts' 'job 8 "$api/calibration"'
check 'switches come from Slurm or from the option, which names a host that it lacks' '
	job 8 "$api/switches" && (($(grep -c "RAMIFY_SWITCHES does not name the host n4" output) == 1))'
check 'a bad option on one rank fails them all' '
	fails_with "RAMIFY_TREE cannot be .oak." \
		job 3 "$api/lifetime" : -n 1 env RAMIFY_TREE=oak "$api/lifetime" &&
	says "returned -3"'
check 'MPI_Finalize closes the contexts that are open' 'job 4 "$api/lifetime" && ran_on_ramify 8'
check 'ranks may have opened those in opposite orders' 'job 3 "$api/closing_order" && ran_on_ramify 6'
check "one stays open for the program's destructor that was set after it" '
	MALLOC_PERTURB_=165 job 3 "$api/closing_order" hook && ran_on_ramify 6'
check 'MPI_Finalize may find the progress thread inside MPI' 'job 2 "$api/busy_finalize"'
check 'a blocked callback holds up neither its subtree nor new sends, and others keep their order' '
	RAMIFY_TREE=chain job 4 "$api/blocked_callback" relay && was_relayed'

# reports_callback REASON [LEVEL]: the callback returns only when the report is in the file.
reports_callback() {
	job 1 "$api/blocked_callback" "$@" && cat report >output &&
		says "pending: a callback has been running for [0-9.]+ s; 1 completions wait for it" &&
		says "pending: receive from rank 0, tag 9," && says "hang report \($1\)"
}

for level in multiple serialized; do
	check "a blocked callback is reported on a signal, $level" "reports_callback signal $level"
	check "a blocked callback is reported by the watchdog, $level" "
		RAMIFY_WATCHDOG=200ms reports_callback RAMIFY_WATCHDOG $level"
done
check 'groups agree with those of MPI' 'job 6 "$api/group_oracle"'
check 'groups take multicasts, refuse bad input and outlive their context' '
	job 6 "$api/groups" && was_relayed && says "ramify_group_create: member 3 is repeated" &&
	says "a stride of 0 does not lead" && says "the groups are of different contexts"'
check 'the example runs' '
	job 6 "$BUILD/examples/multicast" && (($(grep -c "received: hello, odd ranks" output) == 3))'

test_done
