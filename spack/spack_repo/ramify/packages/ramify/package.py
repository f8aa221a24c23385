from pathlib import Path
from typing import List

from spack_repo.builtin.build_systems.autotools import AutotoolsPackage
from spack_repo.builtin.packages.starpu.package import Starpu as BuiltinStarpu

from spack.package import *


class Ramify(AutotoolsPackage):
    """A communication backend for StarPU-MPI, with multicast trees and sparse exchanges.

    This package installs it beside StarPU, for `ramify run`. With `starpu+ramify` instead, programs
    need no launcher.
    """

    # The git checkout that holds this recipe.
    git = Path(__file__).resolve().parents[5].as_uri()

    license("LGPL-2.1-or-later")

    version("main", branch="main")

    variant("starpu", default=True, description="Build the backend and the ramify command")

    for tool in ("c", "autoconf@2.71:", "automake@1.16:", "libtool", "m4", "pkgconfig"):
        depends_on(tool, type="build")
    depends_on("hwloc@2:")
    depends_on("mpi@3:")
    depends_on("uthash")

    with when("+starpu"):
        depends_on("starpu@1.3.10:1.3,1.4.3:1.4 +mpi +shared ~simgrid ~ramify")
        depends_on("cxx", type="build")  # for StarPU's configure

    # The backend is compiled with the front end from the source of the installed release.
    for release, arguments in BuiltinStarpu.versions.items():
        if "sha256" in arguments:
            resource(
                name="starpu",
                url=f"https://files.inria.fr/starpu/starpu-{release}/starpu-{release}.tar.gz",
                sha256=arguments["sha256"],
                placement="starpu-source",
                when=f"+starpu ^starpu@={release}",
            )

    def configure_args(self) -> List[str]:
        arguments = [f"MPICC={self.spec['mpi'].mpicc}"]
        if self.spec.satisfies("~starpu"):
            return [*arguments, "--without-starpu"]
        return [*arguments, f"--with-starpu-source={self.stage.source_path}/starpu-source"]
