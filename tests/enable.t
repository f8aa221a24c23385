#!/bin/bash
test_description="What 'ramify enable' does to a StarPU source tree; enabled.t builds one"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"
# shellcheck source=tests/installed.sh
. "$SOURCE/tests/installed.sh"

tree="StarPU tree"

# leaves_alone COMMAND...
leaves_alone() {
	snapshot "$tree" >before && "$@" && snapshot "$tree" | test_cmp before -
}

# refuses_after FILE SED_SCRIPT PATTERN
refuses_after() {
	sed -i.saved "$2" "$tree/$1" && leaves_alone fails_with "$3" run "$ramify" enable "$tree" &&
		mv "$tree/$1.saved" "$tree/$1"
}

check '--help' 'run "$ramify" enable --help && says "^Usage: ramify enable .*--dry-run.*--undo"'
check 'bad usage' '
	fails_with "give one StarPU source tree" run "$ramify" enable && ((status == 2)) &&
	fails_with "unknown flag .--force." run "$ramify" enable --force . && ((status == 2))'
check 'not a StarPU tree' 'fails_with "nowhere is not a StarPU source tree" run "$ramify" enable nowhere'

check 'a preview shows the edits' '
	cp -a "$STARPU_SOURCE/." "$tree" && chmod -R u+w "$tree" &&
	run "$ramify" enable --undo "$tree" && snapshot "$tree" >pristine &&
	leaves_alone run "$ramify" enable "$tree" --dry-run && says "^\+.*StarPU MPI backend"'
check 'nothing to undo' 'leaves_alone run "$ramify" enable --undo "$tree" && says "nothing to undo"'
check 'an unknown version' '
	refuses_after configure.ac "/^AC_INIT/s/1\.[34]\./1.5./" "StarPU 1\.5\.[0-9]+ is not supported"'
check 'a known version with other build files' '
	refuses_after mpi/tests/Makefile.am /early_stuff/d "mpi/tests/Makefile.am lacks a line"'
check "somebody else's mpi/ramify" '
	mkdir "$tree/mpi/ramify" && leaves_alone fails_with "in the way" run "$ramify" enable --undo "$tree" &&
	rmdir "$tree/mpi/ramify"'
check 'a failure of autoreconf is rolled back' '
	refuses_after configure.ac "\$a m4_fatal([broken])" "autoreconf failed"'

check 'the installed command enables a tree' '
	run make -C "$BUILD" install DESTDIR="$PWD/stage" &&
	run "$(find stage -type f -name ramify)" enable "$tree" &&
	run "$tree/configure" --help && says --enable-ramify &&
	diff -r "$SOURCE/include" "$tree/mpi/ramify/include"'
check 'again, straight from the source, there is nothing to do' '
	leaves_alone run "$SOURCE/enable/ramify-enable" "$tree" && says "nothing to do"'
check 'another Ramify replaces it' '
	other=$(find stage -type f -name ramify-enable) && touch "${other%/*/*}/src/util/new.h" &&
	leaves_alone run "$other" --dry-run "$tree" && says "Would replace" &&
	run "$other" "$tree" && test -f "$tree/mpi/ramify/src/util/new.h" &&
	(($(grep -c RAMIFY_IN_STARPU "$tree/configure.ac") == 1))'
check 'a preview of undoing' 'leaves_alone run "$ramify" enable --undo -n "$tree" && says "Would remove"'
check 'undo refuses to guess at edited lines' '
	sed -i.saved s/stock_only/mine/ "$tree/mpi/tests/Makefile.am" &&
	leaves_alone fails_with "have changed since" run "$ramify" enable --undo "$tree" &&
	mv "$tree/mpi/tests/Makefile.am"{.saved,}'
check "undo keeps the user's changes, and restores every other byte and time" '
	echo "# mine" >>"$tree/mpi/Makefile.am" && run "$ramify" enable --undo "$tree" &&
	! grep -i ramify "$tree/mpi/Makefile.am" && grep -qx "# mine" "$tree/mpi/Makefile.am" &&
	grep -vF ./mpi/Makefile.am pristine >expected &&
	snapshot "$tree" | grep -vF ./mpi/Makefile.am | test_cmp expected -'

copy=$SOURCE/build-aux/copy-starpu

check 'a checkout is copied and given a configure script, and again only when it has changed' '
	mkdir checkout && echo "AC_INIT([StarPU], [1.4.99]) AC_OUTPUT" >checkout/configure.ac &&
	run "$copy" checkout copy && test -x copy/configure && test ! -e checkout/configure &&
	run "$copy" checkout copy && test_must_be_empty output &&
	touch checkout/new && run "$copy" checkout copy && test -f copy/new'
check 'no copy replaces what it did not make, or lies in its own tree' '
	fails_with "in the way" run "$copy" copy checkout && test -f checkout/new &&
	fails_with "into itself" run "$copy" checkout checkout/copy'

test_done
