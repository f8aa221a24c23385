#!/bin/bash
test_description="Programs link with an installation that was moved to a path with spaces"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"
# shellcheck source=tests/installed.sh
. "$SOURCE/tests/installed.sh"
calibrate_starpu

mpicxx=${MPICC%mpicc*}mpicxx${MPICC##*mpicc} mpifort=${MPICC%mpicc*}mpifort${MPICC##*mpicc}
stock_directory=$(pkg-config --variable=libdir "starpumpi-$STARPU_API")
outer_path=$PKG_CONFIG_PATH

check 'install, and move' '
	run make -C "$BUILD" install DESTDIR="$PWD/stage" &&
	command=$(find stage -type f -name ramify) && mv "${command%/*/*}" "new place" &&
	prefix="$PWD/new place" && installed=$prefix/bin/ramify &&
	modules=$(find "$prefix" -name ramify.pc -printf %h) &&
	export PKG_CONFIG_PATH=$modules${outer_path:+:$outer_path}'

check 'pkg-config ramify' '
	build_with ramify "$MPICC" -std=c11 -pedantic -Werror "$SOURCE/examples/multicast.c" -o multicast &&
	job 2 ./multicast && says "rank 1 received"'
check "pkg-config ramify-starpu needs no launcher, even with the stock library on the loader's path" '
	build_with ramify-starpu "$MPICC" "$SOURCE/examples/task_graph.c" -o direct &&
	LD_LIBRARY_PATH=$stock_directory graph_is_relayed ./direct'
check 'without the launcher, a program that asks MPI for too little is told so once' '
	build_with ramify-starpu "$MPICC" "$SOURCE/tests/link/own_mpi.c" -o own_mpi && job 4 ./own_mpi &&
	(($(grep -c "trees are off.*MPI_THREAD_MULTIPLE: ask MPI" output) == 1))'
check 'the launcher is a remedy for it' '
	RAMIFY_STATS=1 job 2 "$installed" run ./own_mpi && says trees=1 && ! says "trees are off"'
check "the launcher wins over a program's own search path" '
	build_with "starpumpi-$STARPU_API" "$MPICC" "$SOURCE/examples/task_graph.c" -o pinned \
		-Wl,--disable-new-dtags,-rpath,"$stock_directory" &&
	graph_runs_on_stock ./pinned && graph_is_relayed "$installed" run ./pinned'

# cxx_links MODULE HEADER...: a C++ program finds every function that they declare.
cxx_links() {
	{
		for header in "${@:2}"; do echo "#include <${header#"$SOURCE"/include/}>"; done
		echo 'void (*functions[])() = {'
		declared_in "${@:2}" | sed 's/.*/reinterpret_cast<void (*)()>(&),/'
		echo '}; int main() { return functions[0] == nullptr; }'
	} >user.cpp && build_with "$1" "$mpicxx" -std=c++11 -pedantic-errors user.cpp -o user && run ./user
}

check 'each public header stands alone, in C and in C++' '
	mapfile -t headers < <(find "$prefix" -path "*/share" -prune -o -path "*/include/*.h" -print) &&
	((${#headers[@]} == $(find "$SOURCE/include" -name "*.h" | wc -l))) &&
	build_with ramify-starpu "$MPICC" -fsyntax-only -x c "${headers[@]}" &&
	build_with ramify-starpu "$mpicxx" -DOMPI_SKIP_MPICXX -fsyntax-only -x c++ "${headers[@]}"'
check 'C++ links with both libraries' '
	cxx_links ramify "$SOURCE/include/ramify.h" "$SOURCE"/include/ramify/*.h &&
	cxx_links ramify-starpu "$SOURCE/include/ramify_starpu.h"'

check 'a Fortran program runs with trees' '
	sources=$(pkg-config --variable=includedir "starpu-$STARPU_API")/starpu/$STARPU_API &&
	run "$mpifort" -c "$sources/fstarpu_mod.f90" "$sources/fstarpu_mpi_mod.f90" &&
	build_with ramify-starpu "$mpifort" "$SOURCE/examples/task_graph.f90" fstarpu*.o -o fortran &&
	graph_is_relayed ./fortran'
check 'so does one for the stock library that asks for less, behind the launcher' '
	sed s/MPI_THREAD_MULTIPLE/MPI_THREAD_SERIALIZED/ "$SOURCE/examples/task_graph.f90" >less.f90 &&
	build_with "starpumpi-$STARPU_API" "$mpifort" less.f90 fstarpu*.o -o less &&
	graph_is_relayed "$installed" run ./less'

# cmake_user DIR ARG...: it knows of Ramify from these alone.
cmake_user() {
	PKG_CONFIG_PATH=$outer_path run cmake -S user-source -B "$1" -DCMAKE_PREFIX_PATH="${prefix:?}" \
		-DMPI_C_COMPILER="$MPICC" -DMPI_CXX_COMPILER="$mpicxx" "${@:2}"
}

check 'a CMake project in C finds both libraries' '
	mkdir user-source && cp "$SOURCE"/{tests/link/CMakeLists.txt,examples/*.c} user-source &&
	cmake_user in-c -DLANGUAGES=C -DWANTED="0.1;COMPONENTS;starpu" && ! says Warning &&
	run cmake --build in-c && job 2 in-c/multicast && says "rank 1 received" &&
	LD_LIBRARY_PATH=$stock_directory graph_is_relayed in-c/task_graph'
check "its program stays on Ramify when it is installed, and loses CMake's own search path" '
	run cmake --install in-c --prefix "$PWD/user-prefix" &&
	LD_LIBRARY_PATH=$stock_directory graph_is_relayed user-prefix/bin/task_graph'
check 'so does one in C++ alone' '
	cp "$SOURCE/tests/link/graph.cpp" user-source && cmake_user in-cxx -DLANGUAGES=CXX &&
	run cmake --build in-cxx && graph_is_relayed in-cxx/graph'
check "a missing folder in StarPU's flags does no harm" '
	mkdir flags && sed "s|^Cflags:|& -I/nowhere|" \
		"$(pkg-config --variable=pcfiledir "starpu-$STARPU_API")/starpu-$STARPU_API.pc" \
		>"flags/starpu-$STARPU_API.pc" &&
	outer_path=$PWD/flags:$outer_path cmake_user in-c -U "*RAMIFY_STARPU*" &&
	grep -q /nowhere in-c/CMakeCache.txt'
check 'the CMake package says why it is not found' '
	fails_with "considered but not accepted" cmake_user in-c -DWANTED=99 &&
	fails_with "considered but not accepted" cmake_user in-c -DWANTED="0.0.1...<0.1" &&
	fails_with "no component .other." cmake_user in-c -DWANTED="COMPONENTS;other" &&
	fails_with "pkg-config does not know starpu" cmake_user in-c -DWANTED="COMPONENTS;starpu" \
		-U "*RAMIFY_STARPU*" -DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON'

# configure_user ARG...: it knows of Ramify from these alone.
configure_user() {
	PKG_CONFIG_PATH=$outer_path run env -C project ./configure CC="$MPICC" wanted=0.1 "$@"
}

check 'the Autoconf macros find both libraries' '
	mkdir project && cp "$SOURCE"/tests/link/{configure.ac,Makefile.in} "$SOURCE"/examples/*.c project &&
	ln -s "$prefix/share/aclocal" project/m4 && run env -C project aclocal -I m4 &&
	run env -C project autoconf -Wall,error &&
	configure_user --with-ramify="$prefix" && says "StarPU runs on Ramify" && run make -C project &&
	run project/multicast && graph_is_relayed project/task_graph'
check 'the Autoconf macros say why they do not' '
	fails_with "/nowhere has no ramify.pc" configure_user --with-ramify=/nowhere &&
	fails_with "turned off" configure_user --without-ramify &&
	fails_with "ramify >= 99" configure_user --with-ramify="$prefix" wanted=99 &&
	fails_with "CC=mpicc" configure_user --with-ramify="$prefix" CC=cc'
check "the Autoconf macros refuse a path that pkg-config's flags cannot carry" '
	cp -a "$prefix" "old (1)" && cp -a "$prefix" a,b &&
	fails_with "parenthesis or a comma" configure_user --with-ramify="$PWD/old (1)" &&
	fails_with "parenthesis or a comma" configure_user --with-ramify="$PWD/a,b"'
check 'the launcher works from such a path' '
	graph_is_relayed "old (1)/bin/ramify" run ./pinned && graph_is_relayed a,b/bin/ramify run ./pinned'
check 'the Autoconf macros go on without what is optional' '
	rm "$modules/ramify-starpu.pc" && configure_user --with-ramify="$prefix" && says "no backend"'

check 'a path that the loader cannot take is refused' '
	mv "$prefix" a:b && fails_with "splits paths at .:." run a:b/bin/ramify run true &&
	long=$(printf %0250d 0) && mv a:b "$long" &&
	fails_with "ignores a path of over 254 bytes" run "$long/bin/ramify" run true'

test_done
