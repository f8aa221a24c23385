# shellcheck shell=bash
# Sourced by the scripts that build Ramify again, and perhaps a StarPU for it, all in $directory.
# STARPU_TREE names a source tree to take in place of Debian's.

source=$(realpath "$(dirname "$0")/..")
directory=$(realpath -m "${directory:?}${STARPU_TREE:+-tree}")
jobs=$(nproc)
starpu_options=(--disable-build-doc --disable-build-examples --disable-build-tests --disable-starpupy
	--disable-socl --disable-starpufft --disable-opencl --disable-cuda --disable-hip --enable-quick-check)
unset MAKEFLAGS MAKELEVEL

# step SUBDIRECTORY COMMAND...: run it there, and show its output only if it fails.
step() {
	mkdir -p "$directory/$1"
	if ! (cd "$directory/$1" && "${@:2}") >"$directory/step.log" 2>&1; then
		tail -n 40 "$directory/step.log" >&2
		exit 1
	fi
}

# conda_install SUBDIRECTORY PACKAGE...: from conda-forge, unless they are there.
conda_install() {
	local installer

	[[ ! -d $directory/$1/bin ]] || return 0
	if ! installer=$(command -v micromamba || command -v conda); then
		echo "$(basename "$0") takes ${*:2} from conda-forge: install micromamba or conda" >&2
		exit 1
	fi
	step . "$installer" create -y -p "$directory/$1" --override-channels -c conda-forge "${@:2}"
}

# build_starpu RELEASE OPTION...: install_starpu, from that Debian release's source.
build_starpu() {
	if [[ ${STARPU_TREE:-} ]]; then
		"$source/build-aux/copy-starpu" "$STARPU_TREE" "$directory/source"
	else
		"$source/build-aux/fetch-starpu" "$1" "$directory/source"
	fi
	install_starpu "${@:2}"
}

# install_starpu OPTION...: the StarPU in $directory/source, with these further configure options.
# A second run reuses it. What follows finds it in place of the system's.
install_starpu() {
	local prefix=$directory/prefix

	if [[ ! -f $prefix/installed || $(<"$prefix/installed") != "$*" ||
		$directory/source/ramify.copied -nt $prefix/installed ]]; then
		echo "Building StarPU into $prefix"
		rm -rf "$directory/starpu" "$prefix" "$directory/ramify"
		step starpu ../source/configure --prefix="$prefix" "${starpu_options[@]}" "$@"
		step starpu make -j"$jobs" AUTOMAKE=: AUTOCONF=: ACLOCAL=: AUTOHEADER=: install
		printf '%s\n' "$*" >"$prefix/installed"
	fi
	export PKG_CONFIG_PATH=$prefix/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
	export PATH=$prefix/bin:$PATH LD_LIBRARY_PATH=$prefix/lib
}

build_ramify() {
	echo "Building Ramify in $directory/ramify"
	step ramify "$source/configure" --enable-werror --with-starpu-source=../source \
		--with-starpu-build=../starpu
	step ramify make -j"$jobs"
}

# build_ramify_inside OPTION...: that StarPU again with Ramify enabled, installed in $directory/inside.
build_ramify_inside() {
	echo "Building Ramify inside StarPU in $directory/inside"
	rm -rf "$directory/inside"
	step inside cp -a ../source tree
	step inside ../ramify/ramify enable tree
	step inside/tree ./configure --prefix="$directory/inside" CFLAGS=-O0 "${starpu_options[@]}" "$@" \
		--enable-ramify
	step inside/tree make -j"$jobs" install
}
