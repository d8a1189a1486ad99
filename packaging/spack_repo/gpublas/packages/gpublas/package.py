import os
from pathlib import Path

from spack.package import depends_on, license, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage

CLONE = Path(__file__).resolve().parents[5]


class Gpublas(CMakePackage):
    """A BLAS that sends each call to the best device in the machine."""

    git = os.environ.get("GPUBLAS_GIT_URL") or CLONE.as_uri()

    license("BSD-3-Clause")

    version("main", branch="main")

    variant("cuda", default=False, description="Build the plugin for NVIDIA GPUs")
    variant("rocm", default=False, description="Build the plugin for AMD GPUs")
    variant("opencl", default=False, description="Build the plugin for OpenCL devices")

    depends_on("c", type="build")
    depends_on("cmake@3.22:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("jansson")
    # gpublas needs a host BLAS, and so does not provide "blas" itself.
    depends_on("blas")
    depends_on("lapack")
    depends_on("cxx", type="build", when="+cuda")
    depends_on("cuda@12:", type="build", when="+cuda")
    depends_on("llvm-amdgpu", type="build", when="+rocm")
    depends_on("hip@5: +rocm", when="+rocm")
    # The virtual "opencl" may be PoCL without a loader, which would hide the machine's GPUs.
    depends_on("opencl-icd-loader", when="+opencl")

    def cmake_args(self):
        arguments = [
            self.define("BUILD_TESTING", False),
            self.define_from_variant("GPUBLAS_CUDA", "cuda"),
            self.define_from_variant("GPUBLAS_HIP", "rocm"),
            self.define_from_variant("GPUBLAS_OPENCL", "opencl"),
        ]
        if self.spec.satisfies("+rocm"):
            clang = self.spec["llvm-amdgpu"].prefix.bin.clang
            arguments.append(self.define("GPUBLAS_HIP_COMPILER", clang))
        return arguments

    def setup_run_environment(self, env):
        # gpublas opens these itself, and would not look in Spack's folders.
        env.set("GPUBLAS_HOST_BLAS", self.spec["blas"].libs[0])
        env.set("GPUBLAS_HOST_LAPACK", self.spec["lapack"].libs[0])
