"""The networks' inner loops in C++, for which a sentence is too short to pay for a graph's run.

They are compiled at installation if there is a compiler. Each has a twin in NumPy or in the ONNX
graph, which is the reference, and does the work where `native` is None.
"""

import os
from importlib.util import find_spec
from typing import TYPE_CHECKING

_WANTED = os.environ.get("RNNSERVE_KERNELS") != "off"

if TYPE_CHECKING or (_WANTED and find_spec(f"{__name__}._native")):
    from rnnserve_models.kernels import _native as native
else:
    native = None

__all__ = ["native"]
