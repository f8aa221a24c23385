#!/bin/bash
test_description="The ramify command"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"

# exits_with STATUS PATTERN ARG...
exits_with() {
	fails_with "$2" run "$ramify" "${@:3}" && ((status == $1))
}

check '--version' 'run "$ramify" --version && says "^ramify [0-9]+\.[0-9]+\.[0-9]+$"'
check '--help lists the commands and options' '
	run "$ramify" --help && says "ramify run" && says "RAMIFY_TREE \(default: auto\)"'
check 'info shows versions and values' '
	RAMIFY_TREE=Binomial RAMIFY_CHUNK_SIZE=64M run "$ramify" info &&
	says "StarPU $STARPU_API\." && says "hwloc [0-9]" &&
	says "RAMIFY_TREE=binomial" && says "RAMIFY_CHUNK_SIZE=64MiB" && says "RAMIFY_STATS=0"'
check 'the manual lists the options as they are' '
	"$BUILD/src/options-manual" | cmp - "$SOURCE/doc/options.md"'
check 'the manual page has every command and option of the help' '
	run "$ramify" --help && groff -man -Tascii -P-cbou "$BUILD/ramify.1" >page &&
	grep -Eo "ramify [a-z]+|RAMIFY_[A-Z_]+ \(default: [^)]*\)" output >listed &&
	(($(wc -l <listed) > 10)) && grep -oFf listed page | sort -u >found &&
	sort -u listed | test_cmp - found'

check 'arguments pass through as text' '
	words=(--help "a b" "" "\$HOME;*") &&
	run "$ramify" run printf "<%s>" "${words[@]}" && printf "<%s>" "${words[@]}" | cmp - output'
check 'the exit status passes through' 'exits_with 42 bye run sh -c "echo bye; exit 42"'
check 'a signal reaches the program' '
	run sh -c "exec \"\$0\" run sh -c \"trap \\\"echo caught; exit\\\" USR1; kill -USR1 \$\$\"" "$ramify" &&
	says caught'
check "the user's preloads stay, and their audit modules stay in front" '
	run env LD_PRELOAD=libm.so.6 "$ramify" run printenv LD_PRELOAD && says "^libm.so.6$" &&
	echo "unsigned la_version(unsigned v) { return v; }" | cc -shared -fPIC -x c - -o theirs.so &&
	run env LD_AUDIT=./theirs.so "$ramify" run "$ramify" run printenv LD_AUDIT &&
	says "^./theirs.so:[^:]*/libramify-audit.so$"'

check 'a missing program' 'exits_with 127 "cannot run .no-such-program." run no-such-program'
check 'a program that cannot be executed' 'touch plain && exits_with 126 denied run ./plain'
check 'no command' 'exits_with 2 "no command given"'
check 'an unknown command' 'exits_with 2 "unknown command .walk." walk'
check 'an unknown flag' 'exits_with 2 "unknown flag .--fast." run --fast true'
check 'no program' 'exits_with 2 "needs a program" run'
check 'a bad value stops the program from starting' '
	RAMIFY_TREE=oak exits_with 2 "RAMIFY_TREE cannot be .oak.: it takes auto, flat, chain" \
		run touch started && test ! -e started'
check 'an unknown variable warns' '
	RAMIFY_TRE=chain run "$ramify" run true && says "warning: ignoring unknown variable RAMIFY_TRE;"'
check 'those of module files do not' '
	RAMIFY_ROOT=/a RAMIFY_HOME=/a RAMIFY_DIR=/a RAMIFY_LIBDIR=/a RAMIFY_VERSION=1 \
		run "$ramify" run true && test ! -s output'
check 'bytes are not taken for bits' '
	RAMIFY_NETWORK_BANDWIDTH=100GBps RAMIFY_HOST_BANDWIDTH=100GB/S run "$ramify" info &&
	says "NETWORK_BANDWIDTH=800Gbit/s" && says "HOST_BANDWIDTH=800Gbit/s"'
check 'an ambiguous value is refused with both meanings' '
	RAMIFY_NETWORK_BANDWIDTH=100GBPS RAMIFY_HOST_LATENCY=2 \
		exits_with 2 "ambiguous: write 100Gbit/s .bits. or 100GB/s .bytes." info &&
	says "write 2us .microseconds. or 2s .seconds."'

test_done
