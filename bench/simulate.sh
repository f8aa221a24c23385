# shellcheck shell=bash
# Sourced by the scripts that run programs in the StarPU for SimGrid that is in $directory. They set
# $work to a scratch directory.

repository=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
# shellcheck disable=SC2034 # for those scripts
program_source=$repository/bench/programs/simulated.c

# build_programs FILE: as $work/stock and $work/ramify.
build_programs() {
	local flags

	read -ra flags < <(PKG_CONFIG_PATH=${directory:?}/prefix/lib/pkgconfig \
		pkg-config --cflags --static --libs starpumpi-1.4)
	flags=(-O1 -iquote "$repository/tests" "$1" "${flags[@]}")
	if ! { smpicc -L"$directory/stock" "${flags[@]}" -o "$work/stock" &&
		smpicc "${flags[@]}" -o "$work/ramify"; } 2>"${work:?}/log"; then
		cat "$work/log" >&2
		return 1
	fi
}

# platform NODES SWITCHES GBITS: full-duplex links of 1 us. A switch's uplink has a quarter of the
# rate of all its nodes' links. SLOW_NODE names a node whose link has a tenth of the rate.
platform() {
	awk -v nodes="$1" -v each=$(($1 / $2)) -v rate="$3" -v slow="${SLOW_NODE:--1}" '
		function link(name, gbits) {
			printf "<link id=\"%s\" bandwidth=\"%gGbps\" latency=\"1us\"", name, gbits
			print " sharing_policy=\"SPLITDUPLEX\"/>"
		}
		function hop(name, direction) {
			return "<link_ctn id=\"" name "\" direction=\"" direction "\"/>"
		}
		BEGIN {
			print "<?xml version=\"1.0\"?>"
			print "<!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">"
			print "<platform version=\"4\">\n<AS id=\"cluster\" routing=\"Full\">"
			for (i = 0; i < nodes; i++)
				print "<host id=\"n" i "\" speed=\"1Gf\"/>"
			for (i = 0; i < nodes; i++)
				link("l" i, i == slow ? rate / 10 : rate)
			for (i = 0; i < nodes / each; i++)
				link("u" i, rate * each / 4)
			for (i = 0; i < nodes; i++)
				for (j = i + 1; j < nodes; j++) {
					from = int(i / each); to = int(j / each)
					uplinks = from == to ? "" : hop("u" from, "UP") hop("u" to, "DOWN")
					printf "<route src=\"n%d\" dst=\"n%d\">%s</route>\n", i, j,
						hop("l" i, "UP") uplinks hop("l" j, "DOWN")
				}
			print "</AS>\n</platform>"
		}'
}

# launch BACKEND NODES SWITCHES GBITS ARGUMENT...: on nodes of 24 cores. Ranks are dealt to the
# switches in turn.
launch() (
	local each=$(($2 / $3)) i

	platform "$2" "$3" "$4" >"$work/platform.xml"
	for ((i = 0; i < $2; i++)); do
		echo "n$((i % $3 * each + i / $3))"
	done >"$work/hosts"
	export RAMIFY_SWITCHES=
	for ((i = 0; i < $2; i += each)); do
		RAMIFY_SWITCHES+="n[$i-$((i + each - 1))];"
	done
	export STARPU_PERF_MODEL_DIR=$directory/tree/tools/perfmodels/sampling STARPU_HOSTNAME=sirocco \
		STARPU_NCUDA=0 STARPU_NOPENCL=0 STARPU_SCHED=prio STARPU_SILENT=1
	unset TEST_LOGS # or starpu_smpirun takes this for one of StarPU's own tests
	ulimit -s 512
	timeout "${time_limit:-3600}" "$directory/prefix/bin/starpu_smpirun" -platform "$work/platform.xml" \
		-hostfile "$work/hosts" -np "$2" "$work/$1" "${@:5}" --cfg=network/model:CM02 \
		--cfg=network/TCP-gamma:0 --cfg=network/crosstraffic:0 --log=root.thres:error </dev/null
)

# simulate: as launch, and print the program's seconds.
simulate() {
	launch "$@" >"$work/log" 2>&1 && sed -n 's/^seconds: //p' "$work/log" | grep . && return
	grep -v print_thread_level "$work/log" | tail -n 20 >&2
	return 1
}
