scripts += tests/examples.t
EXTRA_DIST += tests/examples/insert-snippets.awk tests/examples/snippets.c
