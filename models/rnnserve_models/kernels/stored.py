"""The parameters in a bundle's ONNX graphs, read without the onnx package, which is heavy."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet
from numpy.typing import NDArray

UNFIT = DecodeError, LookupError, TypeError, ValueError
"""What comes of a graph that the kernels cannot run. ONNX Runtime runs it, or says why not."""

# Field numbers in onnx.proto.
_MODEL_GRAPH, _GRAPH_INITIALIZER = 7, 5
_TENSOR_DIMS, _TENSOR_TYPE, _TENSOR_NAME, _TENSOR_DATA, _TENSOR_EXTERNAL = 1, 2, 8, 9, 13
_ENTRY_KEY, _ENTRY_VALUE = 1, 2
_TYPES = {1: "<f4", 3: "i1", 10: "<f2"}


def stored_parameters(graphs: Iterable[bytes], pool: bytes = b"") -> dict[str, NDArray[Any]]:
    """Return them as they are stored, by torch's names. `pool` is the graphs' external data."""
    stored = {}
    for graph in graphs:
        [body] = _fields(graph)[_MODEL_GRAPH]
        for tensor in map(_fields, _fields(body)[_GRAPH_INITIALIZER]):
            if (kind := _TYPES.get(tensor[_TENSOR_TYPE][0])) and (data := _data(tensor, pool)):
                name = tensor[_TENSOR_NAME][0].decode()
                stored[name] = np.frombuffer(data, kind).reshape(tensor[_TENSOR_DIMS])
    return stored


def _data(tensor: Mapping[int, list[Any]], pool: bytes) -> memoryview:
    if not tensor[_TENSOR_EXTERNAL]:
        return memoryview(b"".join(tensor[_TENSOR_DATA]))
    entries = map(_fields, tensor[_TENSOR_EXTERNAL])
    place = {entry[_ENTRY_KEY][0]: entry[_ENTRY_VALUE][0] for entry in entries}
    return memoryview(pool)[int(place[b"offset"]) :][: int(place[b"length"])]


def _fields(message: bytes) -> dict[int, list[Any]]:
    fields = defaultdict(list)
    for field in UnknownFieldSet(Empty.FromString(message)):  # type: ignore[attr-defined]
        fields[field.field_number].append(field.data)
    return fields
