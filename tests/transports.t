#!/bin/bash
test_description="The backend's programs run over libfabric and UCX"
# shellcheck source=tests/harness.sh
. "$SOURCE/tests/harness.sh"
calibrate_starpu

time_limit=${TRANSPORT_TIME_LIMIT:-60}
export OMPI_MCA_pml_base_verbose=10 OMPI_MCA_mtl_base_verbose=10

# selected COMPONENT RANKS: Open MPI says so on every rank.
selected() {
	(($(grep -c "select: component $1 selected" output) == $2))
}

# libfabric RANKS PROGRAM...
libfabric() {
	OMPI_MCA_pml=cm OMPI_MCA_mtl=ofi OMPI_MCA_mtl_ofi_provider_include='tcp;ofi_rxm' \
		FI_TCP_IFACE=lo ramify_job "$@" && selected cm "$1" && selected ofi "$1"
}

# ucx RANKS PROGRAM...
ucx() {
	OMPI_MCA_pml=ucx OMPI_MCA_pml_ucx_tls=any OMPI_MCA_pml_ucx_devices=any UCX_TLS=self,sm \
		ramify_job "$@" && selected ucx "$1"
}

# passes TRANSPORT NAME [ARG...]
passes() {
	"$1" "$(ranks_of "$2")" "$BUILD/tests/backend/$2" "${@:3}" && ran_on_ramify 2
}

for transport in ${TRANSPORTS:-libfabric ucx}; do
	for name in callback_tasks duplicate_recipient early_finalize early_sizes empty interfaces \
		late_handshake mixed_bag outsiders overtake packed_interface 'random_graph 1' requests \
		restart serialized_relay 'strided_memory datatype' subset_wait threads twin_communicators \
		two_groups wait_for_all wide_tags; do
		check "$name, $transport" "passes $transport $name"
	done
	for name in interfaces late_relay 'random_graph 2'; do
		check "$name down a chain, $transport" "
			RAMIFY_TREE=chain passes $transport $name && was_relayed"
	done
done

test_done
