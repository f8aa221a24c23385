#!/bin/bash
test_description="The checks of layers and circles, which 'make lint' runs, find what they should"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"

mkdir -p starpu/src/datawizard starpu/mpi/src
touch starpu/src/datawizard/coherency.h starpu/mpi/src/starpu_mpi_private.h

# with_line FILE LINE: check a small tree, under the real table, that has this file.
with_line() {
	rm -rf tree && mkdir -p tree/{bench,doc,examples,include,tests} "tree/${1%/*}" &&
		cp "$SOURCE/doc/architecture.md" tree/doc && mkdir -p tree/src/util && echo "$2" >"tree/$1" &&
		run "$SOURCE/build-aux/check-layers" tree starpu
}

check 'a layer above' 'with_line src/engine/a.c "#include \"link/link.h\""'
check 'a layer below' '
	fails_with "^src/link/a.c:1: engine/engine.h is in a layer below link" \
		with_line src/link/a.c "#include \"engine/engine.h\""'
check 'a relative path' '
	fails_with "hides its layer" with_line src/link/a.c " # include \"../engine/engine.h\""'
check 'a folder that the table lacks' '
	fails_with "src/attic/ is not in the table" with_line src/attic/a.c "#include <stdio.h>"'
check 'a public header that includes a layer' '
	fails_with "not a public header" with_line include/a.h "#include \"util/log.h\""'
check "StarPU's private headers in the backend" '
	with_line src/starpu/a.c "#include <starpu_mpi_private.h>"'
check "StarPU's private headers elsewhere" '
	fails_with "private to StarPU" with_line src/tools/a.c "#include <starpu_mpi_private.h>" &&
	fails_with "private to StarPU" with_line tests/a.c "#include <datawizard/coherency.h>" &&
	fails_with "out of src/starpu" with_line src/tools/a.c "#include \"starpu/seam/seam.h\""'
check "StarPU's public headers elsewhere" 'with_line src/tools/a.c "#include <starpu_mpi.h>"'

# compiled FILE OBJECT CODE: add a source to the tree `calls`, and its object to `objects`.
compiled() {
	mkdir -p "$(dirname "calls/src/$1")" "$(dirname "objects/src/$2")" &&
		echo "$3" >"calls/src/$1" && $MPICC -c "calls/src/$1" -o "objects/src/$2"
}

circles() {
	run "$SOURCE/build-aux/check-circles" calls objects
}

check 'a tree that has not been built' 'mkdir -p calls/src && fails_with "has no objects" circles'
check 'calls in one direction' '
	compiled x/a.c x/a.o "int b(void), c(void); int n; int a(void) { return b() + c(); }" &&
	compiled x/b.c x/.libs/b.o "int c(void); int b(void) { return c(); }" &&
	compiled y/z/c.c y/z/.libs/lib_la-c.o "int c(void) { return 0; }" && circles'
check 'a circle of calls' '
	compiled y/z/c.c y/z/.libs/lib_la-c.o "int b(void); int c(void) { return b(); }" &&
	fails_with "src/x/b.c uses src/y/z/c.c: c$" circles && says "src/y/z/c.c uses src/x/b.c: b$" &&
	! says src/x/a.c'
check 'a circle that data closes' '
	compiled y/z/c.c y/z/.libs/lib_la-c.o "extern int n; int c(void) { return n; }" &&
	fails_with "src/y/z/c.c uses src/x/a.c: n$" circles'
check 'the object of a deleted file' 'rm calls/src/y/z/c.c && circles'

test_done
