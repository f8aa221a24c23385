#!/bin/bash
test_description="Buffers and records are exchanged through ramify.h, without StarPU"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"

export RAMIFY_STATS=1
programs=$BUILD/tests/exchange

leaves_nothing_behind() {
	! says 'warning|error'
}

# `make soak` asks for every number of ranks, and more rounds.
for ranks in ${EXCHANGE_RANKS:-1 2 5 16}; do
	rounds=${EXCHANGE_ROUNDS:-$((ranks < 16 ? 2000 : 500))}
	check "$rounds random patterns on $ranks ranks give what MPI_Alltoallv gives" '
		job "$ranks" "$programs/patterns" "$rounds" && leaves_nothing_behind'
done
check 'the same without MPI_THREAD_MULTIPLE' 'job 4 "$programs/patterns" 500 serialized'
check 'the same on several hosts' '
	RANKS_PER_HOST=4 job 9 "$programs/patterns" 300 &&
	(($(total relayed_bytes) > 0))'
check 'gathering, scattering, callbacks and several communicators' '
	RAMIFY_TREE=binary job 4 "$programs/buffers" && was_relayed_early && leaves_nothing_behind'
check 'a payload over 2 GiB' 'job 2 "$programs/buffers" huge'
check 'records are appended and merged' '
	job 3 "$programs/records" && says "field 0 is unusable: its base is NULL" &&
	says "was made of other fields" && says "out of memory for a copy" &&
	says "field 1 is unusable: its built-in operation needs a fixed size"'
check 'mistakes are named, and no peer hangs' '
	job 4 "$programs/errors" &&
	says "rank 1: .*rank 4 is out of range" &&
	says "rank 2: .*addressed one to a rank that is out of range" &&
	says "the buffer of 77 bytes for rank 2 is NULL" &&
	says "rank 1: .*281474976710657 bytes are over the limit of 256 TiB" &&
	says "the allocator gave no memory for message 0 from rank 1, of 524301 bytes" &&
	says "message 0 from rank 1 has 100 bytes, but 99 were expected" &&
	says "message 2 from rank 1, of 5000 bytes, was not expected" &&
	says "rank 3: .*nobody received the 1 messages that rank 2 sent in exchange"'
check 'a rank without memory for a message says so, and all else arrives' '
	measuring_memory job 3 "$programs/memory" && ! says warning &&
	says "rank 2: .*out of memory for message 0 from rank 1, of 134217728 bytes"'
check 'ranks that disagree on the senders are told so' '
	fails_with "must start the same exchanges in the same order" job 4 "$programs/errors" disagree'
check 'so they are when one has completed its exchange already' '
	fails_with "must start the same exchanges in the same order" \
		job 3 "$programs/disagreement" consensus'

for level in multiple serialized single; do
	check "questions, gathers, transforms and datatypes: $level" '
		job 3 "$programs/conveniences" "$level" && ! says "nobody|cancelled" &&
		says "rank 2: .*the reply of 7 bytes to question 0 from rank 0 is NULL" &&
		says "field 0 made 3 bytes of an element of 8"'
done

# persistent RANKS ARG...: on hosts of three ranks, between which short transfers are worth relaying.
persistent() {
	RANKS_PER_HOST=3 RAMIFY_NETWORK_LATENCY=10us job "$1" "$programs/persistent" "${@:2}"
}

for level in multiple serialized funneled; do
	check "patterns run both ways, and name bad arguments: $level" '
		persistent 6 "$level" && (($(total relayed_bytes) > 0)) &&
		says "rank 1: .*ghost 1 has the owner 6, which is out of range" &&
		says "rank 1: .*ghost 1 has the place 2, which is out of range" &&
		says "rank 1: .*ghosts 0 and 1 have the same place, 0" &&
		says "rank 0: .*rank 1 has a ghost of index 77 on rank 0, which is out of range" &&
		says "rank 1: .*rank 1 has a ghost of index 77 on rank 0, which is out of range" &&
		says "rank 0: .*elements have 8 bytes on rank 0, but 4 on rank 1" &&
		says "rank 5: .*it has failed on rank 1"'
done
check 'there is a limit on patterns' 'persistent 1 multiple many && says "limit of 3626 patterns"'
check 'and on the memory that they share' 'persistent 2 multiple much'
for mistake in direction free finalize; do
	check "ranks that start a pattern differently are told so: $mistake" '
		fails_with "must start a pattern in the same way" persistent 2 multiple "$mistake"'
done
check 'a hang report names the missing rank, and the statistics count only payloads' '
	RAMIFY_WATCHDOG=100ms job 2 "$programs/counted" output &&
	says "rank 0: .*pending: exchange 0 waits for rank 1 \(finding senders" &&
	says "rank=0 .* waited_us=[1-9]" && (($(total sends) == 4 && $(total receives) == 4)) &&
	(($(total sent_bytes) == 4152 && $(total received_bytes) == 4152))'

# late ARG...
late() {
	RAMIFY_EARLY_LIMIT=1M measuring_memory job 2 "$programs/late" "$@" && (($(total declined) > 0))
}

check 'a rank that runs ahead in one-way exchanges keeps to the early limit' 'late'
check 'so does one large manifest' 'late known && late unknown'

# disagree SCENARIO
disagree() {
	RAMIFY_EARLY_LIMIT=1M job 3 "$programs/disagreement" "$1"
}

check 'an expected sender that starts without sending is an error' '
	disagree silent && ! says warning &&
	says "rank 0: .*exchange 1: rank 2 is expected to send, but has started it with no message"'
check 'so is one that finalizes instead' '
	disagree absent && disagree absent-later && ! says warning &&
	says "rank 0: .*rank 2 is expected to send, but is finalizing"'
check 'a sender that is only late is no error' 'disagree slow && leaves_nothing_behind'
check 'nor is one that sends from a callback while it finalizes' '
	disagree callback && leaves_nothing_behind'
check 'a sender that nobody expects is reported, and goes on' '
	disagree unexpected && ! says "RAMIFY_EARLY_LIMIT|with tag" &&
	says "rank 0: .*the 3001 messages that rank 2 sent in exchange 0, which completed here"'

test_done
