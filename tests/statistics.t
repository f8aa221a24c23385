#!/bin/bash
test_description="The job's summary, and its log of links"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"
calibrate_starpu

graph=$BUILD/examples/task_graph cases=$BUILD/tests/backend

summary_says() {
	says "^\[ramify summary\] +$1\$"
}

# The graph sends 4 MiB from rank 0 to all others, eight times.
check "one summary for the job" '
	RAMIFY_TREE=binomial RAMIFY_LINK_STATS=1 RAMIFY_HOST_LATENCY=2usec \
		job 4 "$ramify" run "$graph" && cp output job.log &&
	ran_on_ramify 4 && says " peak_early_bytes=[0-9]" && summary_says "peak early data: .*" &&
	summary_says "4 ranks on 1 host: 24 transfers, 8 multicasts" &&
	origin_sent job.log 64 96 && job_bytes=$(total sent_bytes) &&
	((job_bytes == 96 << 20 || $(total adoptions) > 0)) &&
	saved=$(awk "BEGIN { print int(100.5 - 100 * $sent_share) }") &&
	summary_says "busiest sender: rank 0, $sent_mib MiB .with direct sends: rank 0, 96 MiB., .* saved it $saved%" &&
	summary_says "links within a host: .* Gbit/s .*, latency 2 us .set." &&
	summary_says "3-4 +0 +0 +0 +8 +0 +96 MiB" && (($(total direct_bytes) == 96 << 20))'
check 'its receives waited, but those of a rank that has none did not' '
	summary_says "receives waited: rank [1-3], .*" && summary_says "with no task to run: .*" &&
	says "rank=0 .* waited_us=0 waited_idle_us=0 starpu=1" &&
	((0 < $(total waited_idle_us) && $(total waited_idle_us) <= $(total waited_us))) &&
	(($(total waited_us) < $(total elapsed_us)))'
# The receives of later columns are posted while the tasks that they depend on have yet to run.
check 'time in which tasks run is not idle' '
	RAMIFY_STATS=1 job 2 "$ramify" bench graph cholesky --count 5 --sizes 1K --time 10ms --warmup 0 \
		--repeat 1 && (($(total waited_idle_us) < $(total waited_us)))'
check 'nothing is printed unasked' 'job 2 "$ramify" run "$graph" && ! says "\[ramify"'
check 'one rank may ask for all, and gets no links unless it asks for those' '
	job 2 "$ramify" run "$graph" : -n 1 env RAMIFY_STATS=1 "$ramify" run "$graph" &&
	ran_on_ramify 3 && summary_says "3 ranks on 1 host: .*" && ! says "\[ramify link"'
check 'advice names the rank that lacks the thread level' '
	ramify_job 2 "$graph" : -n 1 env RAMIFY_RAISE_THREAD_LEVEL=0 \
		STARPU_MPI_THREAD_MULTIPLE_SEND=0 "$ramify" run "$graph" &&
	says "advice: .* MPI_THREAD_MULTIPLE on rank 2: " && says "rank 0, 64 MiB., so trees saved it nothing"'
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

# sum_drawn: of the heat map's bytes on all links.
sum_drawn() {
	sed -n '/^\$links <</,/^END/p' output | tr ' ' '\n' | awk '{ sum += $1 } END { printf "%.0f", sum }'
}

check 'the heat map reads that log' '
	sent=$(total sent_bytes) && cp output random.log && run "$ramify" heatmap random.log &&
	(($(sum_drawn) == sent))'
check 'it adds up restarts' '
	RAMIFY_LINK_STATS=1 ramify_job 4 "$cases/restart" && says " start=4 " &&
	sent=$(total sent_bytes) && cp output restart.log && run "$ramify" heatmap restart.log &&
	(($(sum_drawn) == sent))'
check 'but tells jobs apart' '
	cat restart.log job.log >both.log && fails_with "both.log holds 2 jobs" run "$ramify" heatmap both.log &&
	run "$ramify" heatmap --job 2 both.log && (($(sum_drawn) == job_bytes))'

# Open MPI labels each piece that it reads, so a line that was cut would get a label in its middle.
check 'an all-to-all, whose log is longer than a launcher reads at once, stays whole' '
	OMPI_MCA_orte_tag_output=1 RAMIFY_LINK_STATS=1 job 14 "$ramify" bench exchange known \
		--neighbours 13 --sizes 5000 --count 1 --warmup 0 --repeat 1 &&
	(($(grep -Ec "\[ramify link\] from=[0-9]+ to=[0-9]+ logical_bytes=[0-9]+ bytes=[0-9]+$" output) == 14 * 13)) &&
	sent=$(total sent_bytes) && cp output all.log && run "$ramify" heatmap all.log &&
	(($(sum_drawn) == sent))'

test_done
