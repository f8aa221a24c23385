#!/bin/bash
test_description="libramify moves device buffers and never touches them, on a stand-in for a GPU"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"

export RAMIFY_STATS=1 RAMIFY_CHUNK_SIZE=64K
unset RAMIFY_EARLY_LIMIT # these count on early data being taken

buffers() {
	job 5 "$BUILD/tests/device/buffers" "$1"
}

check 'the stand-in crashes on a touch' 'fails_with "Segmentation fault" buffers unmarked'
check 'posted receives take no copy, under any tree' '
	buffers in_place && was_relayed && says "path=direct" &&
	(($(total in_place_bytes "ramify device") > 0 && $(total copied_bytes "ramify device") == 0))'
check 'early data waits in one pinned block' '
	buffers early && (($(total copied_bytes "ramify device") > 0))'
check 'host and device, posted and early, in one multicast' 'buffers mixed && was_relayed'
check 'sends, truncation and groups' 'buffers send_and_group'
check 'exchanges' 'RAMIFY_TREE=binomial buffers exchange && was_relayed'
check 'misuse is refused' 'buffers misuse && says "ramify_enable_device.. must come first"'
check 'so is an MPI that is not GPU-aware' '
	STAND_IN_UNAWARE=1 buffers unaware && says "not GPU-aware"'

test_done
