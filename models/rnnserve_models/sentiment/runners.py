"""The classifier's network, in ONNX Runtime and in the kernels."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from rnnserve_models import kernels
from rnnserve_models.kernels.layers import int16_linear, lstms
from rnnserve_models.runtime.backends import LSTM_OPERATORS, Backends
from rnnserve_models.runtime.bundle import GRAPH
from rnnserve_models.runtime.graphs import Floats, Graphs, Weights
from rnnserve_models.runtime.session import Session
from rnnserve_models.sentiment.encoding import EVIDENCE_STEP, NGRAM_LENGTHS, Features, Vocabulary

_LARGEST_EVIDENCE = 128
_PROBE_LENGTHS = np.array([[60, 60], [1, 1], [9, 0], [0, 9]], np.int32)


class Runner(Protocol):
    state_shape: tuple[int, int]
    """Directions, and the size of each one's state."""
    vector_size: int

    def run(self, features: Features, lengths: NDArray[np.int32], state: Floats) -> list[Floats]:
        """Return the fields of `Outputs`, for a batch."""


@dataclass
class ReaderBackends(Backends[Runner]):
    vocabulary: Vocabulary

    operators = LSTM_OPERATORS.union(
        ("Div", "Equal", "Less", "LessOrEqual", "Max", "Range", "ReduceMax", "ReduceSum", "Shape"),
        ("Softmax", "Split", "Sub", "Unsqueeze", "Where"),
    )
    tolerance = 2e-3  # Their weights and states are rounded to 16 bits.

    def in_onnx_runtime(self, graphs: Graphs) -> Runner:
        return _Graph(graphs.session(GRAPH))

    def in_kernels(self, weights: Weights) -> Runner:
        return _Kernel(weights)

    def probe(self, runner: Runner, random: np.random.Generator) -> Floats:
        """Read two windows, the second from the state that the first leaves."""
        rows, outputs = len(_PROBE_LENGTHS), []
        state = np.zeros((rows, *runner.state_shape), np.float32)
        for lengths in _PROBE_LENGTHS, _PROBE_LENGTHS[::-1].copy():
            features = random_features(self.vocabulary, (lengths.max(), rows), random)
            *opinions, vector, state = runner.run(features, lengths, state)
            outputs += [each.reshape(rows, len(self.vocabulary.labels)) for each in opinions]
            outputs.append(vector)
        return np.concatenate(outputs, axis=1)


def random_features(
    vocabulary: Vocabulary, shape: tuple[int, int], random: np.random.Generator
) -> Features:
    highest = int(vocabulary.char_ids.max())
    chars = random.integers(highest, size=shape, dtype=np.int32, endpoint=True)
    chars[0, 0] = highest
    rows = random.integers(len(vocabulary.evidence), size=(*shape, len(NGRAM_LENGTHS)))
    return Features(chars, vocabulary.evidence[rows].reshape(*shape, -1))


class _Graph:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.state_shape = tuple(session.get_inputs()[-1].shape[1:])
        self.vector_size = session.get_outputs()[2].shape[1]

    def run(self, features: Features, lengths: NDArray[np.int32], state: Floats) -> list[Floats]:
        inputs = features._asdict() | {"lengths": lengths, "state": state}
        return list(self._session.run(None, inputs))


def _product(left: Floats, right: Floats) -> Floats:
    """In float32 its last bit would vary with BLAS's threads, which int16 rounding magnifies."""
    product: Floats = np.matmul(left, right, dtype=np.float64).astype(np.float32)
    return product


def _recurrence(weights: Weights) -> "kernels.native.Reader":
    """The cells' inputs are linear in the features, so their layers are folded into the gates."""
    chars, evidence = weights["chars.weight"], weights["evidence.weight"] * EVIDENCE_STEP
    unit = kernels.native.Reader.STATE_UNIT
    directions = [
        kernels.native.ReaderDirection(
            _product(chars, from_input.T) + bias,
            int16_linear(_product(from_input, evidence), _LARGEST_EVIDENCE),
            int16_linear(from_state / np.float32(unit), unit),
        )
        for from_input, from_state, bias in lstms(weights)
    ]
    return kernels.native.Reader(directions)


class _Kernel:
    def __init__(self, weights: Weights) -> None:
        self._read = _recurrence(weights)
        self._width = width = weights["chars.weight"].shape[1]

        # Both opinions are linear in the vector: the means, the peaks and the last forward state.
        whole = np.hstack([weights["recurrent.output.weight"], weights["highlights.weight"]])
        heads, biases = np.stack([whole] * 2), np.stack([weights["recurrent.output.bias"]] * 2)
        self.vector_size = whole.shape[1]
        directions = self.vector_size // (2 * width)
        if directions == 2:
            forward = np.arange(self.vector_size) // width % 2 == 0
            heads[1] = 0
            heads[1][:, forward], biases[1] = weights["running.weight"], weights["running.bias"]
        temperatures = weights["temperatures"][:, None]
        self._heads, self._biases = heads / temperatures[:, None], biases / temperatures
        self.state_shape = directions, 5 * width + 1

    def run(self, features: Features, lengths: NDArray[np.int32], state: Floats) -> list[Floats]:
        state = self._read(*features, lengths, state)
        batch, directions = state.shape[:2]
        parts = state[:, :, :-1].reshape(batch, directions, -1, self._width)
        means, peaks, last = parts[:, :, 2], parts[:, :, 3] - 1, parts[:, :1, 4]
        vectors = np.concatenate([means, peaks, last], axis=1).reshape(batch, -1)
        scores = np.einsum("bv,olv->obl", vectors, self._heads) + self._biases[:, None]
        odds = np.exp(scores - scores.max(axis=2, keepdims=True))
        return [*(odds / odds.sum(axis=2, keepdims=True)), vectors, state]
