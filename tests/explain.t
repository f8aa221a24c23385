#!/bin/bash
test_description="ramify explain"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"
calibrate_starpu

explain() {
	run "$ramify" explain "$@"
}

# draws FILE: Graphviz takes it without a word, and its layout is left in `layout`.
draws() {
	dot -Tplain <"$1" >layout 2>complaints && test_cmp /dev/null complaints
}

# The example's command, then its output.
example() {
	sed -n '/^\$ .*RAMIFY_NETWORK_BANDWIDTH/,/^```/p' "$SOURCE/doc/tuning.md" | sed '$d' >example
	sed -n 's/^\$ //p' example >commands && PATH=$BUILD:$PATH run bash commands &&
		says "Predicted time" && sed 1,2d example | test_cmp - output
}

check "the manual's example prints what the manual says" example
check 'its picture has every rank, and enters each other host once' '
	draws tree.dot && (($(grep -c "^node" layout) == 16 && $(grep -c "^edge" layout) == 15)) &&
	(($(grep -c "^edge.*#1f5fa8" layout) == 3))'
check 'links that no variable fixes are said to be assumed' '
	RAMIFY_NETWORK_LATENCY=2us explain --size 64k --recipients 1 &&
	says "latency 2us, bandwidth 25Gbit/s \(assumed\)" && ! says "Within a host"'
check 'hosts of different sizes' '
	RAMIFY_TREE=chain explain --size 1.5MiB --recipients 6 --hosts "1, 4,2" && says "on 3 hosts" &&
	says "Between hosts +chain, to 2 ranks" && says "Within a host +chain, to 3 ranks" &&
	says "Within a host +chain, to 1 rank$"'
check 'an empty message, and a large job' '
	explain --size 0 --recipients 3 --dot "empty \$x.dot" && draws "empty \$x.dot" &&
	explain --size 1024GiB --recipients 10000 --hosts 100 && says "Between hosts .* to 99 ranks"'

# foretells TREE: the picture's bytes, eight times over, are those of a real run.
foretells() {
	local -x RAMIFY_TREE=$1 RAMIFY_HOST_LATENCY=1us RAMIFY_HOST_BANDWIDTH=10GB/s RAMIFY_LINK_STATS=1

	explain --size 4MiB --recipients 5 --hosts 1 --dot real.dot && draws real.dot &&
		sed -En 's/^ +([0-9]+) -> ([0-9]+) .*"([0-9]+) bytes.*/\1 \2 \3/p' real.dot |
		awk '{ print $1, $2, 8 * $3 }' | sort >foretold && test -s foretold &&
		job 6 "$ramify" run "$BUILD/examples/task_graph" &&
		sed -En 's/^\[ramify link\] from=(.*) to=(.*) logical.* bytes=([1-9].*)/\1 \2 \3/p' output |
		sort | test_cmp foretold -
}

for tree in auto circulant; do
	check "a job takes the links that it names, $tree" "foretells $tree"
done

# refuses PATTERN ARG...
refuses() {
	fails_with "$1" explain "${@:2}" && ((status == 2))
}

check '--help' 'explain --help && says "^Usage: ramify explain"'
check 'missing flags and values' '
	refuses "needs --size and --recipients" --size 1 && refuses "hosts needs a value" --hosts &&
	refuses "unknown flag .--sise." --sise 1 && refuses "unknown flag .-x." -xy &&
	refuses "unknown flag .-x." --size=1 -xy &&
	refuses "unexpected argument .4M." 4M'
check 'bad sizes and counts' '
	refuses "size cannot be .big." --size big --recipients 1 &&
	refuses "size cannot be .1025G." --size 1025G --recipients 1 &&
	refuses "recipients cannot be .0." --size 1 --recipients 0 &&
	refuses "recipients cannot be .2.5." --size 1 --recipients 2.5'
check 'hosts that do not hold the ranks' '
	(for hosts in 0 5 1,2 3,2 4, 2,,2 two; do
		refuses "there are 4 ranks" --size 1 --recipients 3 --hosts "$hosts" || exit
	done)'
check 'a bad option' 'RAMIFY_TREE=oak refuses "RAMIFY_TREE cannot be" --size 1 --recipients 1'
check 'a picture that cannot be written' '
	fails_with "cannot write the picture .no/x." explain --size 1 --recipients 1 --dot no/x &&
	fails_with "No space left" explain --size 1 --recipients 1 --dot /dev/full'

test_done
