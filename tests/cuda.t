#!/bin/bash
test_description="Handles stay on their GPUs: on the stand-in, and on a real GPU if there is one"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"

programs=$BUILD/tests/cuda
export RAMIFY_STATS=1 RAMIFY_CHUNK_SIZE=64K STARPU_NCUDA=1 STARPU_NCPU=0

# launch RANKS PROGRAM...: on $platform. Each has a calibration of its own.
launch() {
	local settings=("STARPU_HOME=$STARPU_HOME/${platform% over*}")

	case $platform in
	stand-in) settings+=("LD_PRELOAD=$programs/stand-in.so") ;;
	*ob1) settings+=(OMPI_MCA_opal_cuda_support=1 "OMPI_MCA_btl=self,smcuda") ;;
	*ucx) settings+=(OMPI_MCA_opal_cuda_support=1 OMPI_MCA_pml=ucx OMPI_MCA_pml_ucx_tls=any
		OMPI_MCA_pml_ucx_devices=any) ;;
	esac
	job "$1" env "${settings[@]}" "${@:2}"
}

handles() {
	launch 5 "$ramify" run "$programs/handles" "$1"
}

cholesky() {
	launch 5 "$ramify" run "$programs/cholesky"
}

# went PATH: on all five ranks.
went() {
	(($(grep -c "ramify device. rank=. path=$1 " output) == 5))
}

went_in_place() {
	went direct && (($(total in_place_bytes 'ramify device') > 0)) &&
		(($(total copied_bytes 'ramify device') == 0))
}

went_through_host() {
	went host && (($(total in_place_bytes 'ramify device') == 0))
}

check_platform() {
	check "$platform: StarPU finds the device" '
		launch 1 starpu_machine_display && says "CUDA 0"'
	for tree in $trees; do
		check "$platform, $tree: posted receives take no copy" '
			RAMIFY_TREE=$tree handles in_place && went_in_place && { [[ $tree == flat ]] || was_relayed; }'
	done
	check "$platform: early data is relayed from pinned blocks that are used again" '
		RAMIFY_TREE=chain handles early && was_relayed && (($(total copied_bytes "ramify device") > 0))'
	# Down a tree, a tile can pass an earlier one of its origin, and is then early data.
	for tree in flat binary circulant; do
		check "$platform, $tree: every interface, on hosts and devices, posted and early" '
			RAMIFY_TREE=$tree handles mixed && went direct'
		check "$platform, $tree: Cholesky" '
			RAMIFY_TREE=$tree cholesky && went direct &&
			if [[ $tree == flat ]]; then went_in_place; else was_relayed; fi'
	done
	check "$platform: messages that are shorter than their handles" '
		RAMIFY_TREE=chain handles short && was_relayed && went direct'
	check "$platform: without MPI_THREAD_MULTIPLE" '
		RAMIFY_RAISE_THREAD_LEVEL=0 handles mixed && went direct && says trees=0'
	check "$platform: with outside ranks" '
		handles outsiders && (($(total in_place_bytes "ramify device") > 0))'
	check "$platform: STARPU_MPI_GPUDIRECT=0 goes through the host" '
		STARPU_MPI_GPUDIRECT=0 RAMIFY_TREE=binary handles mixed && went_through_host'
	for name in in_place early mixed send_and_group exchange; do
		check "$platform: libramify, $name" 'launch 5 "$programs/buffers" "$name" && went direct'
	done
}

check 'info tells the path' '
	run "$ramify" info && says "GPU data: direct" &&
	STARPU_MPI_GPUDIRECT=0 run "$ramify" info && says "GPU data: through the host, because STARPU_MPI"'

if [[ ${DEVICES:-} != gpu ]]; then
	platform=stand-in
	check_platform
	for policy in thread waiters workers; do
		check "stand-in: two devices on a rank, with progress by $policy" '
			STARPU_NCUDA=2 RAMIFY_PROGRESS=$policy RAMIFY_TREE=chain handles in_place && went_in_place &&
			STARPU_NCUDA=2 RAMIFY_PROGRESS=$policy RAMIFY_TREE=chain handles mixed'
	done
	check 'stand-in: a rank that drives only the second device' '
		STARPU_WORKERS_CUDAID=1 RAMIFY_TREE=chain handles in_place && went_in_place'
	check 'stand-in: an MPI that is not GPU-aware gets only host memory' '
		STAND_IN_UNAWARE=1 STARPU_MPI_GPUDIRECT=1 RAMIFY_TREE=binary cholesky && went_through_host'
	[[ -z ${INSIDE:-} ]] || check 'stand-in: a StarPU with Ramify inside needs no launcher' '
		LD_LIBRARY_PATH=$INSIDE RAMIFY_TREE=chain launch 5 "$programs/handles" mixed && went direct'
fi

if [[ ${DEVICES:-} == gpu ]] || nvidia-smi -L >&8 2>&1; then
	for platform in 'GPU over ob1' 'GPU over ucx'; do
		check_platform
	done
else
	echo '# There is no GPU, so only the stand-in was tested.'
fi

test_done
