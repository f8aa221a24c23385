#!/bin/bash
test_description="A benchmark, for an idle machine: the cost of many outstanding requests"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"
calibrate_starpu

check 'a million cost at most twice as much each as 100,000' '
	time_limit=900 ramify_job 2 "$BUILD/tests/resilience/outstanding"'

test_done
