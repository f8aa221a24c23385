#!/bin/bash
test_description="The examples and the manual's snippets work"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"

examples=$BUILD/examples

# all_are_right RANKS: each of them has compared its result with the expected one.
all_are_right() {
	(($(grep -c '^rank [0-9]*: .* is right$' output) == $1)) && ! says 'warning|error'
}

check 'every example in C has a test here' '
	(cd "$SOURCE/examples" && echo *.c) >names &&
	echo conjugate_gradients.c multicast.c particles.c sparse_matrix.c task_graph.c | test_cmp - names'

check 'multicast' '
	job 4 "$examples/multicast" && sort output >greetings &&
	printf "rank %d received: hello, odd ranks\n" 1 3 | test_cmp - greetings'

check 'conjugate gradients on one rank, and on five' '
	job 1 "$examples/conjugate_gradients" && all_are_right 1 &&
	job 5 "$examples/conjugate_gradients" && all_are_right 5 && ! says " 0 ghosts"'

check 'particles on one rank' 'job 1 "$examples/particles" && all_are_right 1'
# On 12 ranks, a strip is narrower than its ghost layer.
for ranks in 3 12; do
	check "particles on $ranks ranks, which all get ghosts and immigrants" '
		job "$ranks" "$examples/particles" && all_are_right "$ranks" && ! says " 0 (ghosts|immigrants)"'
done

if [[ $STARPU_SOURCE ]]; then
	calibrate_starpu
	check 'sparse_matrix on one rank' 'job 1 "$examples/sparse_matrix" && all_are_right 1'
	check 'sparse_matrix on 5 ranks, where one block is in every halo' '
		RAMIFY_STATS=1 job 5 "$examples/sparse_matrix" && all_are_right 5 && ! says "halo of 0" &&
		(($(total multicasts) > 0))'
	check 'task_graph, on either backend' '
		job 3 "$examples/task_graph" && all_are_right 3 &&
		ramify_job 3 "$examples/task_graph" && all_are_right 3 && ran_on_ramify 3'
fi

# insert_snippets [PAGE...]: those of the manual, and of these pages.
insert_snippets() {
	awk -f "$SOURCE/tests/examples/insert-snippets.awk" "$SOURCE"/README.md "$SOURCE"/doc/*.md "$@" \
		"$SOURCE/tests/examples/snippets.c"
}

check "the manual's snippets compile and run" '
	insert_snippets >snippets.c &&
	run "$MPICC" -std=c11 -D_GNU_SOURCE -Wall -Wextra -Werror -I"$SOURCE/include" \
		-iquote "$SOURCE/tests" snippets.c -o snippets "$BUILD/src/.libs/libramify.so" \
		-Wl,-rpath,"$BUILD/src/.libs" &&
	job 4 ./snippets && says "^[0-9]+\.[0-9]+ s$" && ! says "warning|error"'
check 'a snippet that nothing runs is noticed' '
	printf "\`\`\`c\nwork();\n\`\`\`\n" >new.md && ! insert_snippets new.md >/dev/null 2>output &&
	says "snippet new.md 1 is not run"'

test_done
