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
	ramify_job "$1" env LD_PRELOAD="$BUILD/tests/support/doze.so" "$suite/mpi/$2"
}

passes() {
	on_ramify "$@" && ran_on_ramify 1
}

# skips_on_stock_too PROGRAM: it has just skipped itself on Ramify.
skips_on_stock_too() {
	((status == 77)) && ! job 4 "$suite/mpi/$1" && ((status == 77))
}

# aborts PROGRAM PATTERN: on an assertion, which --enable-fast takes out.
aborts() {
	if test_have_prereq ASSERTIONS; then
		check "$1 aborts, as it should" "fails_with '$2' on_ramify 4 $1"
	else
		check "$1, which has no assertion to abort on" "passes 4 $1"
	fi
}

grep -q '^#define STARPU_NO_ASSERT ' "$BUILD/starpu-installed.macros" || test_set_prereq ASSERTIONS

mapfile -t programs <"$suite/ramify.suite"
check 'the suite was built' "((${#programs[@]} > 70))"

for program in "${programs[@]}"; do
	case $program in
	tests/policy_register_toomany) # which otherwise writes past the front end's table
		check ASSERTIONS "$program aborts, as it should" \
			"fails_with 'No unused policy' on_ramify 4 $program" ;;
	tests/policy_unregister) aborts "$program" 'Policy . invalid' ;;
	tests/starpu_redefine) aborts "$program" redefine ;;
	tests/attr) check "$program, which starts no backend" "on_ramify 4 $program" ;;
	examples/stencil/stencil5_lb) check "$program" "passes 2 $program" ;;
	examples/replicated_tasks/replicated_source) check "$program" "passes 5 $program" ;;
	examples/filters/filter) check "$program" "passes 4 $program || skips_on_stock_too $program" ;;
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
