# shellcheck shell=bash
# Sourced after harness.sh by the scripts that use an installation, as its users would.

exports() {
	nm -D --defined-only "$1" | awk '{ print $3 }'
}

# Of the stock library's exports, keep the public ones and those that StarPU's tests call.
stock_names() {
	grep -E '^(f?starpu_|_starpu_mpi_get_early_data_nb$|_starpu_test_datatype$)'
}

# What the backend defines in front of StarPU's, for the reason in src/starpu/seam/unregister.h.
starpu_wrappers() {
	echo starpu_data_unregister_submit
}

declared_in() {
	sed -En 's/^[a-z].*[ *](ramify_[a-z0-9_]+)\(.*/\1/p' "$@"
}

# build_with MODULE COMPILER ARG...: as in a Makefile, a shell reads what pkg-config prints.
build_with() {
	local flags

	flags=$(pkg-config --cflags --libs "$1") && run sh -c "\"\$@\" $flags" - "${@:2}"
}

# graph_is_relayed PROGRAM...: examples/task_graph, in any language. On one host, a tree must be
# asked for.
graph_is_relayed() {
	RAMIFY_STATS=1 RAMIFY_TREE=binomial job 4 "$@" &&
		(($(grep -c 'the sum is right' output) == 4)) && was_relayed
}

graph_runs_on_stock() {
	RAMIFY_STATS=1 job 4 "$@" && (($(grep -c 'the sum is right' output) == 4)) && ! ran_on_ramify 1
}

# holds_no_file DIR
holds_no_file() {
	find "$1" ! -type d >left && test_must_be_empty left
}

# snapshot DIR: the names, modes, times and contents of its files.
snapshot() {
	(cd "$1" && find . -type d -print -o -printf '%p %m %T@\n' | sort &&
		find . -type f -exec cksum {} + | sort)
}
