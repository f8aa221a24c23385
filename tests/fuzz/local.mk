# `make fuzz`: libFuzzer on the wire decoder, and on an engine. The corpora stay in the build tree.

FUZZ_CC = clang
FUZZ_SECONDS = 60

fuzzers = tests/fuzz/decoder tests/fuzz/engine
fuzz_headers = tests/fuzz/input.h tests/fuzz/sandbox.h
EXTRA_DIST += $(fuzzers:=.c) tests/fuzz/sandbox.c $(fuzz_headers)
CLEANFILES += $(fuzzers)

tests/fuzz/engine: tests/fuzz/sandbox.c tests/support/rotated.c tests/support/rotated.h
tests/fuzz/engine: fuzz_wrapped = malloc calloc reallocarray free log_fatal log_fault log_note \
	log_warning
$(fuzzers): %: %.c $(fuzz_headers) $(engine_sources) | have-libfuzzer
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(FUZZ_CC) $(AM_CPPFLAGS) $(AM_CFLAGS) -g -O1 \
		-fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all $(filter %.c,$^) \
		$(fuzz_wrapped:%=-Wl,--wrap=%) -lm -o $@

.PHONY: fuzz fuzz-decoder fuzz-engine have-libfuzzer
have-libfuzzer:
	@test '$(FUZZ_CC)' != clang || $(srcdir)/build-aux/install-packages clang libclang-rt-dev

fuzz: fuzz-decoder fuzz-engine
fuzz-decoder fuzz-engine: fuzz-%: tests/fuzz/%
	$(MKDIR_P) $<.corpus
	$< -max_total_time=$(FUZZ_SECONDS) -timeout=10 -verbosity=0 -print_funcs=0 -print_final_stats=1 \
		-artifact_prefix=$<. $<.corpus
