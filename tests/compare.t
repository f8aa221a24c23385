#!/bin/bash
test_description="ramify compare runs the user's job on both backends"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"
calibrate_starpu

graph=$BUILD/examples/task_graph
read -ra mpiexec <<<"$MPIEXEC"
mkdir temporary
export TMPDIR=$PWD/temporary

compare() {
	run "$ramify" compare "$@"
}

# Open MPI's sockets need a short path.
compare_mpi() {
	TMPDIR=/tmp compare --runs 1 "$@"
}

# A stand-in for a job. It knows its backend as a rank does, notes it, and runs its first argument.
cat >app <<'END'
#!/bin/bash
side=stock
[[ $LD_AUDIT != *libramify-audit* ]] || side=Ramify
echo "$side" >>sides
[[ $side == stock ]] || echo "[ramify] rank=0 sent_bytes=1024 direct_bytes=4096 starpu=1" >&2
eval "$1"
END
chmod +x app

check 'a real job runs on each, and its output is kept' '
	RAMIFY_TREE=chain compare_mpi --output "kept \$x" -- "${mpiexec[@]}" -n 3 "$graph" &&
	origin_sent "kept \$x/ramify-1.log" 32 64 &&
	says "^busiest sender +64 MiB +$sent_mib MiB +$(awk "BEGIN { printf \"%.2f\", $sent_share }")$" &&
	says "^time( +[0-9.]+ m?s \([0-9.-]+\)){2} " &&
	says "^No verdict" && ! says "sum is right" && grep -q "sum is right" "kept \$x/stock-1.log" &&
	! grep -F "[ramify]" "kept \$x/stock-1.log" && grep -qF "[ramify] rank=2" "kept \$x/ramify-1.log"'
check 'it replaces no earlier output' '
	fails_with "cannot create kept .x/stock-1.log: File exists" compare --output "kept \$x" ./app'
check "a command may have 'ramify run' in it" '
	compare_mpi "${mpiexec[@]}" -n 2 "$ramify" run "$graph" && says "^busiest sender +32 MiB +32 MiB"'
[[ $("${mpiexec[@]}" --version) != *Open* ]] || test_set_prereq OPEN_MPI
check OPEN_MPI "ranks need not inherit the launcher's variables, as on other hosts they do not" '
	compare_mpi env -u LD_AUDIT -u RAMIFY_STATS "${mpiexec[@]}" -n 1 "$graph"'
check 'a benchmark is compared row by row' '
	compare_mpi "${mpiexec[@]}" -n 2 "$ramify" bench multicast --sizes 8,4K --warmup 0 --repeat 1 &&
	says "^multicast on 2 ranks, in-order: time until" &&
	(($(grep -Ec "^[a-z]+ (8|4KiB)( +[0-9.]+ [um]?s \([0-9.-]+\)){2} " output) == 2))'
check 'but not one that stock lacks' '
	fails_with "stock backend has no .fetch. to compare" compare_mpi --output refused "$ramify" bench fetch'

check 'runs alternate, show their progress, and end in one sentence' '
	compare ./app && test "$(xargs <sides)" = "$(yes stock Ramify | head -n 5 | xargs)" &&
	says "^ramify: run 5 of 5 on Ramify: [0-9.]+ m?s$" && says "^busiest sender +4 KiB +1 KiB +0.25$" &&
	tail -n 1 output | grep -Eq "^(Ramify is|No difference).*\.$" && test -z "$(ls temporary)"'
check "the command's words stay as they are" '
	words=(--runs 2 "a b" "" "\$HOME;*" "\`touch no\`" --) &&
	compare --runs 1 ./app "printf \"<%s>\" \"\${@:2}\" >>words" "${words[@]}" &&
	printf "<%s>" "${words[@]}" "${words[@]}" | cmp - words'
check 'each run reads the same input file' '
	echo data >input && "$ramify" compare --runs 2 ./app "cat >>read" <input >output 2>&1 &&
	test "$(xargs <read)" = "data data data data"'

check 'a job that fails is shown, and its output kept' '
	fails_with "failed with status 3 on stock$" compare ./app "seq 100; exit 3" && ((status == 1)) &&
	says "^  100$" && ! says "^  1$" && ! says "median" && seq 100 | cmp - temporary/* && rm temporary/*'
check 'one that fails only on Ramify' '
	fails_with "signal 9 .Killed. on Ramify, though it succeeded on stock" \
		compare ./app "[[ \$side == stock ]] || kill -KILL \$\$"'
check 'a command that is missing' 'fails_with "cannot run .no-such-launcher." compare no-such-launcher'
check 'a job without StarPU-MPI is found out in its first runs' '
	fails_with "does not use the shared StarPU-MPI" compare true && ! says "run 2"'
check 'so is a program that has Ramify by itself' '
	fails_with "cannot run on stock: its program is linked with Ramify" \
		compare echo "[ramify] rank=0 sent_bytes=0 direct_bytes=0 starpu=1"'

# As with mpirun in a script, the process that must clean up is not the one that was started.
cat >launcher <<'END'
#!/bin/bash
trap 'sleep 0.2; echo cleaned >>cleaned; exit 1' INT
kill -INT "$1"
while :; do sleep 0.1; done
END
chmod +x launcher

check 'Ctrl-C stops the whole job, waits for it, and shows the runs so far' '
	rm sides && fails_with "run 2 of 5 on stock: interrupted" \
		compare ./app "((\$(wc -l <sides) < 3)) || { env --default-signal=INT ./launcher \$PPID & wait; }" &&
	((status == 130)) && test "$(cat cleaned)" = cleaned && says "^time " && (($(wc -l <sides) == 3))'

check 'bad arguments' '
	fails_with "needs a command" compare --runs 3 -- && ((status == 2)) &&
	fails_with "--runs cannot be .0." compare --runs 0 true &&
	fails_with "unknown flag .--fast." compare --fast true &&
	RAMIFY_TREE=oak fails_with "RAMIFY_TREE cannot be" compare true && ! says "run 1"'

test_done
