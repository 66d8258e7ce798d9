"""DINOv2 as an ONNX graph with no weights: it points into the publisher's safetensors file."""

import json

import numpy as np
import torch
from torch import nn

from rnnserve_export.graph import FLOAT, INT8, UINT8, Graph, Value
from rnnserve_models.captioner.pictures import SIDE
from rnnserve_models.captioner.pretrained import FILE, VECTOR_SIZE

_WIDTH, _HEADS, _LAYERS, _PATCH = 384, 6, 12, 14
_GRID, _PRETRAINED_GRID = SIDE // _PATCH, 37
_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_HEADER_LENGTH_BYTES = 8
# Seven bits: with eight, the sums overflow on x86 processors that lack VNNI.
_MAX_WEIGHT = 63


def vision_graph(safetensors: bytes) -> bytes:
    """One picture in; its class token and the mean of its patches out."""
    vision = _Vision(safetensors)
    graph, op = vision.graph, vision.graph.op
    states = vision.embed(graph.input("pixels", UINT8, (SIDE, SIDE, 3)))
    for layer in range(_LAYERS):
        name = f"encoder.layer.{layer}"
        found = vision.attend(f"{name}.attention", vision.norm(f"{name}.norm1", states))
        states = op("Add", states, vision.scale(f"{name}.layer_scale1", found))
        hidden = vision.linear(f"{name}.mlp.fc1", vision.norm(f"{name}.norm2", states))
        found = vision.linear(f"{name}.mlp.fc2", vision.gelu(hidden))
        states = op("Add", states, vision.scale(f"{name}.layer_scale2", found))
    states = vision.norm("layernorm", states)
    first, patches = graph.ops(2, "Split", states, graph.ints(1, _GRID**2))
    vector = op("Concat", first, op("ReduceMean", patches, graph.ints(0)), axis=1)
    graph.output("vector", op("Squeeze", vector), (VECTOR_SIZE,))
    return graph.to_bytes(check=False)


class _Vision:
    """The layers. Whatever they compute from weights alone is computed once, at load."""

    def __init__(self, safetensors: bytes) -> None:
        self.graph = Graph(nn.Module())
        header_length = int.from_bytes(safetensors[:_HEADER_LENGTH_BYTES], "little")
        self._data_start = _HEADER_LENGTH_BYTES + header_length
        self._tensors = json.loads(safetensors[_HEADER_LENGTH_BYTES : self._data_start])

    def weight(self, name: str) -> Value:
        tensor = self._tensors[name]
        offset = self._data_start + tensor["data_offsets"][0]
        return self.graph.external(name, tensor["shape"], FILE, offset)

    def embed(self, pixels: Value) -> Value:
        graph, op = self.graph, self.graph.op
        mean, deviation = (
            graph.constant(255 * np.array(each, np.float32)) for each in (_MEAN, _DEVIATION)
        )
        colours = op("Div", op("Sub", op("Cast", pixels, to=FLOAT), mean), deviation)
        tiles = op("Reshape", colours, graph.ints(_GRID, _PATCH, _GRID, _PATCH, 3))
        tiles = op("Flatten", op("Transpose", tiles, perm=[0, 2, 4, 1, 3]), axis=2)
        weight, bias = (
            self.weight(f"embeddings.patch_embeddings.projection.{part}")
            for part in ("weight", "bias")
        )
        patches = op("Gemm", tiles, op("Flatten", weight), bias, transB=1)
        first = op("Flatten", self.weight("embeddings.cls_token"))
        return op("Add", op("Concat", first, patches, axis=0), self._positions())

    def _positions(self) -> Value:
        """Shrink the pretrained grid to ours, bicubically, an axis at a time."""
        graph, op = self.graph, self.graph.op
        identity = torch.eye(_PRETRAINED_GRID)[None, None]
        shrunk = nn.functional.interpolate(identity, (_GRID, _PRETRAINED_GRID), mode="bicubic")
        shrink = graph.constant(shrunk[0, 0].numpy())
        table = op("Flatten", self.weight("embeddings.position_embeddings"), axis=2)
        first, grid = graph.ops(2, "Split", table, graph.ints(1, _PRETRAINED_GRID**2))
        rows = op("MatMul", shrink, op("Reshape", grid, graph.ints(_PRETRAINED_GRID, -1)))
        grid = op("MatMul", shrink, op("Reshape", rows, graph.ints(_GRID, -1, _WIDTH)))
        return op("Concat", first, op("Flatten", grid, axis=2), axis=0)

    def attend(self, name: str, states: Value) -> Value:
        graph, op = self.graph, self.graph.op

        def heads(part: str, *order: int) -> Value:
            projected = self.linear(f"{name}.attention.{part}", states)
            return op("Transpose", op("Reshape", projected, graph.ints(0, _HEADS, -1)), perm=order)

        scores = op("MatMul", heads("query", 1, 0, 2), heads("key", 1, 2, 0))
        weights = op("Softmax", op("Mul", scores, graph.number((_WIDTH // _HEADS) ** -0.5)))
        found = op("Transpose", op("MatMul", weights, heads("value", 1, 0, 2)), perm=[1, 0, 2])
        return self.linear(f"{name}.output.dense", op("Flatten", found))

    def linear(self, name: str, inputs: Value) -> Value:
        """In integers. A run has one picture, so no neighbour sways the inputs' scale."""
        graph, op = self.graph, self.graph.op
        # These steps make no copy of the floats, which would take most of the time to load.
        weight = self.weight(f"{name}.weight")
        ends = (op(end, weight, graph.ints(1), keepdims=0) for end in ("ReduceMin", "ReduceMax"))
        peaks = op("Max", *(op("Abs", each) for each in ends))
        weight_scale = op("Div", peaks, graph.number(_MAX_WEIGHT))
        zeros = op("Cast", op("Sub", peaks, peaks), to=INT8)
        rounded = op("Transpose", op("QuantizeLinear", weight, weight_scale, zeros, axis=0))
        steps, input_scale, zero = graph.ops(3, "DynamicQuantizeLinear", inputs)
        product = op("Cast", op("MatMulInteger", steps, rounded, zero), to=FLOAT)
        product = op("Mul", product, op("Mul", input_scale, weight_scale))
        return op("Add", product, self.weight(f"{name}.bias"))

    def norm(self, name: str, states: Value) -> Value:
        gain, bias = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        return self.graph.op("LayerNormalization", states, gain, bias, epsilon=1e-6)

    def scale(self, name: str, states: Value) -> Value:
        return self.graph.op("Mul", states, self.weight(f"{name}.lambda1"))

    def gelu(self, states: Value) -> Value:
        """Spelled as ONNX Runtime recognises it, and fuses it."""
        op, number = self.graph.op, self.graph.number
        gate = op("Add", op("Erf", op("Div", states, number(2**0.5))), number(1))
        return op("Mul", op("Mul", states, gate), number(0.5))
