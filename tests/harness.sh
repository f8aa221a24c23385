# shellcheck shell=bash
# Sourced by every *.t script, after it has set test_description. tests/local.mk sets the variables.
# Each test runs in a scratch directory; what its commands print goes to the script's log.

exec 8>&2
HARNESS_ACTIVE=1 # sharness then leaves no summary files behind
# shellcheck source=/dev/null
. "$SHARNESS"

unset "${!RAMIFY_@}" MAKEFLAGS MAKELEVEL
[[ -z ${EARLY_LIMIT:-} ]] || export RAMIFY_EARLY_LIMIT=$EARLY_LIMIT # for `make check-tiny-limits`
export LC_ALL=C STARPU_HOME=$PWD/starpu-home
# shellcheck source=build-aux/job-environment.sh
. "$SOURCE/build-aux/job-environment.sh"
# No test needs the PCI devices, and looking for them takes a third of a short job's processor time.
export HWLOC_COMPONENTS=-pci,-linuxio HWLOC_PLUGINS_PATH=/nonexistent

ramify=$BUILD/ramify trees='flat chain binary binomial circulant'

# check TITLE CODE: a test, which passes if the code succeeds.
check() {
	test_expect_success "$@"
}

# run COMMAND...: keep its output in the file `output`, and its exit status in $status.
# A hang ends with status 124.
run() {
	status=0
	timeout --verbose -k 10 "${time_limit:-120}" "$@" >output 2>&1 </dev/null || status=$?
	{
		echo "--- $* (status $status, ${SECONDS}s into the script)"
		tail -n 60 output | cut -c -300
	} >&8
	return "$status"
}

# job RANKS PROGRAM...
job() {
	# shellcheck disable=SC2086 # MPIEXEC may carry arguments
	run $MPIEXEC -n "$@"
}

# ramify_job RANKS PROGRAM...: behind the launcher, with statistics.
ramify_job() {
	RAMIFY_STATS=1 job "$1" "$ramify" run "${@:2}"
}

# measuring_memory RUNNER...: the address sanitizer would otherwise hold on to what is freed, and the
# thread sanitizer's long history would still be filling.
measuring_memory() {
	ASAN_OPTIONS=${ASAN_OPTIONS:-}:quarantine_size_mb=0:detect_stack_use_after_return=0 \
		TSAN_OPTIONS=${TSAN_OPTIONS:-}:history_size=2 "$@"
}

# ranks_of NAME: what a program in tests/backend asks for.
ranks_of() {
	sed -n '1s|^/\* ranks: \([0-9]*\)\..*|\1|p' "$SOURCE/tests/backend/$1.c"
}

# says PATTERN: the last command printed it.
says() {
	grep -Eq -e "$1" output
}

# gave_up: the last command failed by itself. The status cannot tell: a killed rank also gives 137.
gave_up() {
	((status != 0)) && ! says 'timeout: sending signal'
}

# fails_with PATTERN RUNNER...: the command gives up with this message, and does not hang.
fails_with() {
	! "${@:2}" && gave_up && says "$1"
}

# total KEY [LABEL]: the sum of a counter over the ranks' statistics, or the lines with that label.
total() {
	grep -o "\[${2:-ramify}\] .*" output | grep -o " $1=[0-9]*" |
		awk -F= '{ sum += $2 } END { printf "%.0f\n", sum }'
}

# ran_on_ramify RANKS: at least that many ranks shut the backend down.
ran_on_ramify() {
	(($(grep -c '\[ramify\] rank=' output) >= $1))
}

was_relayed() {
	(($(total multicasts) > 0 && $(total relayed_bytes) > 0))
}

# origin_sent LOG MIB OF: rank 0 sent MIB MiB where direct sends take OF. On a busy machine it may stand
# in for a relay, and then sends more. Sets $sent_mib as summaries round it, and $sent_share.
origin_sent() {
	local bytes adoptions

	read -r bytes adoptions < <(sed -nE 's/.*\] rank=0 .* sent_bytes=([0-9]+) .* adoptions=([0-9]+) .*/\1 \2/p' "$1")
	# shellcheck disable=SC2034 # for the tests
	read -r sent_mib sent_share < <(awk -v bytes="$bytes" -v of="$3" \
		'BEGIN { print int(10 * bytes / 2^20 + 0.5) / 10, bytes / 2^20 / of }')
	((bytes == $2 << 20 || (adoptions > 0 && bytes > $2 << 20)))
}

# For multicasts that come before their receives. A rank relays only what it has room for, so under
# `make check-tiny-limits` it must decline them instead.
was_relayed_early() {
	was_relayed || { [[ ${EARLY_LIMIT:-} ]] && (($(total multicasts) > 0 && $(total declined) > 0)); }
}
