#!/bin/bash
test_description="Programs built for the stock backend run on Ramify"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"
calibrate_starpu

# passes NAME [ARG...]
passes() {
	ramify_job "$(ranks_of "$1")" "$BUILD/tests/backend/$1" "${@:2}" && ran_on_ramify 2
}

# As after installing Ramify's library in place of the stock one.
passes_without_launcher() {
	RAMIFY_STATS=1 job "$(ranks_of "$1")" \
		env LD_PRELOAD="$BUILD/src/.libs/libstarpumpi-$STARPU_API.so ${LD_PRELOAD:-}" \
		"$BUILD/tests/backend/$1" &&
		ran_on_ramify 2 && says 'multicast trees are off' && (($(total relayed_bytes) == 0))
}

for name in callback_tasks duplicate_recipient early_finalize early_sizes empty huge \
	interfaces late_relay mixed_bag outsiders overtake packed_interface requests restart \
	serialized_relay subset_wait threads twin_communicators two_groups uneven_bridge wait_for_all \
	wide_tags; do
	check "$name" "passes $name"
done
for name in null_recipient partial_start same_tag; do
	check "$name" "passes $name"
done
check 'short messages, direct and whole' 'RAMIFY_TREE=flat passes short_messages'
check 'short messages, relayed whole' '
	RAMIFY_TREE=chain RAMIFY_CHUNK_SIZE=1MiB passes short_messages && was_relayed'
check 'short messages, relayed in segments' '
	RAMIFY_TREE=circulant RAMIFY_CHUNK_SIZE=4KiB passes short_messages && was_relayed'
for step in pack unpack; do
	check "a multicast goes round a relay whose ${step}_data lasts" "
		RAMIFY_TREE=chain passes slow_packing $step && ((\$(total adoptions) > 0))"
done
check 'two_groups, asking for MPI_THREAD_MULTIPLE' 'passes two_groups multiple'
check early_leak 'measuring_memory passes early_leak'
for kind in matrix packed datatype; do
	check "strided_memory, $kind" "measuring_memory passes strided_memory $kind"
done

for tree in chain binary binomial circulant; do
	check "early_finalize, $tree" "RAMIFY_TREE=$tree passes early_finalize && was_relayed"
	for name in duplicate_recipient empty interfaces overtake packed_interface twin_communicators; do
		check "$name, $tree" "RAMIFY_TREE=$tree passes $name && was_relayed"
	done
	for name in late_relay serialized_relay; do
		check "$name, $tree" "RAMIFY_TREE=$tree passes $name && was_relayed_early"
	done
done

for policy in thread waiters workers; do
	for kind in transfer acquisition; do
		check "a relay whose $kind callback blocks, progress by $policy" "
			RAMIFY_TREE=chain RAMIFY_PROGRESS=$policy passes blocked_callback $kind && was_relayed &&
			says 'rank 1: pending: a callback has been running for [0-9.]+ s'"
	done
done

check 'MPI_Finalize closes the backend and a context that ranks opened in opposite orders' '
	RAMIFY_STATS=1 job 3 "$BUILD/tests/backend/beside_context" && ran_on_ramify 6'

check 'handshakes that other traffic overtakes' 'passes late_handshake'
check 'MPI_Finalize waits for one too' 'passes late_handshake finalize'

# StarPU 1.4 waits for all requests before it shuts the backend down.
check 'a shutdown waits for as long as one takes, and says so' '
	passes late_handshake long &&
	{ [[ $STARPU_API != 1.3 ]] || says "rank 1: warning: the shutdown is waiting .* rank 0"; }'

# ends_with PATTERN MISTAKE
ends_with() {
	fails_with "$1" job 3 "$BUILD/tests/backend/no_handshake" "$2" && ! says "is waiting"
}

check 'but not for one that was never sent' '
	ends_with "receive from rank 0 with tag 8 has found no match" receive'
check 'nor for a broadcast that a rank never started' '
	ends_with "another rank never started the first exchange" exchange'

