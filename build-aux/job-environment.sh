# shellcheck shell=sh
# Sourced by the demo and the tests, which run many more ranks than a small machine has cores.
# Needs STARPU_HOME.

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none
export PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe PRTE_MCA_hwloc_default_binding_policy=none
export OMPI_MCA_mpi_yield_when_idle=1
# All ranks are on this host; looking for network hardware would only slow each start.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
export STARPU_NCPU=1 STARPU_NOPENCL=0 STARPU_NCUDA=0 STARPU_SILENT=1
export STARPU_WORKERS_NOBIND=1 STARPU_MPI_NOBIND=1
export LB_HEAT_TIME_THRESHOLD=0 # else timing decides whether StarPU's balancer meets its own fault
export OPENBLAS_NUM_THREADS=1

# Ranks that all calibrate into one fresh STARPU_HOME can abort.
calibrate_starpu() {
	mkdir -p "$STARPU_HOME" && starpu_machine_display >/dev/null 2>&1
}
