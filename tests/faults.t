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

# list_sites OUTPUT: lines of SOURCE_LINE SITE. Behind allocate() and its kin, it is their callers
# that differ.
list_sites() {
	local call caller line
	sed -n 's/^site: //p' "$1" | while read -r call caller; do
		line=$(line_at "$call") || continue
		# A tail call from StarPU's front end returns to us, but is not ours.
		sed -n "${line#*:}p" "$SOURCE/${line%:*}" | grep -q '^ *_starpu_mpi_' && continue
		case $line in
		src/util/memory.c*) echo "$(line_at "$caller" || echo "$line") $call $caller" ;;
		*) echo "$line $call" ;;
		esac
	done | sort -u
}

# function_at LINE: from the source, which the compiler's inlining does not blur.
function_at() {
	sed -n "1,${1#*:}s/^[a-z][^(]*[ *]\([a-z_0-9]*\)(.*/\1/p" "$SOURCE/${1%:*}" | tail -n 1
}

# concerns_a_peer LINE: all of the data path does, but for its set-up and what concerns every rank.
concerns_a_peer() {
	case ${1%:*}:$(function_at "$1") in
	*_init | *:engine_create | *:fence_start | *:flush_start | *:take_survey) false ;;
	src/engine/* | src/schedule/* | src/link/mpi_link.c:send_* | src/link/mpi_link.c:receive_*) ;;
	*) false ;;
	esac
}

# Timing decides whether a tour passes some sites, so several tours are compared.
survey() {
	local tours=5 tour
	for ((tour = 0; tour < tours; tour++)); do
		sabotaged_tour && cp output "tour-$tour" || return
	done
	for ((tour = 0; tour < tours; tour++)); do
		list_sites "tour-$tour"
	done | sort | uniq -c >counts
	sed -n "s/^ *$tours //p" counts >steady
	sed "/^ *$tours /d; s/^ *[0-9]* //" counts >occasional
}

# reaches SITE: tour until it has been sabotaged. The tours that miss it must pass.
reaches() {
	local tour
	for ((tour = 0; tour < 100; tour++)); do
		FAIL_AT=$1 sabotaged_tour
		says '^sabotaged' && return
		((status == 0)) || return
	done
	echo "no tour reached the site $1" >&8
	false
}

# fails_at LINE SITE
fails_at() {
	reaches "$2" || return
	grep -h 'ramify: ' output | grep 'error:' | sed "s|^|$1 |" >>messages
	gave_up && (($(grep -c 'ramify: .*error: ' output) == 1)) &&
		says 'ramify: (rank 3: )?error: (out of memory|MPI_[A-Za-z_]+ failed: .*[Ii]nternal)' &&
		{ ! concerns_a_peer "$1" || says 'rank 3: error: .*\(peer [0-3](, tag 7)?\)'; }
}

check 'the tour passes, and always has many sites' '
	build_saboteur && survey && (($(wc -l <steady) > 80))'

# `make check-faults` takes every site.
stride=${FAULT_STRIDE:-12}
awk -v stride="$stride" 'NR % stride == 0' steady >chosen
((stride > 1)) || cat occasional >>chosen
while read -r line site <&3; do
	check "a failure at $line" "fails_at $line '$site'"
done 3<chosen
cat messages >&8

test_done
