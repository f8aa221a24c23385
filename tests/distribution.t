#!/bin/bash
test_description="The tarball and a clone of the last commit each install a Ramify that works alone"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"
# shellcheck source=tests/installed.sh
. "$SOURCE/tests/installed.sh"
calibrate_starpu

# Libtool cannot build in the scratch directory, which has a space in its name.
work=$(mktemp -d) time_limit=1800
cleanup rm -rf "$work"

# installs TREE PREFIX
installs() {
	run env -C "$1" ./configure --prefix="$2" MPICC="$MPICC" CFLAGS=-O0 \
		--with-starpu-source="$STARPU_SOURCE" --with-starpu-build="$STARPU_BUILD" &&
		run make -C "$1" -j"$(nproc)" install
}

# works PREFIX
works() {
	graph_is_relayed "$1/bin/ramify" run ./stock &&
		PKG_CONFIG_PATH=$1/lib/pkgconfig:$PKG_CONFIG_PATH \
			build_with ramify-starpu "$MPICC" task_graph.c -o direct && graph_is_relayed ./direct &&
		run "$1/bin/ramify" enable --dry-run "$STARPU_SOURCE"
}

check "a user's program" '
	cp "$SOURCE/examples/task_graph.c" . && build_with "starpumpi-$STARPU_API" "$MPICC" task_graph.c -o stock'

check 'the tarball has every file of the repository' '
	mkdir "$work/tarball" && tar -C "$work/tarball" --strip-components=1 -xf "$TARBALL" &&
	git -C "$SOURCE" ls-files | grep -v "\.gitignore$" | sort >tracked && test -s tracked &&
	find "$work/tarball" ! -type d -printf "%P\n" | sort | comm -23 tracked - >missing &&
	test_must_be_empty missing'
check 'the tarball installs in a prefix with spaces, and uninstalls' '
	installs "$work/tarball" "$work/my apps (new)" && run make -C "$work/tarball" uninstall &&
	holds_no_file "$work/my apps (new)" && run make -C "$work/tarball" install'
check 'that works without the source' '
	rm -rf "$work/tarball" && graph_is_relayed "$work/my apps (new)/bin/ramify" run ./stock'
check "programs link with it, once its path has no parentheses to break pkg-config's flags" '
	mv "$work/my apps (new)" "$work/my apps" && works "$work/my apps"'

check 'a clone from a git URL installs' '
	run git clone "file://$SOURCE" "$work/clone" && run autoreconf -i "$work/clone" &&
	installs "$work/clone" "$work/first"'
check 'that works without the clone, and moved' '
	rm -rf "$work/clone" && mv "$work/first" "$work/second" && works "$work/second"'

test_done
