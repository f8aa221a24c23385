#!/bin/bash
test_description="What only newer front ends of StarPU offer works on Ramify"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"
# shellcheck source=tests/installed.sh
. "$SOURCE/tests/installed.sh"
calibrate_starpu

# offers TEXT: StarPU's own source decides, so that a feature which configure has missed fails.
offers() {
	grep -rqw "$1" "$STARPU_SOURCE"/{include,mpi/include,mpi/src}
}

# passes NAME RANKS
passes() {
	{ [[ -f $1 ]] || build_with "starpumpi-$STARPU_API" "$MPICC" -D_GNU_SOURCE -pthread \
		-iquote "$SOURCE/src" -iquote "$SOURCE/tests" "$SOURCE/tests/seam/$1.c" -o "$1"; } &&
		ramify_job "$2" "./$1" && ran_on_ramify "$2"
}

! offers starpu_data_dup_ro_get || test_set_prereq COPIES
! offers starpu_mpi_wait_for_all_in_ctx || test_set_prereq CONTEXTS
! offers STARPU_MPI_MEM_LATE || test_set_prereq LATE
! offers 'size_t starpu_vector_get_nx' || test_set_prereq WIDE

check COPIES 'a read-only copy is multicast' \
	'RAMIFY_TREE=binomial passes read_only_copy 4 && was_relayed'
check CONTEXTS "waiting in a context awaits requests and its tasks, but not another's" \
	'passes context_wait 2'
check WIDE 'an exchange describes dimensions of over 32 bits' 'passes wide_shape 1'
for tree in flat binomial; do
	check LATE "STARPU_MPI_MEM_LATE gives a receive no memory before its message comes, $tree" \
		"STARPU_MPI_MEM_LATE=1 RAMIFY_TREE=$tree passes late_memory 4"
done

test_done
