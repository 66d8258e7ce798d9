"""The machine under test: what it is, and which core runs what."""

import os
import platform
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import psutil

from rnnserve_models import kernels

_CAN_PIN = hasattr(os, "sched_setaffinity")
_LIBRARIES = ("rnnserve", "onnxruntime", "numpy", "grpcio", "protobuf", "uvloop")


class Cores(NamedTuple):
    client: int
    server: int


def choose_cores() -> Cores:
    """Take the first and the last, since neighbours may be two threads of one physical core."""
    allowed = os.sched_getaffinity(0) if _CAN_PIN else {0}
    return Cores(client=min(allowed), server=max(allowed))


def pin(core: int) -> None:
    """Keep this process on one core, with the threads that its libraries have already started."""
    if _CAN_PIN:
        for thread in psutil.Process().threads():
            with suppress(ProcessLookupError):
                os.sched_setaffinity(thread.id, {core})


@contextmanager
def spawning_on(*cores: int) -> Iterator[None]:
    """Pin the processes that start in this block, from their first instruction on."""
    if not _CAN_PIN:
        yield
        return
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)  # A child inherits this thread's affinity.
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def describe(cores: Cores, peers: Sequence[str]) -> str:
    libraries = ", ".join(f"{name} {version(name)}" for name in (*_LIBRARIES, *peers))
    return (
        f"- CPU: {cpu_model()}; logical cores: {psutil.cpu_count()}, "
        f"physical: {psutil.cpu_count(logical=False)}\n"
        f"- Pinning: {_pinning(cores)}\n"
        f"- Compiled kernels: {'in use' if kernels.native else 'not in use'}\n"
        f"- Software: {platform.system()}, Python {platform.python_version()}, {libraries}"
    )


def cpu_model() -> str:
    with suppress(OSError):
        if found := re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text()):
            return found[1]
    return platform.processor() or platform.machine()


def _pinning(cores: Cores) -> str:
    if not _CAN_PIN:
        return "none, as this system has no way to; servers may use several cores"
    if cores.client == cores.server:
        return "servers and clients share the only core"
    return (
        f"servers on core {cores.server}; clients and in-process libraries on core {cores.client}"
    )
