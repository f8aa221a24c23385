#!/bin/bash
test_description="Nobody waits for a stopped rank, and the early limit gives way only to a deadlock"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"
calibrate_starpu
! $MPIEXEC --version | grep -Eq 'OpenRTE|Open MPI' || test_set_prereq OPEN_MPI

# passes NAME SCENARIO
passes() {
	ramify_job "$(ranks_of "$1")" "$BUILD/tests/backend/$1" "$2" && ran_on_ramify 2
}

went_round() {
	was_relayed && (($(total adoptions) > 0))
}

check 'a stopped recipient of direct sends' 'passes stopped before'
for tree in chain binary binomial circulant; do
	check "a relay that has stopped before the header, $tree" "
		RAMIFY_TREE=$tree passes stopped before && went_round"

	# The rate spreads the transfer out. A socket takes these segments without the other end's help.
	test_expect_success OPEN_MPI "a relay that stops midway, $tree" "
		OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo RAMIFY_HOST_BANDWIDTH=100mbit \
			RAMIFY_TREE=$tree RAMIFY_CHUNK_SIZE=16K passes stopped midway && went_round"
done
check 'stopped peers with full windows' 'passes stopped peers'
check 'stopped peers with full windows, where peers acknowledge' '
	RAMIFY_HOST_BANDWIDTH=10gbit passes stopped peers'

# held_at_most MIB: on each rank.
held_at_most() {
	(($(grep -o 'peak_early_bytes=[0-9]*' output | cut -d= -f2 | sort -n | tail -n 1) <= $1 << 20))
}

# keeps_to_limit SCENARIO [MIB]
keeps_to_limit() {
	RAMIFY_EARLY_LIMIT=${2:-16}M passes early_limit "$1" && (($(total declined) > 0)) &&
		held_at_most "${2:-16}" && ! says warning
}

# breaks_deadlock SCENARIO: by the 24 MiB on which the sender is blocked, and nothing else.
breaks_deadlock() {
	RAMIFY_EARLY_LIMIT=16M passes early_limit "$1" && held_at_most 40 &&
		says "rank 1: .*exceeding RAMIFY_EARLY_LIMIT .* with tag 8"
}

# Other MPIs do not show whether the program is waiting in them, so it is taken to be.
test_expect_success OPEN_MPI 'the limit holds while the receiver computes' 'keeps_to_limit receiver'
test_expect_success OPEN_MPI 'a receive that nobody waits for is no wait' 'keeps_to_limit posted'
test_expect_success OPEN_MPI 'the limit holds against headers' 'keeps_to_limit headers 1'
test_expect_success OPEN_MPI 'the limit holds while the receiver waits for a rank that computes' '
	keeps_to_limit third'
check 'the limit holds while the sender computes' 'keeps_to_limit sender'
check 'the limit holds while the sender runs a task' 'keeps_to_limit task'

check 'a blocked sender gets through to a receiver that chats' 'breaks_deadlock chat'
check 'a deadlock through a third rank is broken' 'breaks_deadlock cycle'
check 'so is one in which the sender waits for its handle' 'breaks_deadlock handle'
check 'so is one in which the receiver waits in MPI' 'breaks_deadlock mpi'
check 'so is one in which the receiver only polls' 'breaks_deadlock polling'
check 'so is one in which a task of the receiver waits' 'breaks_deadlock endless'
check 'a sender that blocks on each of many messages gets through' '
	RAMIFY_EARLY_LIMIT=64K passes early_limit each && says "exceeding RAMIFY_EARLY_LIMIT"'

check 'early data waits when memory runs out' '
	RAMIFY_EARLY_LIMIT=1G measuring_memory passes early_limit memory && (($(total declined) > 0)) &&
	! says warning'

test_done
