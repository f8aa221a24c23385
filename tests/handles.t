#!/bin/bash
test_description="Handles are exchanged and fetched through ramify_starpu.h"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"
calibrate_starpu

export RAMIFY_STATS=1
programs=$BUILD/tests/exchange

check 'exchanges are ordered with tasks' '
	RAMIFY_TREE=chain job 4 "$programs/handles" && was_relayed && ! says warning &&
	says "has 524301 bytes, but the maker.s has 99" && says "for rank 2 has no value"'
check 'the same without MPI_THREAD_MULTIPLE' 'job 4 "$programs/handles" serialized'
check 'the end of the job completes an exchange that had to wait for its name' '
	job 2 "$programs/last_minute" && ! says warning'
check 'a shutdown waits for a name that other traffic overtakes' '
	job 2 "$programs/last_minute" slow && ! says warning'
check "no tag of the program's matches the traffic of an exchange" '
	job 2 "$programs/own_tags" && ! says warning'
check 'a fetch gets the version of its place in submission order, or says why not' '
	job 6 "$programs/fetch" && ! says warning &&
	says "rank 1: .*cannot fetch tag 12345 from rank 2: it has no handle with that tag" &&
	says "tag 1000 from rank 2: .* another rank" && says "tag 1001 from rank 2: .* never been given" &&
	says "tag 3000 from rank 0: .* is partitioned"'
check 'a fetch of a handle that is being unregistered gets its data or an error' '
	job 2 "$programs/unregistered" && ! says warning &&
	says "tag 8 from rank 0: its handle with that tag is being unregistered" &&
	says "tag 9 from rank 0: it has no handle with that tag"'
check 'a fetch takes the handle of its communicator where several have the tag' '
	job 2 "$programs/shared_tag" && ! says warning && says "it has several handles with that tag"'
check 'a program in which StarPU comes first is told that its fetches cannot tell' '
	starpu=$(pkg-config --variable=libdir "starpu-$STARPU_API")/libstarpu-$STARPU_API.so &&
	job 6 env LD_PRELOAD="${LD_PRELOAD:-} $starpu" "$programs/fetch" ready &&
	says "link the shared libstarpumpi before libstarpu"'
check 'an owner serves a handle that is ready with one multicast' '
	job 6 "$programs/fetch" ready && (($(total multicasts) == 1))'
check 'a fetch that meets an exchange is told so' '
	fails_with "disagree on whether to exchange or to fetch" job 6 "$programs/fetch" disagree'
if [[ $STARPU_API != 1.3 ]]; then
	check "handles arrive that add up to more than StarPU's throttle allows" '
		STARPU_MPI_MEM_THROTTLE=1 STARPU_LIMIT_CPU_MEM=16 job 2 "$programs/throttled"'
fi

test_done
