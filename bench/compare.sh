# shellcheck shell=bash
# Sourced by the scripts that compare the stock backend with Ramify: repetition, statistics and rows.
# A measurement is a command that prints figures for the backend that $layer names.

runs=${RUNS:-3} best_of=${BEST_OF:-7}
if [[ ! $runs =~ ^[1-9][0-9]*$ || ! $best_of =~ ^[1-9][0-9]*$ ]]; then
	echo "bench: RUNS and BEST_OF must be positive numbers, not '$runs' and '$best_of'" >&2
	exit 2
fi

# The row in hand. The last two hold a figure from each run, one on a line.
name='' target='' statistic=median stock_figures='' our_figures=''

# alternate MEASUREMENT...: the machine's speed drifts, and both backends must feel that alike.
alternate() {
	local run count=$runs
	[[ $statistic == median ]] || count=$best_of
	stock_figures='' our_figures=''
	for ((run = 0; run < count; run++)); do
		stock_figures+=$(layer=stock "$@")$'\n'
		our_figures+=$(layer=starpu "$@")$'\n'
	done
}

# best COMPARISON...: by the best runs. Latencies in shared memory are bimodal from job to job.
best() {
	statistic=best "$@"
}

# summarise FIGURES: their statistic, the least and the greatest.
summarise() {
	sort -g <<<"$1" | awk -v statistic="$statistic" -v OFMT=%.9g '
		NF { figure[++n] = $1 }
		END {
			if (n == 0) exit 1
			median = (figure[int((n + 1) / 2)] + figure[int(n / 2) + 1]) / 2
			print (statistic == "best" ? figure[1] : median), figure[1], figure[n]
		}'
}

# typical FIGURES: their statistic.
typical() {
	summarise "$1" | cut -d ' ' -f 1
}

# calculate FORMAT EXPRESSION
calculate() {
	awk "BEGIN { printf \"$1\", ($2) }"
}

# describe FIGURES UNIT SCALE
describe() {
	summarise "$1" | awk -v unit="$2" -v scale="$3" '{
		f = $1 * scale < 10 ? "%.3f" : $1 * scale < 1000 ? "%.1f" : "%.0f"
		printf f " %s (" f "-" f ")", $1 * scale, unit, $2 * scale, $3 * scale
	}'
}

print_line() {
	printf '%-21s %32s %32s %14s  %-8s %s\n' "$@" | sed 's/ *$//'
}

print_heading() {
	print_line row 'stock (range)' 'Ramify (range)' ratio target ''
}

# print_row UNIT SCALE RATIO FIGURE RELATION: it fails if FIGURE misses the target, if there is one.
print_row() {
	local verdict=${target:+met}
	[[ -z $target ]] || (($(calculate %d "$4 > 0 && $4 $5 $target"))) || verdict=MISSED
	print_line "$name" "$(describe "$stock_figures" "$1" "$2")" \
		"$(describe "$our_figures" "$1" "$2")" "$3" "${target:+$5 $target}" "$verdict"
	[[ $verdict != MISSED ]]
}

# print_slowdown UNIT SCALE
print_slowdown() {
	local ratio
	ratio="$(typical "$our_figures") / $(typical "$stock_figures")"
	print_row "$1" "$2" "$(calculate '%.2fx stock' "$ratio")" "$ratio" '<='
}

# print_speedup UNIT SCALE
print_speedup() {
	local ratio
	ratio="$(typical "$stock_figures") / $(typical "$our_figures")"
	print_row "$1" "$2" "$(calculate '%.2fx faster' "$ratio")" "$ratio" '>='
}