# On a link that is said to be slow, later sends await their turn together.
check 'ready sends become multicasts' '
	RAMIFY_HOST_BANDWIDTH=100mbit passes ready_sends && was_relayed'

for policy in thread workers; do
	for name in callback_tasks ready_sends requests restart threads; do
		check "$name, progress by $policy" "RAMIFY_PROGRESS=$policy passes $name"
	done
	check "a random graph, progress by $policy" "RAMIFY_PROGRESS=$policy passes random_graph 0"
done

for name in callback_tasks restart serialized_relay subset_wait two_groups uneven_bridge; do
	check "$name without the launcher" "passes_without_launcher $name"
done
check 'the launcher can leave the thread level alone' '
	RAMIFY_RAISE_THREAD_LEVEL=off passes serialized_relay && says " trees=0 "'

# `make soak` asks for more seeds.
seed=0
while ((seed < ${SEEDS:-5})); do
	for tree in auto $trees; do
		check "random graph $((++seed)), $tree" \
			"RAMIFY_TREE=$tree passes random_graph $seed && ((\$(total multicasts) > 0))"
	done
done
check 'a random graph in small chunks' '
	RAMIFY_CHUNK_SIZE=1KiB RAMIFY_TREE=chain passes random_graph 0 && was_relayed'

first_processor() {
	sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status
}

# binds_to PATTERN VARIABLE...
binds_to() {
	run env -u STARPU_MPI_NOBIND -u STARPU_WORKERS_NOBIND "${@:2}" "$ramify" run \
		"$BUILD/tests/backend/binding" && says "^processors: $1\$"
}

check 'the progress thread is bound where StarPU says' '
	binds_to "[0-9]+" STARPU_MPI_THREAD_CPUID=0 && grep ^processors output >first &&
	binds_to "[0-9]+" STARPU_MPI_THREAD_CPUID=1 && ! grep -qxFf first output'
check 'STARPU_MPI_NOBIND leaves it unbound' '
	processors=$(env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc) &&
	binds_to "[0-9]+( [0-9]+){$((processors - 1))}" STARPU_MPI_NOBIND=1 STARPU_WORKERS_NOBIND=1'

# warns_of_sharing TIMES START [VARIABLE...]: StarPU chooses the workers, and may speak too.
warns_of_sharing() {
	job 3 env -u STARPU_NCPU -u STARPU_MPI_NOBIND -u STARPU_WORKERS_NOBIND -u STARPU_SILENT "${@:3}" \
		"$ramify" run "$BUILD/tests/backend/shared_core" "$2" && ! says 'already bound' &&
		(($(grep -c 'shares a core with .* set STARPU_RESERVE_NCPU=1' output) == $1))
}

check 'a job says once that the progress thread shares a core with a worker' 'warns_of_sharing 1 apart'
check 'but not after the remedy' 'warns_of_sharing 0 apart STARPU_RESERVE_NCPU=1'
check 'nor where starpu_mpi_init_conf reserves a core' 'warns_of_sharing 0 together'
check "it does if the thread is put on a worker's core" '
	warns_of_sharing 1 together STARPU_NCPU=1 STARPU_WORKERS_CPUID=0 STARPU_MPI_THREAD_CPUID=0 &&
	says "must name that one"'
check 'or if unbound workers are as many as the processors' '
	warns_of_sharing 1 apart STARPU_WORKERS_NOBIND=1 STARPU_NCPU=1 taskset -c "$(first_processor)"'

# With no helpers, callbacks run on the progress thread. On a loaded machine, an MPI that yields
# would keep that thread from reaching its naps.
check 'the progress thread spins on a core of its own, and naps without' '
	RAMIFY_PROGRESS=thread STARPU_MPI_NOBIND=0 STARPU_WORKERS_NOBIND=0 passes own_core &&
	says "rank 0: spins on 1$" && says "rank 1: spins on 1$" &&
	RAMIFY_PROGRESS=thread OMPI_MCA_mpi_yield_when_idle=0 passes own_core &&
	says "rank 0: naps" && says "rank 1: naps"'

test_done
