#!/bin/bash
test_description="Synchronised clocks find injected offsets and drifts"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"

for ranks in 1 2 6; do
	check "on $ranks ranks" '
		job "$ranks" "$BUILD/tests/api/clocks" && says "rank $ranks is out of range"'
done

test_done
