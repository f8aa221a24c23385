#!/bin/bash
test_description="StarPU-MPI's own tests and examples pass on Ramify"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"

suite=$BUILD/starpu-build
calibrate_starpu
export STARPU_NCPU=3 STARPU_SSILENT=1 # as StarPU runs them
time_limit=300

# on_ramify RANKS PROGRAM: a program that skips itself, with status 77, counts as failed.
on_ramify() {
	ramify_job "$1" "$suite/mpi/$2"
}

passes() {
	on_ramify "$@" && ran_on_ramify 1
}

mapfile -t programs <"$suite/ramify.suite"
check 'the suite was built' "((${#programs[@]} > 70))"

for program in "${programs[@]}"; do
	case $program in
	tests/policy_register_toomany)
		check "$program aborts, as it should" \
			"fails_with 'No unused policy' on_ramify 4 $program" ;;
	tests/policy_unregister)
		check "$program aborts, as it should" \
			"fails_with 'Policy . invalid' on_ramify 4 $program" ;;
	tests/starpu_redefine)
		check "$program aborts, as it should" \
			"fails_with 'redefine' on_ramify 4 $program" ;;
	tests/attr) check "$program, which starts no backend" "on_ramify 4 $program" ;;
	examples/stencil/stencil5_lb) check "$program" "passes 2 $program" ;;
	*) check "$program" "passes 4 $program" ;;
	esac
done

# Four ranks make only shallow trees.
for program in "${programs[@]}"; do
	case $program in
	tests/coop* | tests/broadcast | tests/multiple_send | */mpi_cholesky*)
		for tree in auto $trees; do
			check "$program on 8 ranks, $tree" "RAMIFY_TREE=$tree passes 8 $program"
		done
		;;
	esac
done

test_done
