"""A virtual environment for each rival, since their requirements clash with ours."""

import subprocess
import sys
import tomllib
from functools import cache
from pathlib import Path

from benchmarks.run import ROOT, BenchmarkError
from rnnserve_models import kernels


@cache
def interpreter(package: str, *requirements: str) -> Path:
    """Return the Python of `.venv-PACKAGE`, which has these, and this tree as editable."""
    folder = ROOT / f".venv-{package}"
    python, stamp = folder / "bin/python", folder / "done"
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    wanted = "\n".join([sys.version, *requirements, *project["dependencies"]])
    if not stamp.exists() or stamp.read_text() != wanted:
        print(f"Installing {package} in {folder.name}", file=sys.stderr)
        install = python, "-m", "pip", "install", "--quiet"
        _run(sys.executable, "-m", "venv", folder)
        _run(*install, "--editable", ROOT)
        # Apart and last, so that its own pins win. They touch our server, but not our pipeline.
        _run(*install, *requirements)
        stamp.write_text(wanted)
    if kernels.native:  # A rival without them would wrap a slower pipeline than ours.
        _run(python, "-c", "from rnnserve_models import kernels; assert kernels.native")
    return python


def _run(*command: str | Path) -> None:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise BenchmarkError(
            f"`{' '.join(map(str, command))}` failed; --no-rivals does without it:\n{done.stderr}"
        )
