"""A graph's weights as the kernels' layers. A bundle needs no second copy of them."""

from collections import defaultdict
from typing import Any

import numpy as np
from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet
from numpy.typing import NDArray

from rnnserve_models import kernels
from rnnserve_models.bundle import SCALE_SUFFIX

Floats = NDArray[np.float32]

# Field numbers in onnx.proto, whose Python package is too heavy for serving.
_MODEL_GRAPH, _GRAPH_INITIALIZER = 7, 5
_TENSOR_DIMS, _TENSOR_TYPE, _TENSOR_NAME, _TENSOR_DATA = 1, 2, 8, 9
_TYPES = {1: "<f4", 3: "i1", 10: "<f2"}
_CELLS = "recurrent.directions.0.", "recurrent.directions.1."
_LSTM_GATES = 4


class Weights:
    """By torch's names."""

    def __init__(self, graph: bytes) -> None:
        self._stored: dict[str, NDArray[Any]] = {}
        for body in _fields(graph)[_MODEL_GRAPH]:
            for tensor in map(_fields, _fields(body)[_GRAPH_INITIALIZER]):
                if tensor[_TENSOR_DATA] and (kind := _TYPES.get(tensor[_TENSOR_TYPE][0])):
                    values = np.frombuffer(tensor[_TENSOR_DATA][0], kind)
                    name = tensor[_TENSOR_NAME][0].decode()
                    self._stored[name] = values.reshape(tensor[_TENSOR_DIMS])

    def __getitem__(self, name: str) -> Floats:
        values = self._stored[name].astype(np.float32)
        values *= self._stored.get(name + SCALE_SUFFIX, 1)
        return values

    def linear(self, name: str) -> "kernels.native.Linear":
        bias = f"{name}.bias"
        return linear(self[f"{name}.weight"].T, self[bias] if bias in self._stored else None)

    def recurrent(self) -> "kernels.native.Recurrent":
        cells = [self._lstm(cell) for cell in _CELLS if f"{cell}weight_ih_l0" in self._stored]
        return kernels.native.Recurrent(cells)

    def _lstm(self, cell: str) -> "kernels.native.Lstm":
        bias = self[f"{cell}bias_ih_l0"] + self[f"{cell}bias_hh_l0"]
        from_input = linear(self[f"{cell}weight_ih_l0"].T, bias)
        return kernels.native.Lstm(from_input, linear(self[f"{cell}weight_hh_l0"].T))


def linear(weights: Floats, bias: Floats | None = None) -> "kernels.native.Linear":
    """`weights` is (inputs, outputs)."""
    zeros = np.zeros(weights.shape[1], np.float32)
    return kernels.native.Linear(weights, zeros if bias is None else bias)


def kernel_weights(graph: bytes) -> Weights | None:
    """Return the weights if the kernels can run them: those of an LSTM as wide as whole lanes."""
    if not kernels.native:
        return None
    try:
        weights = Weights(graph)
        gates, width = weights[f"{_CELLS[0]}weight_hh_l0"].shape
    except (DecodeError, LookupError, TypeError, ValueError):
        return None  # ONNX Runtime runs the other graphs, and explains the broken ones.
    return weights if gates == _LSTM_GATES * width and not width % kernels.native.LANES else None


def _fields(message: bytes) -> dict[int, list[Any]]:
    fields = defaultdict(list)
    for field in UnknownFieldSet(Empty.FromString(message)):  # type: ignore[attr-defined]
        fields[field.field_number].append(field.data)
    return fields
