#!/bin/bash
test_description="Each MPI call and allocation fails in turn, and one message names the cause"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"
calibrate_starpu

program=$BUILD/tests/resilience/trouble backend=$BUILD/src/.libs/libstarpumpi-$STARPU_API.so
export RAMIFY_TREE=circulant RAMIFY_CHUNK_SIZE=64K RAMIFY_EARLY_LIMIT=600K RAMIFY_STATS=1

# The three that are left alone report a failure, or return no code.
build_saboteur() {
	local functions
	functions=$(nm -Du "$backend" |
		awk '$2 ~ /^MPI_/ && $2 !~ /^MPI_(Abort|Error_string|Wtime)$/ { printf "SABOTAGE(%s) ", $2 }')
	$MPICC -D_GNU_SOURCE -DFUNCTIONS="$functions" -shared -fPIC \
		"$SOURCE/tests/resilience/saboteur.c" -o saboteur.so
}

sabotaged_tour() {
	job 3 env LD_PRELOAD="$backend" "$program" tour : \
		-n 1 env LD_PRELOAD="./saboteur.so $backend" "$program" tour
}

# line_at OFFSET: in our sources, or nothing: StarPU's front end is in the same library.
line_at() {
	addr2line -e "$backend" "$1" | grep -v starpu-source |
		grep -o 'src/[a-z/]*/[a-z_0-9]*\.[ch]:[0-9]*'
}

# Lines of SOURCE_LINE SITE. Behind allocate() and its kin, it is their callers that differ.
list_sites() {
	local call caller line
	sed -n 's/^site: //p' output | while read -r call caller; do
		line=$(line_at "$call") || continue
		# A tail call from StarPU's front end returns to us, but is not ours.
		sed -n "${line#*:}p" "$SOURCE/${line%:*}" | grep -q '^ *_starpu_mpi_' && continue
		case $line in
		src/util/memory.c*) echo "$(line_at "$caller") $call $caller" ;;
		*) echo "$line $call" ;;
		esac
	done | sort -u
}

# function_at LINE: from the source, which the compiler's inlining does not blur.
function_at() {
	sed -n "1,${1#*:}s/^[a-z][^(]*[ *]\([a-z_0-9]*\)(.*/\1/p" "$SOURCE/${1%:*}" | tail -n 1
}

# concerns_a_peer LINE: all of the data path does, but for its set-up and what awaits every rank.
concerns_a_peer() {
	case ${1%:*}:$(function_at "$1") in
	*_init | *:engine_create | *:fence_start | *:flush_start) false ;;
	src/engine/* | src/schedule/* | src/link/mpi_link.c:send_* | src/link/mpi_link.c:receive_*) ;;
	*) false ;;
	esac
}

# fails_at LINE SITE: a site that this run does not reach proves nothing, and is counted.
fails_at() {
	FAIL_AT=$2 sabotaged_tour
	says '^sabotaged' || return "$status"
	echo "$1" >>reached
	grep -h 'ramify: ' output | grep 'error:' | sed "s|^|$1 |" >>messages
	gave_up && (($(grep -c 'ramify: .*error: ' output) == 1)) &&
		says 'ramify: (rank 3: )?error: (out of memory|MPI_[A-Za-z_]+ failed: .*[Ii]nternal)' &&
		{ ! concerns_a_peer "$1" || says 'rank 3: error: .*\(peer [0-3](, tag 7)?\)'; }
}

check 'the tour passes, and has many sites' '
	build_saboteur && sabotaged_tour && list_sites >sites && (($(wc -l <sites) > 80))'

# `make check-faults` takes every site.
awk -v stride="${FAULT_STRIDE:-12}" 'NR % stride == 0' sites >chosen
while read -r line site <&3; do
	check "a failure at $line" "fails_at $line '$site'"
done 3<chosen
check 'most of them were reached' '
	cat messages >&8 && ((4 * $(wc -l <reached) >= 3 * $(wc -l <chosen)))'

test_done
