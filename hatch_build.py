"""Compiles the kernels into the package. With no C++ compiler, it is built without them."""

import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from pybind11.setup_helpers import Pybind11Extension
from setuptools import Distribution

PACKAGE = Path("rnnserve_models/kernels")
SOURCES = "models" / PACKAGE
FLAGS = ["-O3", "-ffp-contract=fast", "-fno-wrapv", "-Wno-psabi"]


class KernelsHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        library = _compile(Path(self._scratch.name))
        in_source = Path(self.root, SOURCES, library.name)
        if version == "editable":
            in_source.unlink(missing_ok=True)  # A running server may have the old one mapped.
        if not library.exists():
            print("rnnserve: the kernels did not compile, so it will be slower", file=sys.stderr)
        elif version == "editable":
            in_source.write_bytes(library.read_bytes())
        else:
            build_data["force_include"][str(library)] = (PACKAGE / library.name).as_posix()
            build_data.update(pure_python=False, infer_tag=True)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()


def _compile(folder: Path) -> Path:
    source = str(SOURCES / "module.cpp")
    module = Pybind11Extension(
        "_native", [source], cxx_std=17, extra_compile_args=FLAGS, optional=True
    )
    command = Distribution({"ext_modules": [module]}).get_command_obj("build_ext")
    command.build_lib = command.build_temp = str(folder)
    command.ensure_finalized()
    command.run()
    return Path(command.get_ext_fullpath(module.name))
