#!/bin/bash
test_description="Synchronised clocks find injected offsets and drifts"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"

for ranks in 1 2 6; do
	check "on $ranks ranks" '
		job "$ranks" "$BUILD/tests/api/clocks" && says "rank $ranks is out of range"'
done

# The program thereby leaks the clock's communicator, which the sanitized builds report.
check 'a clock can be freed after MPI_Finalize' '
	{ job 1 "$BUILD/tests/api/clocks" late || says "leaked MPI communicator"; } &&
	says "^freed after MPI_Finalize"'

test_done
