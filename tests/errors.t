#!/bin/bash
test_description="Mistakes end the job with their cause, and never hang it"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"
calibrate_starpu

misuse() {
	ramify_job 2 "$BUILD/tests/backend/misuse" "$@"
}

check 'the program passes when it makes no mistake' 'misuse sizes 100 100 late'

for sizes in '101 100' '1000000 100' '1 0'; do
	for timing in prompt late; do
		check "sizes $sizes, with a $timing receive" "fails_with \
			'size mismatch: rank 0 sent ${sizes% *} bytes with tag 7, .* holds ${sizes#* } bytes' \
			misuse sizes $sizes $timing"
	done
done

check 'a send beyond the last rank' '
	fails_with "cannot send to rank 2 with tag 7: out of range" misuse send 2'
check 'a receive from a negative rank' '
	fails_with "cannot receive from rank -7 with tag 7: out of range" misuse receive -7'
check 'a send to MPI_ANY_SOURCE' 'fails_with "StarPU-MPI has no MPI_ANY_SOURCE" misuse send any'
check 'a receive from it' 'fails_with "StarPU-MPI has no MPI_ANY_SOURCE" misuse receive any'
check 'a receive from MPI_PROC_NULL' 'fails_with "may name MPI_PROC_NULL" misuse receive null'
check 'a synchronous send to it' 'fails_with "may name MPI_PROC_NULL" misuse issend null'
check 'a sparse matrix that is shorter than its handle' '
	fails_with "size mismatch: rank 0 sent 13 bytes .* holds 18 bytes" misuse sparse'
check "a rank for which StarPU's cache has no room" '
	fails_with "cache cannot go on.* set STARPU_MPI_CACHE=0" \
		ramify_job 3 "$BUILD/tests/backend/partial_start" beyond'
check 'a callback that blocks' 'fails_with "called from a communication callback" misuse block'
check 'a message that nobody receives' '
	misuse send 1 && says "nobody received the 1 bytes that rank 0 sent with tag 7"'
check 'a bad option, without the launcher' '
	RAMIFY_TREE=oak fails_with "RAMIFY_TREE cannot be .oak.: it takes auto, flat" job 2 \
		env LD_PRELOAD="$BUILD/src/.libs/libstarpumpi-$STARPU_API.so" "$BUILD/tests/backend/misuse"'

# with_impostor SYMBOL: run a program that has, beside StarPU-MPI, a library with that symbol.
with_impostor() {
	echo "void $1(void) {}" >impostor.c && echo 'int main(void) { return 0; }' >main.c &&
		cc -shared -fPIC impostor.c -o libimpostor.so &&
		$MPICC main.c -Wl,--no-as-needed ./libimpostor.so "$BUILD/src/.libs/libstarpumpi-$STARPU_API.so" \
			-o program && run "$ramify" run ./program
}

check 'one more library is fine' 'with_impostor unrelated'
check 'two StarPU libraries' '
	fails_with "two different StarPU libraries.*libimpostor" with_impostor starpu_get_version'
check 'two StarPU-MPI libraries' '
	fails_with "two different StarPU-MPI libraries.*libimpostor" \
		with_impostor starpu_mpi_get_communication_tag'
check 'two MPI libraries' '
	fails_with "two different MPI libraries.*libimpostor" with_impostor PMPI_Comm_rank'

test_done
