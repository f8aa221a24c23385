# shellcheck shell=bash
# Sourced by `run`: its measurements. Each prints one figure, for the backend that $layer names.

: "${ramify:?}" "${here:?}"
layer=

# on BED COMMAND...: BED is a number of ranks on this host, HOSTS@RATE or HOSTSxRANKS@RATE.
# $slow_host gives one host another rate.
on() {
	local shape=${1%@*}
	if [[ $1 == *@* ]]; then
		[[ $shape == *x* ]] || shape+=x1
		"$here/netbed" -H "${shape%x*}" -p "${shape#*x}" -r "${1#*@}" ${slow_host:+-s "$slow_host"} \
			-t 300 -- "${@:2}"
	else
		# Open MPI decides by itself whether to yield.
		# shellcheck disable=SC2086 # MPIEXEC may carry arguments
		env -u OMPI_MCA_mpi_yield_when_idle timeout -k 5 300 ${MPIEXEC:-mpiexec} -n "$@"
	fi </dev/null
}

# launch BED PROGRAM...: one that is built for the stock backend. $preload is for the ranks alone.
launch() {
	local launcher=("$ramify" run)
	[[ $layer == stock ]] && launcher=()
	on "$1" env ${preload:+"LD_PRELOAD=$preload"} "${launcher[@]}" "${@:2}"
}

# mode BED ARG...: the last median of `ramify bench`.
mode() {
	on "$1" "$ramify" bench "${@:2}" --layer "$layer" --csv |
		awk -F, 'NF == 10 && $1 != "mode" { figure = $9 } END { if (figure == "") exit 1; print figure }'
}

# one_round BED ARG...
one_round() {
	mode "$@" --warmup 0 --repeat 1
}

# multicast BED SIZE [FLAG]
multicast() {
	local tree=auto
	[[ $layer == stock ]] && tree=flat
	mode "$1" multicast "$tree" --sizes "${@:2}" --warmup 1 --repeat 3
}

# fetch BED SIZE: the stock backend cannot, so its owner is told who asks.
fetch() {
	if [[ $layer == stock ]]; then
		multicast "$@" --ready
	else
		mode "$1" fetch --sizes "$2" --warmup 1 --repeat 3
	fi
}

# slow_graph KIND TILES
slow_graph() {
	STARPU_SCHED=prio one_round 16@50mbit graph "$1" --count "$2" --sizes 512KiB --time 20ms
}

# sum LABEL: of the figures with that label.
sum() {
	awk -v label="$1:" -v OFMT=%.9g '$1 == label { n++; sum += $2 } END { if (!n) exit 1; print sum }'
}

# program NAME BED ARG...: one of programs/.
program() {
	launch "$2" "$PROGRAMS/$1" "${@:3}" | sum seconds
}

# past_slow_host BED SIZE: until the others have a multicast, where rank 2 has a tenth of the rate.
past_slow_host() {
	local rate=${1#*@}
	slow_host=3:$((${rate%mbit} * 100))kbit \
		program tiles "$1" stream "$(numfmt --from=iec-i "${2%B}")" 1 2
}

# graph BED ARG...
graph() {
	STARPU_SCHED=prio program graph "$@"
}

# graph_sends BED ARG...: the MPI sends of all ranks together.
graph_sends() {
	STARPU_SCHED=prio preload=$PROGRAMS/count_sends.so launch "$1" "$PROGRAMS/graph" "${@:2}" |
		sum sends
}

# with_blas FOLDER COMMAND...: the kernels' speed decides how much the transfers count, so it is not
# left to Debian's alternatives.
with_blas() {
	local folders=(/usr/lib/*/"$1")
	LD_LIBRARY_PATH=${folders[0]}${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} "${@:2}"
}

# solver BED ARG...
solver() {
	with_blas openblas-serial program solver "$@"
}

debian_program=$(echo /usr/lib/*/starpu/mpi/mpi_cholesky)

has_debian_cholesky() {
	[[ -x $debian_program && $(ldd "$debian_program") == *libstarpumpi-$STARPU_API.* ]]
}

# debian_cholesky BED SIZE
debian_cholesky() {
	with_blas blas launch "$1" "$debian_program" -size "$2" -nblocks 16 |
		awk '/^Computation time \(in ms\):/ { found = 1; print $NF / 1000 } END { exit !found }'
}

# check_debian_cholesky BED SIZE: it prints nothing, and fails unless the program's own check passes.
check_debian_cholesky() {
	local output
	if ! output=$(with_blas openblas-serial launch "$1" "$debian_program" -size "$2" -nblocks 16 \
		-check 2>&1) || [[ $output != *'comparing results'* || $output == *'Error['* ]]; then
		tail -n 20 <<<"$output" >&2
		return 1
	fi
}
