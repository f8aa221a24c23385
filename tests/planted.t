#!/bin/bash
test_description="The simulation catches protocol faults, planted one at a time"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"

# simulate_with FILE EDIT: the edited file is linked ahead of the library that has the real one.
# shellcheck disable=SC2086 # SIMULATION lists its objects and linker flags
simulate_with() {
	rm -f simulate output # or the former fault would stand in for one that does not compile
	sed "$2" "$SOURCE/src/engine/$1" >planted.c &&
		cc -O1 -D_GNU_SOURCE -I"$SOURCE/include" -iquote "$SOURCE/src" -c planted.c &&
		cc $SIMULATION planted.o "$BUILD/tests/.libs/libunit.a" -lcmocka -lm -o simulate &&
		run ./simulate 0 20000
}

# is_caught FILE EDIT: and the seed that caught it does so again, alone.
is_caught() {
	! simulate_with "$@" && ! cmp -s planted.c "$SOURCE/src/engine/$1" &&
		seed=$(sed -n 's/^not ok 1 - seed //p' output) && test -n "$seed" &&
		! run ./simulate "$seed" && says "^not ok 1 - seed $seed\$"
}

check 'nothing is caught where nothing is planted' 'simulate_with order.c ""'

check 'headers match as they come, not in their order' '
	is_caught order.c "s/return key.order == .*/return true;/"'
check 'a send overtakes one that lingers' 'is_caught coalesce.c "/^    release_predecessors/d"'

check 'an origin never runs out of credit' 'is_caught credit.c "/spent += cost_of(length)/d"'
check 'a recipient forgets the credit that it grants' '
	is_caught credit.c "/credit->promised += grant/d"'
check 'early data is never declined' 'is_caught credit.c "s/is_promised || has_room(/true || &/"'
check 'the limit stays although a sender is blocked' 'is_caught credit.c "/credit->pressure += /d"'

check 'a decline is taken for a CTS' '
	is_caught send.c "s/FLOW_CLEARED : FLOW_DECLINED/FLOW_CLEARED : FLOW_CLEARED/"'
check 'a leaf keeps quiet about having declined' '
	is_caught send.c "s/self->order, is_declined)/self->order, 0)/"'
check 'a relay keeps quiet about the late CTSs that it passes on' '
	is_caught send.c "/send->late_count++/d"'
check 'only the last report of a subtree counts' '
	is_caught send.c "s/late_count += /late_count = /"'
check 'a subtree does not report if its root has credit' '
	is_caught send.c "s/i <= root->descendants/i < 1/"'
check 'a late CTS for one round of a circle gets every segment' '
	is_caught send.c "s/cts->edge == EDGE_TREE/true/"'

check 'a relay forwards a segment that has not landed' '
	is_caught flow.c "s/!source_has_segment(.*/flow->transfer->source.buffer == NULL)/"'
check 'a relay gives the buffer back while the link still reads it' '
	is_caught outbound.c "s/buffer_ref(buffer)/buffer/; /buffer_unref(departure->buffer)/d"'
check 'a relay gives the buffer back, and copies too little for its slowest child' '
	is_caught flow.c "s/next_segment(flow) < first/first == UINT64_MAX/"'
check 'a packed copy goes while the link still reads it' '
	is_caught flow.c "s/transfer->segments > 0 || //"'

check 'two runs have one tag' 'is_caught outbound.c "/tags_in_use.peer. |= /d"'
check 'a run overtakes the former one of its tag' 'is_caught inbound.c "/^    post_former_run/d"'
check 'a long run gets no ACK before its end' 'is_caught inbound.c "s/!is_due && .*/!is_due)/"'

check 'a flush is answered ahead of a relayed header' '
	is_caught flush.c "/answer(early/d; s/order_wait/answer(flusher->control, peer); &/"'
check 'a flush leaves out the sends that linger' '
	is_caught engine.c "/^void engine_flush/,/^}/{/coalesce_release_all/d}"'
check 'a flush leaves out the ranks that only relays reach' '
	is_caught origin.c "/control_set_unflushed/d"'
check 'shutdown forgets the answers that are on their way' '
	is_caught control.c "/is_unflushed |= needs_flush/d"'

check 'a block never returns to the pool' '
	is_caught buffer.c "s/pool_return(buffer->pool, buffer->bytes)//"'

test_done
