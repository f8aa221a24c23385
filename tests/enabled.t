#!/bin/bash
test_description="A StarPU that 'ramify enable' prepared builds, passes its tests and installs"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"
# shellcheck source=tests/installed.sh
. "$SOURCE/tests/installed.sh"

# StarPU refuses to build in the scratch directory, which has a space in its name.
directory=$BUILD/enabled-$RELEASE
get_source=("$SOURCE/build-aux/fetch-starpu" "$RELEASE")
if [[ ${STARPU_TREE:-} ]]; then
	directory=$BUILD/enabled-tree
	get_source=(env -C "$BUILD" "$SOURCE/build-aux/copy-starpu" "$STARPU_TREE")
fi
tree=$directory/tree prefix=$directory/prefix time_limit=7200
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig LD_LIBRARY_PATH=$prefix/lib PATH=$prefix/bin:$PATH

# In the source tree itself, and without the tests and examples of StarPU's core, which take hours.
configure_starpu() {
	run env -C "$tree" ./configure --prefix="$prefix" CFLAGS=-O0 --with-mpicc="$MPICC" \
		--disable-build-doc --disable-build-examples --disable-build-tests --disable-starpupy \
		--disable-socl --disable-starpufft --disable-opencl --disable-cuda --disable-hip \
		--enable-quick-check --enable-mpi-check "$@"
}

make_starpu() {
	run make -C "$tree" -j"$(nproc)" "$@"
}

# suite_passes FOLDER MINIMUM: at least that many of its programs passed, and on Ramify.
suite_passes() {
	make_starpu -C "mpi/$1" && RAMIFY_STATS=1 make_starpu -C "mpi/$1" -j1 check &&
		(($(grep -c '^PASS' output) >= $2)) &&
		(($(grep -rl --include='*.log' '\[ramify\] rank=' "$tree/mpi/$1" | wc -l) >= $2))
}

check 'enable' '
	rm -rf "$tree" "$prefix" && run "${get_source[@]}" "$directory/source" &&
	cp -a "$directory/source" "$tree" && run "$ramify" enable "$tree" &&
	api=$("$SOURCE/build-aux/starpu-version" "$tree") && api=${api%.*} &&
	library=$prefix/lib/libstarpumpi-$api.so'

check 'configure refuses the flag without MPI' '
	fails_with "built without MPI" configure_starpu --enable-ramify --disable-mpi --disable-mpi-check'

check 'without the flag, the tree builds the stock backend' '
	configure_starpu && says "StarPU MPI backend: +stock" && make_starpu && make_starpu install &&
	exports "$library" | stock_names | sort >stock-names &&
	find "$prefix" -iname "*ramify*" >found && test_must_be_empty found &&
	make_starpu -C mpi/tests --eval "list: ; @echo \$(TESTS)" list && says early_stuff'
check 'a task graph runs on it' '
	calibrate_starpu && build_with "starpumpi-$api" "$MPICC" "$SOURCE/examples/task_graph.c" -o graph &&
	graph_runs_on_stock ./graph && make_starpu uninstall'

check 'with the flag, the summary names Ramify' '
	configure_starpu --enable-ramify && says "StarPU MPI backend: +Ramify [0-9]"'
check 'make, make check and make install' '
	make_starpu && make_starpu -j1 check && make_starpu install'
check "StarPU-MPI's tests pass" 'suite_passes tests 55'
check "StarPU-MPI's examples pass" 'suite_passes examples 15'
check "StarPU's reports on its tests still work" 'make_starpu -C mpi showcheck'

check 'the same program now has trees, with no launcher' 'graph_is_relayed ./graph'
check 'a program that asks MPI for too little is told so once, with the remedy' '
	build_with "starpumpi-$api" "$MPICC" "$SOURCE/tests/link/own_mpi.c" -o own_mpi && job 4 ./own_mpi &&
	(($(grep -c "trees are off.*MPI_THREAD_MULTIPLE: ask MPI" output) == 1))'
check "the library exports stock's public names and Ramify's, and no more" '
	{ declared_in "$SOURCE"/include/{ramify_starpu.h,ramify/status.h} &&
		starpu_wrappers; } | sort - stock-names >public && exports "$library" | sort | test_cmp public -'
check "Ramify's headers lie with StarPU's, and its pkg-config files work" '
	(cd "$SOURCE/include" && find . -name "*.h" -printf "#include <%P>\n") >headers.c &&
	build_with "starpumpi-$api" "$MPICC" -c headers.c &&
	build_with ramify-starpu "$MPICC" "$SOURCE/examples/task_graph.c" -o direct &&
	graph_is_relayed ./direct &&
	build_with ramify "$MPICC" "$SOURCE/examples/multicast.c" -o multicast &&
	job 2 ./multicast && says "rank 1 received"'
check 'so does its CMake package' '
	mkdir user && cp "$SOURCE"/{tests/link/CMakeLists.txt,examples/*.c} user &&
	run cmake -S user -B user/build -DCMAKE_PREFIX_PATH="$prefix" -DMPI_C_COMPILER="$MPICC" -DLANGUAGES=C &&
	run cmake --build user/build && graph_is_relayed user/build/task_graph'
check 'make uninstall leaves nothing of Ramify' '
	make_starpu uninstall && find "$prefix" ! -type d -ipath "*ramify*" -printf "%P\n" >found &&
	! grep -i ramify found && test ! -e "$library"'

check 'after undo, the tree configures as it did' '
	run "$ramify" enable --undo "$tree" && configure_starpu && ! says "StarPU MPI backend" &&
	cmp "$directory/source/configure" "$tree/configure"'

test_done
