"""What every section is given, and how one gives up."""

from dataclasses import dataclass
from pathlib import Path

from benchmarks.machine import Cores

ROOT = Path(__file__).parent.parent


@dataclass(frozen=True)
class Run:
    data: Path
    rounds: int
    seconds: float
    """How long a load lasts in each round."""
    cores: Cores
    rivals: bool
    """Whether other serving frameworks take part."""


class BenchmarkError(Exception):
    """A server failed or an answer was wrong, so there is no figure to report."""
