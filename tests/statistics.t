#!/bin/bash
test_description="The job's summary, and the heat map of its links"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"
calibrate_starpu

graph=$BUILD/examples/task_graph cases=$BUILD/tests/backend

summary_says() {
	says "^\[ramify summary\] +$1\$"
}

# The graph sends 4 MiB from rank 0 to all others, eight times.
check "one summary for the job, the manual's but for the early data, which depends on timing" '
	RAMIFY_TREE=binomial RAMIFY_LINK_STATS=1 job 4 "$ramify" run "$graph" && cp output job.log &&
	ran_on_ramify 4 && says " peak_early_bytes=[0-9]" && summary_says "peak early data: .*" &&
	sed -n "/^4 ranks on/,/^peak/p" "$SOURCE/doc/tuning.md" | grep -v ^peak >manual &&
	sed -n "s/^\[ramify summary\] //p" output | grep -v ^peak | test_cmp manual -'
check 'nothing is printed unasked' 'job 2 "$ramify" run "$graph" && ! says "\[ramify"'
check 'one rank may ask for all, and gets no links unless it asks for those' '
	job 2 "$ramify" run "$graph" : -n 1 env RAMIFY_STATS=1 "$ramify" run "$graph" &&
	ran_on_ramify 3 && summary_says "3 ranks on 1 host: .*" && ! says "\[ramify link"'
check 'advice names the rank that lacks the thread level' '
	ramify_job 2 "$graph" : -n 1 env RAMIFY_RAISE_THREAD_LEVEL=0 \
		STARPU_MPI_THREAD_MULTIPLE_SEND=0 "$ramify" run "$graph" &&
	says "advice: .* MPI_THREAD_MULTIPLE on rank 2: " && says "spared 0 B of 64 MiB"'
check 'advice on a flat tree' '
	RAMIFY_TREE=flat ramify_job 3 "$graph" && says "advice: RAMIFY_TREE=flat .* rank 0 and 2 more"'
check 'advice on communicators with outside ranks' '
	ramify_job 4 "$cases/two_groups" && says "advice: .* communicators with outside ranks"'

check "in a random graph, the links add up, and their logical bytes are StarPU's" '
	RAMIFY_TREE=binomial RAMIFY_LINK_STATS=1 STARPU_COMM_STATS=1 \
		ramify_job 6 "$cases/random_graph" 1 && was_relayed &&
	(($(total bytes "ramify link") == $(total sent_bytes))) &&
	sed -En "s/^\[starpu_comm_stats\]\[([0-9]+):([0-9]+)\]\s+([0-9]+).*/\1 \2 \3/p" output |
		sort >starpu && test -s starpu &&
	sed -En "s/^\[ramify link\] from=(.*) to=(.*) logical_bytes=([1-9].*) .*/\1 \2 \3/p" output |
		sort | test_cmp starpu -'

# matrix BLOCK DIVISOR: one of the script's two, on one line.
matrix() {
	sed -n "/^\\\$$1 <</,/^END/p" output |
		awk -v unit="$2" '/^[0-9]/ { for (i = 1; i <= NF; i++) printf "%d ", $i / unit; printf "/ " }'
}

# draws SIGNATURE: gnuplot takes the last output without a word.
draws() {
	gnuplot <output >picture 2>complaints && test_cmp /dev/null complaints && grep -qa "$1" picture
}

check 'the heat map has both matrices' '
	run "$ramify" heatmap job.log && draws PNG &&
	test "$(matrix logical 1048576)" = "0 0 0 0 / 32 0 0 0 / 32 0 0 0 / 32 0 0 0 / " &&
	test "$(matrix links 1048576)" = "0 0 0 0 / 32 0 0 0 / 32 0 0 0 / 0 32 0 0 / "'
check 'as SVG or PDF' '
	run "$ramify" heatmap --format SVG job.log && draws "busiest sender: 64 MiB" &&
	run "$ramify" heatmap job.log --format=pdf && draws %PDF'
check "it reads standard input and launchers' labels, and adds up restarts" '
	sed "s/^/[1,2]<stderr>:/" job.log job.log | "$ramify" heatmap - >output &&
	test "$(matrix links 1048576)" = "0 0 0 0 / 64 0 0 0 / 64 0 0 0 / 0 64 0 0 / "'
check 'a job of one rank, which sent nothing' '
	echo "[ramify links] rank=0 ranks=1 links=0" >lone.log && run "$ramify" heatmap lone.log &&
	draws PNG'

ring() {
	for ((rank = 0; rank < $1; rank++)); do
		echo "[ramify links] rank=$rank ranks=$1 links=1"
		echo "[ramify link] from=$rank to=$(((rank + 1) % $1)) logical_bytes=0 bytes=1"
	done
}

check 'a large job is drawn in blocks of ranks, and loses no byte' '
	ring 1001 >ring.log && run "$ramify" heatmap ring.log && says "adds up 4 by 4" && draws PNG &&
	(($(matrix links 1 | tr -s " /" "\n" | awk "{ sum += \$1 } END { print sum }") == 1001))'

# refuses PATTERN SED-SCRIPT
refuses() {
	sed "$2" job.log >bad.log && fails_with "$1" run "$ramify" heatmap bad.log && ! says terminal
}

check 'a log without links' 'refuses "run the job with RAMIFY_LINK_STATS=1" "/ramify link/d"'
check 'a lost link' 'refuses "lacks some of rank 1.s links" "/from=1 /d"'
check 'a lost rank' 'refuses "lacks some of rank 3.s links" "/rank=3 /d"'
check "a lost report of rank 0, in a log of two runs" '
	printf "[ramify links] rank=%d ranks=2 links=0\n" 0 1 1 >bad.log &&
	fails_with "lacks some of rank 0.s links" run "$ramify" heatmap bad.log'
check 'a damaged line' 'refuses "line [0-9]+ of bad.log is damaged" "s/ bytes=3/ bytes=-3/"'
check 'a rank out of range' 'refuses "outside the job" "s/ to=3 / to=4 /"'
check 'two different jobs' 'refuses "job of another size" "s/rank=2 ranks=4/rank=2 ranks=5/"'
check 'bad arguments' '
	fails_with "cannot read nowhere: No such" run "$ramify" heatmap nowhere &&
	fails_with "cannot read \.: Is a directory" run "$ramify" heatmap . &&
	fails_with "needs a job.s log" run "$ramify" heatmap &&
	fails_with "takes png, svg or pdf" run "$ramify" heatmap --format gif job.log &&
	fails_with "unexpected argument .two." run "$ramify" heatmap job.log two'

test_done
