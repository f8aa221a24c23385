from typing import List

from spack_repo.builtin.packages.starpu.package import Starpu as BuiltinStarpu
from spack_repo.ramify.packages.ramify.package import Ramify

from spack.package import *


class Starpu(BuiltinStarpu):
    """Spack's own StarPU, with a variant that makes Ramify the backend of its MPI library."""

    variant(
        "ramify",
        default=False,
        when="@1.3.10:1.3,1.4.3:,git-1.4",
        description="Build StarPU-MPI on the Ramify backend",
    )

    resource(name="ramify", git=Ramify.git, branch="main", placement="ramify", when="+ramify")

    with when("+ramify"):
        depends_on("hwloc@2:")
        depends_on("patch", type="build")
        depends_on("uthash")
        conflicts("~mpi", msg="Ramify is a backend of StarPU-MPI")
        conflicts("~shared", msg="Ramify is a shared library only")
        conflicts("+simgrid", msg="For SimGrid, build StarPU with Ramify by hand: see doc/simgrid.md")

    def autoreconf(self, spec: Spec, prefix: Prefix) -> None:
        if spec.satisfies("+ramify"):
            source = self.stage.source_path
            Executable(join_path(source, "ramify", "enable", "ramify-enable"))(source)
        super().autoreconf(spec, prefix)

    def configure_args(self) -> List[str]:
        arguments = super().configure_args()
        if self.spec.satisfies("+ramify"):
            arguments.append("--enable-ramify")
        return arguments
