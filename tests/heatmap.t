#!/bin/bash
test_description="ramify heatmap reads logs as people save them, or says why it cannot"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"

# These are real logs, in format 1.
cp "$SOURCE"/tests/logs/*.log .
sed 's/\x1b\[[0-9]*m//g' coloured.log >old.log
old_logical='0 1536000 0 0 / 1536000 0 1536000 2560000 / 3686400 1536000 0 1536000 / 0 0 2150400 0 / '
old_links='0 1536000 0 0 / 1536000 0 1433600 2662400 / 3072000 2150400 0 1536000 / 0 0 2150400 0 / '

# ring RANKS JOB BYTES: in format 2, each rank sends to the next.
ring() {
	for ((rank = 0; rank < $1; rank++)); do
		echo "[ramify links] rank=$rank ranks=$1 links=1 format=2 job=$2 start=1 logical_bytes=0 bytes=$3"
		echo "[ramify link] from=$rank to=$(((rank + 1) % $1)) logical_bytes=0 bytes=$3"
	done
}
ring 3 77 2150400 >new.log
new_links='0 0 2150400 / 2150400 0 0 / 0 2150400 0 / '

# matrix BLOCK: one of the script's two, on one line.
matrix() {
	sed -n "/^\\\$$1 <</,/^END/p" output | awk '/^[0-9]/ { printf "%s / ", $0 }'
}

# reads LINKS ARG...
reads() {
	run "$ramify" heatmap "${@:2}" && test "$(matrix links)" = "$1"
}

# refuses PATTERN ARG...
refuses() {
	fails_with "$1" run "$ramify" heatmap "${@:2}" && ! says terminal
}

# draws SIGNATURE: gnuplot takes the last output without a word.
draws() {
	gnuplot <output >picture 2>complaints && test_cmp /dev/null complaints && grep -qa "$1" picture
}

check 'a log of format 1 gives both matrices' '
	reads "$old_links" old.log && test "$(matrix logical)" = "$old_logical" && draws PNG'
check 'as SVG or PDF' '
	run "$ramify" heatmap --format SVG old.log && draws "busiest sender: 4.4 MiB" &&
	run "$ramify" heatmap old.log --format=pdf && draws %PDF'
check 'a log of format 2' 'reads "$new_links" new.log'
check 'colours' 'reads "$old_links" coloured.log'
check 'standard input' '"$ramify" heatmap - <new.log >output && test "$(matrix links)" = "$new_links"'

# both_read SED-SCRIPT
both_read() {
	sed "$1" old.log >saved.log && reads "$old_links" saved.log &&
		sed "$1" new.log >saved.log && reads "$new_links" saved.log
}

check 'trailing spaces' 'both_read "s/$/  \t/"'
check "Windows' line ends and its mark" 'both_read "s/$/\r/; 1s/^/\xef\xbb\xbf/"'
check "launchers' labels" 'both_read "s/^/[1,2]<stderr>:/"'
check "grep's colours" 'both_read "s/ramify/\x1b[01;31m\x1b[K&\x1b(B\x1b[m\x1b[K/"'
check "the program's numbers, bytes and long lines between ours" '
	both_read "s/$/\n12\n\x00\x01/; s/^/$(printf %9000d 1)/"'
check 'no line break at the end' '
	head -c -1 new.log >saved.log && reads "$new_links" saved.log'
check 'one file for each rank, in any order' '
	for rank in 0 1 2 3; do grep -E "(rank|from)=$rank " old.log >"rank.$rank"; done &&
	echo "nothing of ours" >other && reads "$old_links" rank.3 other rank.[012] &&
	refuses "this set of files lacks all of rank 3.s links" rank.[012]'

check 'two jobs are not added up unasked' '
	refuses "two_jobs.log holds 2 jobs: choose one with --job" two_jobs.log &&
	says "job 2 has 4 ranks, and starts at line 25 of two_jobs.log" &&
	refuses "has no job 3: it holds 2" --job 3 two_jobs.log'
check 'each can be chosen, or both' '
	reads "0 153600 0 0 / 153600 0 153600 230400 / 409600 153600 0 153600 / 0 0 256000 0 / " \
		--job 1 two_jobs.log &&
	reads "0 614400 0 0 / 614400 0 819200 716800 / 1433600 819200 0 614400 / 0 0 1024000 0 / " \
		--job 2 two_jobs.log &&
	reads "0 768000 0 0 / 768000 0 972800 947200 / 1843200 972800 0 768000 / 0 0 1280000 0 / " \
		--job all two_jobs.log'
check "a job does not borrow the next one's links for those that it has lost" '
	sed 13,16d two_jobs.log >bad.log && refuses "lacks all of rank 3.s links" --job 1 bad.log'
check 'jobs of different sizes and formats' '
	reads "$new_links" --job 2 old.log new.log && reads "$old_links" --job 1 old.log new.log &&
	refuses "job of another size" --job all old.log new.log'
check "one job's damage is no reason to refuse another" '
	sed "s/ to=2 / to=[/" old.log >bad.log && reads "$new_links" --job 2 bad.log new.log'
check 'the same job twice' 'refuses "line 1 of new.log repeats an earlier line" new.log new.log'

check 'a cut number' '
	refuses "line 4 of cut_number.log is cut in its last number: .* 1557504 bytes, but it counted 3686400" \
		cut_number.log'
check 'a cut number, with no counters to check it against' '
	grep -v "^.ramify. " cut_number.log >bad.log && refuses "line 3 of bad.log is cut" bad.log &&
	grep "ramify link" old.log | head -c -3 >bad.log && refuses "line 12 of bad.log is cut" bad.log'
check 'in format 1, what went to outside ranks is no shortfall' '
	sed "s/sent_bytes=3686400/sent_bytes=3688448/" old.log >bad.log && refuses "counted 3688448" bad.log &&
	echo "[ramify summary] advice: 2 KiB more went without trees, on communicators" >>bad.log &&
	reads "$old_links" bad.log'

# spoilt PATTERN SED-SCRIPT
spoilt() {
	sed "$2" new.log >bad.log && refuses "$1" bad.log
}

check 'a cut number in format 2' '
	spoilt "line 4 of bad.log is cut .* 21504 bytes, but it counted 2150400" "4s/00$/\n00/" &&
	spoilt "a number after line 3 of bad.log is cut or changed" "4s/00$//"'
check 'a lost link' 'spoilt "lacks some of rank 1.s links" "/from=1 /d"'
check 'a repeated link' 'spoilt "has too many of rank 1.s links" "/from=1 /p"'
check 'a lost rank' 'spoilt "lacks all of rank 2.s links" "/=2 [rt]/d"'
check 'a lost first line' 'spoilt "line 3 of bad.log has no ..ramify links" "/rank=1 /d"'
check 'a damaged line' '
	spoilt "line 2 of bad.log is damaged" "2s/ bytes=/ bytes=-/" &&
	spoilt "line 2 of bad.log is damaged" "2s/$/[ramify link] from=1/" &&
	spoilt "line 2 of bad.log is damaged" "2s/$/99999999999999999999/"'
check 'a rank out of range' 'spoilt "outside the job" "s/ to=2 / to=3 /"'
check 'a later format' 'spoilt "format of a newer Ramify" "s/format=2/format=3/"'
check 'a log without links' 'spoilt "run the job with RAMIFY_LINK_STATS=1" "s/.*/hello/"'
check 'a file that is not text' '
	refuses "is not text$" "$BUILD/ramify" && head -c 9999 /dev/zero >zeros &&
	refuses "zeros is not text$" new.log zeros &&
	gzip -k new.log && refuses "not text, but compressed by gzip" new.log.gz &&
	iconv -t UTF-16 new.log >wide.log && refuses "not plain text, but UTF-16" wide.log'

check 'a job of one rank, which sent nothing' '
	echo "[ramify links] rank=0 ranks=1 links=0" >lone.log && run "$ramify" heatmap lone.log &&
	draws PNG'
check 'a large job is drawn in blocks of ranks, and loses no byte' '
	ring 1001 1 1 >ring.log && run "$ramify" heatmap ring.log && says "adds up 4 by 4" && draws PNG &&
	(($(matrix links | tr -s " /" "\n" | awk "{ sum += \$1 } END { print sum }") == 1001))'
check 'bad arguments' '
	refuses "cannot read nowhere: No such" nowhere && refuses "cannot read \.: Is a directory" . &&
	refuses "needs a job.s log" && refuses "takes png, svg or pdf" --format gif new.log &&
	refuses "--job cannot be .0." --job 0 new.log'

test_done
