"""How a graph stores weights: small, and under torch's names so that they can be read back."""

from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import numpy_helper
from torch import nn

SCALE_SUFFIX = ":scale"

# Only embedding tables are this large, and they bear coarser rounding than a recurrence does.
_MIN_INT8_ROWS = 4096


def compress(weight: NDArray[np.float32]) -> tuple[NDArray[Any], NDArray[np.float32] | None]:
    """Return fp16 values, or int8 values and a scale for each column."""
    if len(weight) < _MIN_INT8_ROWS:
        return weight.astype(np.float16), None
    scale = np.maximum(np.abs(weight).max(axis=0), 1e-8) / np.float32(127)
    return np.rint(weight / scale).astype(np.int8), scale


def read_weights(network: nn.Module, graph: bytes) -> None:
    """Give a network the rounded weights that its exported graph holds."""
    initializers = onnx.load_from_string(graph).graph.initializer
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in initializers}
    network.load_state_dict(
        {
            name: torch.from_numpy(
                stored[name].astype(np.float32) * stored.get(name + SCALE_SUFFIX, 1)
            )
            for name in network.state_dict()
        }
    )
