#!/bin/bash
test_description="Debian's prebuilt Cholesky runs on Ramify"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"
calibrate_starpu

cholesky=$(echo /usr/lib/*/starpu/mpi/mpi_cholesky)
if [[ ! -x $cholesky || $(ldd "$cholesky") != *libstarpumpi-$STARPU_API.* ]]; then
	skip_all="starpu-examples is not installed for StarPU $STARPU_API"
	test_done
fi

is_right() {
	ramify_job 9 "$cholesky" -size 1536 -nblocks 6 -check && ran_on_ramify 9 &&
		! says "[Ee]rror|incorrect"
}

time_limit=300
check 'it passes its own check on 9 ranks, which in memory send directly' '
	is_right && (($(total multicasts) > 0 && $(total relayed_bytes) == 0))'
check 'and with its tiles going down trees' 'RAMIFY_TREE=chain is_right && was_relayed'

test_done
