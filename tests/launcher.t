#!/bin/bash
test_description="How Ramify gets into a process, and out of it"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"
# shellcheck source=tests/installed.sh
. "$SOURCE/tests/installed.sh"
calibrate_starpu

sources=$SOURCE/tests/launcher programs=$BUILD/tests/launcher levels=$BUILD/tests/launcher/levels
stock=starpumpi-$STARPU_API backend=$BUILD/src/.libs/libstarpumpi-$STARPU_API.so
stock_directory=$(pkg-config --variable=libdir "$stock")
mpifort=${MPICC%mpicc*}mpifort${MPICC##*mpicc}
$MPICC -E -dM -include mpi.h - </dev/null >macros
! grep -q '^#define OPEN_MPI ' macros || test_set_prereq OPEN_MPI
! grep -q '^#define OMPI_MAJOR_VERSION 4' macros || test_set_prereq OPEN_MPI_4

# says_times COUNT PATTERN
says_times() {
	(($(grep -Ec -e "$2" output) == $1))
}

# with_trees RANKS PROGRAM...
with_trees() {
	ramify_job "$@" && says_times "$1" ' trees=1 ' && ! says warning
}

# build NAME OUTPUT FLAG...: for the stock library.
build() {
	build_with "$stock" "$MPICC" -D_GNU_SOURCE -iquote "$SOURCE/tests" "$sources/$1.c" -o "$2" "${@:3}"
}

# As with a StarPU that has Ramify enabled: its library is found, wherever MPI's stands.
without_launcher() {
	RAMIFY_STATS=1 job 2 env LD_LIBRARY_PATH="$BUILD/src/.libs:${LD_LIBRARY_PATH:-}" "$@" &&
		says_times 2 ' trees=1 '
}

# The thread level

check 'a program is told the level that it asked for' '
	with_trees 2 "$levels" 1 && says_times 2 "told 1 1 1" &&
	with_trees 1 "$levels" 2 && says "told 2 2 2" && with_trees 1 "$levels" 3 && says "told 3 3 3"'
check 'after MPI_Init, that is what the environment gives' '
	with_trees 1 "$levels" init && says "told -1 0 0" &&
	OMPI_MPI_THREAD_LEVEL=2 MPIR_CVAR_DEFAULT_THREAD_LEVEL=MPI_THREAD_SERIALIZED \
		ramify_job 1 "$levels" init && says "told -1 2 2" &&
	says " trees=1 |OMPI_MPI_THREAD_LEVEL overrules"'
check 'where StarPU-MPI starts MPI, it is what stock tells' '
	job 1 "$levels" starpu && told=$(grep -o "told.*" output) &&
	with_trees 1 "$levels" starpu && says "$told" && without_launcher "$levels" starpu && says "$told"'
check 'and through a pointer from before MPI started' '
	with_trees 1 "$levels" 1 && says "early pointer 1"'
check 'so it is in Fortran' '
	build_with "$stock" "$mpifort" "$sources/levels.f90" -o fortran &&
	with_trees 1 ./fortran && says "told 2 2"'
check 'and in a program whose calls are bound as it loads' '
	build levels bound -fno-plt -Wl,-z,now,-z,relro && with_trees 1 ./bound 2 && says "told 2 2 2" &&
	without_launcher ./bound starpu && ! says "told -1 3"'
check "a query reads no other library's symbols" '
	seq -f "char v%.0f;" "$((4 * $(getconf PAGESIZE)))" | cc -shared -fPIC -x c - -o libwide.so &&
	$MPICC -D_GNU_SOURCE "$sources/query.c" -o query && job 1 "$ramify" run ./query ./libwide.so'

over_tcp() {
	OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_osc=${osc:-^ucx} "$@"
}

# holds_back PATTERN: the job ran on Ramify without trees, and gave this reason, once.
holds_back() {
	says_times 2 ' trees=0 ' && says_times 1 warning && says "trees are off.*$1"
}

test_expect_success OPEN_MPI_4 'a window over TCP keeps the level down' '
	over_tcp ramify_job 2 "$programs/window" && holds_back osc/pt2pt'
test_expect_success OPEN_MPI_4 'but high enough for the thread of libramify, after MPI_Init' '
	$MPICC -I"$SOURCE/include" -I"$BUILD/include" "$sources/context.c" -o context \
		-L"$BUILD/src/.libs" -Wl,-rpath,"$BUILD/src/.libs" -lramify &&
	over_tcp job 2 "$ramify" run ./context && says_times 2 "told 0" && says osc/pt2pt &&
	RAMIFY_RAISE_THREAD_LEVEL=0 job 1 "$ramify" run ./context &&
	says "trees are off.*RAMIFY_RAISE_THREAD_LEVEL=1"'
test_expect_success OPEN_MPI 'without windows, TCP has trees' 'over_tcp with_trees 2 "$levels" 2'
test_expect_success OPEN_MPI 'so do windows that another component serves' '
	OMPI_MCA_osc=^ucx,pt2pt with_trees 2 "$programs/window"'

# without_ucx_threads RUNNER...
without_ucx_threads() {
	cc -D_GNU_SOURCE -shared -fPIC "$sources/ucx_without_threads.c" -o ucx.so &&
		"$@" env LD_PRELOAD=./ucx.so "$levels" 2
}

test_expect_success OPEN_MPI_4 'a UCX without threads keeps the level down' '
	OMPI_MCA_pml=ucx OMPI_MCA_pml_ucx_tls=any OMPI_MCA_pml_ucx_devices=any UCX_TLS=self,sm \
		without_ucx_threads ramify_job 2 && holds_back "drop UCX"'
test_expect_success OPEN_MPI 'unless it is not used' 'without_ucx_threads with_trees 2'

# Which processes

check 'a program behind wrapper scripts' '
	printf "#!/bin/sh\n\"\$@\"\nexit \$?\n" >wrapper && chmod +x wrapper &&
	with_trees 2 ./wrapper ./wrapper "$levels" 2'
check 'the wrappers load neither MPI nor StarPU' '
	run "$ramify" run cat /proc/self/maps && says libramify-audit && ! says "libmpi|libstarpu"'
check "a rank's children inherit nothing" '
	job 1 "$ramify" run "$programs/family" system "env | cut -d= -f1; ldd \"$levels\"" &&
	says libstarpumpi && ! says "^(LD_AUDIT|_RAMIFY_COMMAND)$|src/.libs"'
test_expect_success OPEN_MPI 'a spawned worker' '
	over_tcp ramify_job 1 "$programs/family" spawn "$programs/family" && says_times 2 " trees=1 "'
test_expect_success OPEN_MPI 'several, of a program that MPI finds in the current folder' '
	cp "$programs/family" "the worker" &&
	over_tcp ramify_job 1 "$programs/family" multiple "the worker" && says_times 3 " trees=1 "'

# How it is loaded

check 'StarPU-MPI is opened by name, and closed without a trace' '
	cc "$sources/host.c" -o host && with_trees 2 ./host "lib$stock.so"'
check 'it is opened by its path, or through a link' '
	with_trees 1 ./host "$stock_directory/lib$stock.so" &&
	ln -s "$stock_directory/lib$stock.so" plugin.so && with_trees 1 ./host ./plugin.so'
check "or by a path from the program's own folder" '
	mkdir near && ln -s "$stock_directory/lib$stock.so" near &&
	with_trees 1 ./host "\$ORIGIN/near/lib$stock.so"'
check 'a program may empty its environment and then open it' '
	echo "#include <dlfcn.h>
		extern char **environ;
		int main(int n, char **v) { environ[0] = 0; return !dlopen(v[1], RTLD_NOW); }" >empty.c &&
	cc empty.c -o empty && run "$ramify" run ./empty "lib$stock.so" &&
	run "$ramify" run env ONE_MORE=1 ./empty "lib$stock.so"'
check 'a StarPU-MPI of another version is refused' '
	cc -shared -x c /dev/null -o libstarpumpi-0.9.so &&
	fails_with "uses .*libstarpumpi-0.9.so, but Ramify was built for lib$stock" \
		run "$ramify" run ./host ./libstarpumpi-0.9.so'
check 'a program with the address sanitizer' '
	build levels sanitized -fsanitize=address && ASAN_OPTIONS=detect_leaks=0 with_trees 2 ./sanitized 2'
check 'or with the leak sanitizer, which needs much static TLS' '
	build levels sanitized -fsanitize=leak && LSAN_OPTIONS=detect_leaks=0 with_trees 1 ./sanitized 2'

# library NAME SOURCE FLAG...
library() {
	cc -shared -fPIC -Wl,--no-as-needed "${@:3}" -x c - -o "lib$1.so" <<<"$2"
}

# starts_with LIBRARY...: a program that is linked with them gets its arguments, and uses `tls`.
starts_with() {
	echo "extern __thread char tls[]; int main(int n, char **v) { return tls[0] + n; }" >user.c &&
		cc user.c -Wl,--no-as-needed "$@" -o user && gets_arguments "$ramify" run ./user
}

gets_arguments() {
	! run "$@" "" "b c" && ((status == 3))
}

check 'a library with much static TLS leaves no trace in the environment' '
	library big "__thread char big[300000]; char *get(void) { return big; }" -ftls-model=initial-exec &&
	job 1 "$ramify" run env LD_PRELOAD=./libbig.so "$programs/family" system \
		"env | grep -e ^LD_AUDIT -e ^LD_PRELOAD -e ^_RAMIFY_[CS]" &&
	says "^LD_PRELOAD=./libbig.so$" && says_times 1 "^(LD|_RAMIFY)_"'
check 'its wrappers pass Ramify on, and a sanitizer stays first' '
	with_trees 1 env LD_PRELOAD=./libbig.so bash ./wrapper "$levels" init && says "told -1 0 0" &&
	build levels sanitized -fsanitize=address -Wl,--no-as-needed ./libbig.so &&
	ASAN_OPTIONS=detect_leaks=0 with_trees 1 ./sanitized 2 && says "told 2 2 2"'
check 'also from a folder with a space in its name' '
	mkdir "a b" && cp "$BUILD"/src/.libs/libramify-{audit,rank}.so "$backend".* "a b" &&
	RAMIFY_STATS=1 job 1 env LD_AUDIT="$PWD/a b/libramify-audit.so" LD_PRELOAD=./libbig.so "$levels" 2 &&
	says " trees=1 "'
check 'a library with many thread-local variables that the program uses' '
	library many "__thread char tls[300000];" && starts_with ./libmany.so'
check 'also where the loader is the command' '
	gets_arguments "$ramify" run "$(ldd user | awk "/^\t\/.*\/ld/ { print \$1 }")" --library-path . ./user'
check 'or that another library uses, loaded before or after it' '
	library owner "__thread char many[300000];" &&
	library importer "extern __thread char many[]; __thread char tls[1]; int get(void) { return *many; }" \
		-ftls-model=initial-exec &&
	starts_with ./libimporter.so ./libowner.so && starts_with ./libowner.so ./libimporter.so'
check 'a library whose thread-local variables are widely aligned' '
	library aligned "_Alignas(128) __thread char tls[1];" && starts_with ./libaligned.so'
check 'a library whose table of segments is not mapped' '
	cc "$sources/move_segments.c" -o move && library moved "__thread char tls[300000];" &&
	./move libmoved.so && starts_with ./libmoved.so && gets_arguments ./user && rm libmoved.so'
check 'valgrind finds what it finds without the launcher, and no more' '
	echo "#include <stdlib.h>
		int main(int n, char **v) { char *p = malloc(2); p[n] = 0; free(p); return 0; }" >heap.c &&
	cc heap.c -o heap && run "$ramify" run valgrind -q --error-exitcode=9 ./heap &&
	fails_with "Invalid write" run "$ramify" run valgrind -q --error-exitcode=9 ./heap overrun'

archive=$stock_directory/lib$stock.a
[[ ! -f $archive ]] || test_set_prereq ARCHIVE
test_expect_success ARCHIVE 'a static StarPU-MPI is named once, even in a stripped program' '
	build levels static -s "$archive" -Wl,--as-needed && ramify_job 2 ./wrapper ./static 2 &&
	says_times 1 "Ramify is not in use.*static StarPU-MPI.*ramify-starpu" && ! ran_on_ramify 1'

# Profilers

# sees_all START: each rank's profiler saw that call, the program's own, and one MPI_Finalize().
sees_all() {
	says_times 2 "saw $1\$" && says_times 2 "saw MPI_Init" && says "saw MPI_Query_thread" &&
		says_times 2 "saw MPI_Finalize"
}

check 'a linked profiler sees every call' '
	$MPICC -shared -fPIC "$sources/profiler.c" -o libprofiler.so &&
	build levels profiled -Wl,--no-as-needed "-l$stock" ./libprofiler.so &&
	over_tcp with_trees 2 ./profiled init && sees_all MPI_Init &&
	with_trees 2 ./profiled 2 && sees_all "MPI_Init_thread 2" && says "told 2 2 2"'
check 'also without the launcher' 'without_launcher ./profiled starpu && sees_all "MPI_Init_thread [23]"'
check 'a preloaded one, before or behind the launcher' '
	with_trees 2 env LD_PRELOAD=./libprofiler.so "$levels" init && sees_all MPI_Init &&
	RAMIFY_STATS=1 job 2 env LD_PRELOAD=./libprofiler.so "$ramify" run "$levels" 1 &&
	says_times 2 " trees=1 " && sees_all "MPI_Init_thread 1"'

# MPI_Finalize()

for when in before after uneven inside pointer; do
	check "StarPU-MPI in a destructor: $when" "with_trees 2 \"\$programs/cleanup\" $when"
done
test_expect_success OPEN_MPI 'a destructor that fails' 'with_trees 2 "$programs/cleanup" failing'
check 'likewise without the launcher' '
	without_launcher "$programs/cleanup" before && without_launcher "$programs/cleanup" uneven'
check 'even if MPI is linked first' '
	mpi=$(ldd "$backend" | awk "/libmpi(ch)?\.so/ { print \$3 }") &&
	build cleanup mpi_first -Wl,--no-as-needed,-z,now "$mpi" && without_launcher ./mpi_first before'

test_done
