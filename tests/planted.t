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
		run ./simulate 0 30000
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
check 'a send overtakes one that awaits its turn' 'is_caught coalesce.c "/^    release_predecessors/d"'

check 'a holder forwards what has not landed' 'is_caught graft.c "s/segment.length > prefix/segment.length > buffer->length/"'
check 'a holder overlooks a gap in what has landed' '
	is_caught assembly.c "s/assembly->landed == assembly->reach/true/"'
check 'a holder that has finished keeps quiet' 'is_caught graft.c "s/= relay_open(relayer, header, !serves, false)/= serves ? relay_open(relayer, header, false, false) : NULL/"'
check 'a feed outlasts its send' 'is_caught send.c "/feed_leave/d"'

check 'an origin never runs out of credit' 'is_caught credit.c "/spent += cost_of(length)/d"'
check 'a recipient forgets the credit that it grants' '
	is_caught credit.c "/credit->promised += added/d"'
check 'early data is never declined' 'is_caught credit.c "s/if (has_credit || /if (true || /"'
check 'slots stay with a full recipient that waits for their origin' '
	is_caught credit.c "s/!waits_are_pending(credit->waits, origin)/true/"'
check 'a backlog waits for slots that were only borrowed' '
	is_caught backlog.c "/backlog_release(backlog, split/s/backlog_release.*/;/"'
check 'a flush overtakes the backlog' 'is_caught engine.c "s/engine->backlog.count > 0/false/"'

check 'the limit stays although a sender is blocked' 'is_caught deadlock.c "s/credit_break_deadlock(.*))/false)/"'
check 'a probe is not passed on' 'is_caught deadlock.c "s/probe.initiator != link_of(detector)->rank/false/"'
check 'a wait outside the engine goes unseen' 'is_caught deadlock.c "/^    sample_program/d"'
check 'a rank that waits for nothing passes its limit' '
	is_caught deadlock.c "s/waits_are_firm(detector->waits, rank)/true/"'
check 'the limit is passed for a send that nobody waits for' '
	is_caught deadlock.c "s/INTEREST_NONE && awaits_all/INTEREST_NONE/"'

check 'a decline is taken for a CTS' 'is_caught send.c "s/kind == RECORD_DECLINE/false/"'
check 'a leaf keeps quiet about having declined' '
	is_caught subtree.c "s/key, is_declined, is_eager/key, 0, is_eager/"'
check 'only the last report of a subtree counts' '
	is_caught subtree.c "s/late_count += /late_count = /"'
check 'a late CTS for one round of a circle gets every segment' '
	is_caught send.c "s/cts->edge == EDGE_TREE/true/"'

check 'nobody tells the origin of a stalled child' 'is_caught engine.c "/subtrees_sweep/d"'
check 'the origin adopts nobody by itself' 'is_caught engine.c "/adopter_sweep/d"'
check 'a recipient stays with a stalled relay' 'is_caught engine.c "/assembler_sweep/d"'
check 'a relay keeps its buffer for a stalled child' 'is_caught engine.c "/relayer_sweep/d"'
check 'stripes wait for a stalled seat' 'is_caught engine.c "/sender_sweep/d"'
check 'a header is taken twice' 'is_caught receive.c "s/order_has_come(order_of(receiver), key)/false/"'
check 'the origin sends again what a relay has sent' '
	is_caught send.c "/sent_segments = cts->first_step/d"'
check 'the oldest receive is taken back first' '
	is_caught inbound.c "s/link->recall(link, run->arrivals->prev,/link->recall(link, run->arrivals,/"'
check 'the tag of a cut run is used again at once' '
	is_caught outbound.c "s/^    control_post.*RECORD_CUT.*/& outbound->tags_in_use[stream->peer] \&= ~(UINT64_C(1) << cut.tag);/
		s/^bool outbound_take_free_tag.*/& { return true; } bool unused(struct outbound *outbound, int peer, uint64_t tag)/"'
check 'a payload is packed anew for the rest of an edge' 'is_caught flow.c "s/transfer->is_pinned || //"'

check 'a relay forwards a segment that has not landed' '
	is_caught flow.c "s/!source_has_segment(.*/flow->transfer->source.buffer == NULL)/"'
check 'a relay gives the buffer back while the link still reads it' '
	is_caught outbound.c "s/buffer_ref(buffer)/buffer/; s/buffer_unref(departure->buffer)//"'
check 'a relay gives the buffer back, and copies too little for its slowest child' '
	is_caught flow.c "s/next_segment(flow) < first/first == UINT64_MAX/"'
check 'a packed copy goes while the link still reads it' '
	is_caught flow.c "s/transfer->segments > 0/false/"'

check 'two runs have one tag' 'is_caught outbound.c "/tags_in_use.peer. |= /d"'
check 'a run overtakes the former one of its tag' 'is_caught inbound.c "s/run->successor != NULL || //"'
check 'a long run gets no ACK before its end' 'is_caught inbound.c "s/!is_due && .*/!is_due)/"'

check 'a flush is answered ahead of a relayed header' '
	is_caught flush.c "/answer(early/d; s/order_wait/answer(flusher->control, peer); &/"'
check 'a flush leaves out the sends that await their turn' '
	is_caught engine.c "/^void engine_flush/,/^}/{/coalesce_release_all/d}"'
check 'a flush leaves out the ranks that only relays reach' '
	is_caught origin.c "/control_set_unflushed/d"'
check 'shutdown forgets the answers that are on their way' '
	is_caught control.c "/is_unflushed |= needs_flush/d"'

check 'a block never returns to the pool' '
	is_caught buffer.c "s/pool_return(buffer->pool, buffer->bytes)//"'

test_done
