#!/bin/bash
test_description="ramify bench runs every mode, and says what is wrong"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"
calibrate_starpu

# bench RANKS ARG...
bench() {
	job "$1" "$ramify" bench --warmup 0 --repeat 2 "${@:2}"
}

# has_rows COUNT: so many lines of CSV have figures, each with its minimum at most its median.
has_rows() {
	(($(awk -F, 'NF == 10 && $6 == 2 && $9 ~ /^-?[0-9]/ && $8 <= $9 && $10 >= 0' output | wc -l) == $1))
}

# column_is FIELD WORDS: of the CSV rows.
column_is() {
	[[ $(awk -F, -v field="$1" '$6 == 2 { print $field }' output | xargs) == "$2" ]]
}

# refuses PATTERN ARG...
refuses() {
	fails_with "$1" run "$ramify" bench "${@:2}" && ((status == 2))
}

check '--help lists the modes and their variants' '
	run "$ramify" bench --help && says "^  multicast " && says "Variants: cholesky gemm"'
check 'the command itself needs neither MPI nor StarPU' '
	ldd "$ramify" >libraries && ! grep -E "libmpi|libstarpu" libraries'

for layer in engine starpu; do
	check "multicast on $layer goes down the tree that is named" '
		RAMIFY_STATS=1 bench 4 multicast flat mpi --layer "$layer" --sizes 1,64K --csv &&
		has_rows 4 && ran_on_ramify 4 && (($(total relayed_bytes) == 0)) &&
		RAMIFY_STATS=1 bench 4 multicast chain --layer "$layer" --order shuffled --sizes 64K &&
		was_relayed'
done
check 'multicast covers every tree by default' '
	bench 3 multicast --sizes 4K --ready --csv && says ",auto," && says ",binomial," && says ",mpi,"'
check 'stock is not Ramify, and has no trees' '
	RAMIFY_STATS=1 bench 3 multicast --layer stock --sizes 4K --csv && column_is 4 "flat mpi" &&
	! ran_on_ramify 1'

for setting in '4 engine pairs shuffled' '3 starpu ring reversed' '3 stock star in-order' \
	'3 engine star shuffled'; do
	read -r ranks layer pattern order <<<"$setting"
	flags=(--layer "$layer" --pattern "$pattern" --order "$order" --csv)
	check "the modes with a pattern: $setting" '
		bench "$ranks" pingpong "${flags[@]}" --sizes 1,70001 --count 3 && has_rows 2 &&
		bench "$ranks" burst "${flags[@]}" --sizes 13,5K --count 20 && has_rows 2 &&
		bench "$ranks" priority "${flags[@]}" --count 1 && has_rows 2 &&
		bench "$ranks" overlap "${flags[@]}" --sizes 64K --time 100us && has_rows 3 &&
		bench "$ranks" idle "${flags[@]}" --time 10ms && has_rows 1 && column_is 7 %'
done
for layer in starpu stock; do
	check "task graphs on $layer" '
		bench 4 graph --layer "$layer" --count 4 --sizes 5001 --time 0 --csv && has_rows 2'
done
check 'exchanges send each neighbour its bytes, beside an all-to-all' '
	RAMIFY_STATS=1 bench 5 exchange --neighbours 2 --order shuffled --sizes 1,70001 --count 3 --csv &&
	has_rows 6 && column_is 4 "unknown unknown known known alltoall alltoall" &&
	(($(total received_bytes) / 70001 == 2 * 2 * 5 * 2 * 3)) # variants, rounds, ranks, neighbours, count'
check 'exchanges have six neighbours, or as many as there are' '
	bench 8 exchange --sizes 8 --count 1 --spin && says "^exchange on 8 ranks, 6 neighbours" &&
	bench 3 exchange --sizes 8 --count 1 && says "^exchange on 3 ranks, 2 neighbours"'
check 'exchanges on one rank, and with no neighbours' '
	bench 1 exchange --csv && has_rows 21 && bench 2 exchange --neighbours 0 --sizes 8 --csv && has_rows 3'
check 'a fetch is served as a multicast' '
	RAMIFY_STATS=1 RAMIFY_TREE=chain bench 4 fetch --order reversed --sizes 1,70001 --csv &&
	has_rows 2 && was_relayed'
check 'clocks' 'bench 3 clocks --time 1ms --csv && has_rows 5'

check 'the table has a heading, and a row for each size' '
	bench 2 pingpong --sizes 1K:1MiB --multiplier 32 --count 1 &&
	says "^pingpong on 2 ranks, layer starpu" && says "size +minimum +median +spread +rounds" &&
	(($(grep -Ec "^blocking +(1KiB|32KiB|1MiB)( +[0-9.]+ [um]?s ?){3} +2 +[0-9.]+ [kMG]?bit/s$" output) == 3))'
