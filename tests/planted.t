#!/bin/bash
test_description="The simulation catches protocol faults, planted one at a time"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"

# simulate_with FILE EDIT: the edited file is linked ahead of the library that has the real one.
# shellcheck disable=SC2086 # SIMULATION lists its objects and linker flags
simulate_with() {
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
	is_caught order.c "s/header->route->order != origin->next_order_in/false/"'
check 'a relay keeps quiet about those who declined' '
	is_caught answer.c "s/(uint64_t)spread->declined, NULL/0, NULL/"'
check 'a recipient fetches before the first chunks have passed' '
	is_caught arrival.c "s/arrival->landed < (arrival->is_cut.*/false)/"'
check 'a braked circle is left with gaps' 'is_caught brake.c "s/index < spread->frontier/false/"'
check 'shutdown forgets that a brake is being released' '
	is_caught brake.c "/origin->unflushed = true/d"'
check 'early data is never declined' '
	is_caught budget.c "s/else if (has_room(budget, cost_of(arrival)))/else if (true)/"'
check 'a store is never freed' 'is_caught store.c "s/^    free(store);//"'

test_done
