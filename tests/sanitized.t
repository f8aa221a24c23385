#!/bin/bash
test_description="No suppression hides a leaked MPI object, or a race on a buffer that MPI uses"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"
calibrate_starpu

# By this name it passes for a part of Ramify.
planted=$PWD/libramify-planted

# mpi_calls OPTION LIBRARY...: those that nm lists with this option.
mpi_calls() {
	nm -D "$@" | grep -o '\bMPI_[A-Z][a-z_]*$' | sort -u
}

# The calls that move data from rank to rank, start or end a request, or make an object.
unwatched_calls() {
	local transfers='I[a-z_]*$|[A-Z]?[Ss]end|M?[Rr]ecv|Mprobe|Start|Test|Wait|Request_free|Alloc_mem'
	local makers='Type_(contiguous|vector|indexed)|[A-Za-z_]*_(create|i?dup|split|init)'

	mpi_calls -u "$BUILD"/src/.libs/lib{ramify,starpumpi-"$STARPU_API"}.so |
		grep -E "^MPI_($transfers|$makers)" | grep -Ev '^MPI_(Init|Info_|Iprobe|Test_cancelled)' |
		comm -23 - <(mpi_calls --defined-only "$BUILD/preload.so")
}

# races FAULT FUNCTION: the report names the function that has the fault.
races() {
	fails_with 'ThreadSanitizer: data race' job 2 "$planted" "$1" && says " $2 "
}

check "Ramify's MPI calls have wrappers" 'unwatched_calls >output && ! grep . output >&8'

check 'a program that uses MPI rightly passes' '
	run $MPICC -g -O1 -fsanitize="$SANITIZERS" -iquote "$SOURCE/tests" \
		"$SOURCE/tests/sanitized/planted.c" $(pkg-config --cflags --libs "starpu-$STARPU_API") \
		-o "$planted" && job 2 "$planted" nothing'

for kind in communicator datatype group info keyval message request; do
	check "a leaked $kind fails" "fails_with 'leaked MPI $kind' job 2 \"\$planted\" $kind"
done

if [[ $SANITIZERS == thread ]]; then
	check 'reading a tile before it has arrived' 'races early_read move_tile'
	check 'writing a tile before it has left' 'races early_write move_tile'
	check 'forwarding a chunk before it has arrived' 'races early_forward forward_in_place'
	check 'reusing a chunk that one send of several still reads' 'races early_reuse forward_in_place'
	check 'receiving chunks that overlap by a byte' 'races overlap forward_in_place'
	check 'reading a slot that is posted again' 'races early_repost receive_in_a_ring'
	check 'packing into a buffer before it has left' 'races early_pack pack_and_probe'
	check 'unpacking a buffer before it has arrived' 'races early_unpack pack_and_probe'
	check "writing a posted buffer in StarPU's callback" 'races early_callback on_acquired'
else
	check 'freeing a buffer before its request is complete' '
		fails_with "AddressSanitizer: heap-use-after-free" job 2 "$planted" early_free'
fi

test_done