check 'pingpong gives the link variables that its sizes can measure, as Ramify takes them' '
	says "^RAMIFY_HOST_BANDWIDTH=" && ! says LATENCY &&
	bench 2 pingpong --sizes 8,1M --count 1 && grep ^RAMIFY_ output >variables &&
	(($(wc -l <variables) == 2)) && run xargs -a variables sh -c "exec env \"\$@\" \"\$0\" info" "$ramify" &&
	says "HOST_LATENCY=[0-9]" && says "HOST_BANDWIDTH=[0-9]"'
check 'CSV has a heading, and a sweep may go by increment' '
	bench 2 burst --layer engine --sizes 8,100:300 --increment 100 --count 1 --csv &&
	says "^mode,layer,ranks,variant,bytes,rounds,unit,minimum,median,spread$" &&
	column_is 5 "8 100 200 300"'

name="|touch a'; \`touch b\` \"@c\\"
check "a plot's name stays text" '
	bench 2 overlap --layer engine --sizes 1K:4K --plot "$name.gp" && run gnuplot "./$name.gp" &&
	test ! -s output && grep -q ">both<" "./$name.svg" && test ! -e a && test ! -e b'
check 'a plot without sizes' '
	bench 2 clocks --time 0 --plot bars && run gnuplot bars && grep -q ">release<" bars.svg'
check 'a plot that cannot be written' '
	fails_with "cannot write the plot .no/plot.gp.: No such" bench 2 clocks --plot no/plot.gp'

# detects_damage ARG...
detects_damage() {
	fails_with "corrupted payload: byte 5000 of 5001" \
		job 2 env LD_PRELOAD="$damaging" "$ramify" bench "$@" --sizes 5001
}

# The loader cannot take the space in the scratch directory's name.
damaging=$(mktemp)
cleanup rm -f "$damaging"
check 'build a damaging network' '
	run "$MPICC" -shared -fPIC "$SOURCE/tests/bench/corrupt.c" -o "$damaging"'
for words in 'multicast flat' 'multicast mpi' 'pingpong --count 3' burst priority overlap graph; do
	check "damage is detected: $words" "detects_damage $words --layer stock"
done
for words in 'exchange unknown' 'exchange known' 'exchange alltoall' fetch; do
	check "damage is detected: $words" "detects_damage $words"
done

check 'odd ranks make no pairs, and one rank says so' '
	fails_with "even number of ranks, not 3" bench 3 pingpong && (($(grep -c "even number" output) == 1))'
check 'too few ranks' 'refuses "needs at least 2 ranks, not 1" multicast'
check 'too many neighbours' '
	refuses "--neighbours 2 needs at least as many ranks, not 1" exchange --neighbours 2'
check 'bad words' '
	refuses "needs a mode" && refuses "unknown mode .walk." walk &&
	refuses "cannot be .oak.: it takes auto, flat" multicast oak &&
	refuses "unknown flag .--fast." burst --fast && refuses "--sizes. needs a value" burst --sizes'
check 'bad values' '
	refuses "--layer cannot be .tcp.: it takes starpu, stock or engine" burst --layer tcp &&
	refuses "--sizes cannot be .4M:1K.: a range ends before" burst --sizes 4M:1K &&
	refuses "--repeat cannot be .0." burst --repeat 0 && refuses "--time cannot be .5." idle --time 5'
check 'settings that do not go together' '
	refuses "--pattern does not apply to .graph." graph --pattern ring &&
	refuses "tasks need --layer starpu or stock" graph --layer engine &&
	refuses "only --layer starpu can fetch" fetch --layer stock &&
	refuses "no tree but flat" multicast chain --layer stock &&
	fails_with "backend is loaded" run "$ramify" run "$ramify" bench burst --layer stock'

programs=$BUILD/bench/programs
for command in 'graph 4 8192 100' 'solver 384 64' 'tiles '{stream,strided,first}' 65536 3'; do
	check "make bench's $command" "
		ramify_job 4 \"\$programs\"/$command && ran_on_ramify 4 && says '^seconds: [0-9.]+\$'"
done
check 'make bench counts sends' '
	job 2 env LD_PRELOAD="$programs/count_sends.so" "$ramify" run "$programs/tiles" first 8 1 &&
	says "^sends: [1-9]"'

# judges STOCK_FIGURES OUR_FIGURES STATISTIC: as a row with a target of 1.1 times stock.
judges() {
	run bash -c '. "$0" && name=row target=1.1 stock_figures=${1// /$IFS} our_figures=${2// /$IFS} &&
		statistic=$3 && print_slowdown s 1' "$SOURCE/bench/compare.sh" "$@"
}

check 'make bench compares medians, or the best runs' '
	judges "2 10 1" "2.1 0.5 30" median && says "2.000 s .1.000-10.000.* 1.05x stock .* met" &&
	! judges "1 3" "2.3 2.3" median && says "1.15x stock .* MISSED" &&
	judges "2 1 2" "9 9 1" best && says "1.00x stock"'
check 'make bench names its rows' '
	fails_with "no row matches .oak.; the rows are held-16" run "$SOURCE/bench/run" "$ramify" oak'
check 'make bench-petsc names its tables' '
	fails_with "no table is named .oak.; they are timings" run "$SOURCE/bench/run-petsc" "$ramify" oak'

test_done
