#!/bin/bash
test_description="Long runs neither grow nor hang"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"
calibrate_starpu

check 'memory is flat over 20 minutes and ten million messages' '
	time_limit=7200 RAMIFY_EARLY_LIMIT=256K RAMIFY_TREE=binomial \
		ramify_job 4 "$BUILD/tests/resilience/marathon" 1200 1e7 && was_relayed'
check 'a relay is paused for ten seconds' '
	RAMIFY_TREE=chain ramify_job 4 "$BUILD/tests/resilience/trouble" pause 10 &&
	(($(awk "/^grew by/ && \$3 < 96" output | wc -l) == 4))'

# repeat NAME: the run's number is the seed of those programs that take one.
repeat() {
	for ((seed = 1; seed <= 200; seed++)); do
		ramify_job "$(ranks_of "$1")" "$BUILD/tests/backend/$1" "$seed" || return
	done
}

for name in threads callback_tasks random_graph; do
	check "$name, 200 times" "repeat $name"
done

test_done
