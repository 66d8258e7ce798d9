"""The blocks of `seq2seq/network.py`, on the kernels. Each adds to the states that it is given."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rnnserve_models.decoding.search import Floats
from rnnserve_models.kernels import native
from rnnserve_models.seq2seq.kernels.weights import Weights
from rnnserve_models.seq2seq.shape import HEADS


class Sources(NamedTuple):
    keys: Sequence[Floats]  # each (time, width)
    values: Sequence[Floats]
    counts: Sequence[int]
    """How many rows attend to each."""


class RecurrentBlock:
    def __init__(self, weights: Weights, name: str) -> None:
        self._norm = weights.layer_norm(f"{name}.norm")
        cells = (f"{name}.recurrent.directions.{direction}" for direction in range(2))
        self._directions = [
            [weights.matrix(f"{cell}.weight_{x}_l0", f"{cell}.bias_{x}_l0") for x in ("ih", "hh")]
            for cell in cells
            if f"{cell}.weight_ih_l0" in weights
        ]
        self._output = weights.linear(f"{name}.recurrent.output")

    def read(self, states: Floats, lengths: Sequence[int]) -> None:
        # states: (tokens, width), of sequences that lie end to end, the longest first
        inputs = self._norm(states)
        read = [
            native.lstm_read(from_state, from_input(inputs), lengths, bool(backward))
            for backward, (from_input, from_state) in enumerate(self._directions)
        ]
        states += self._output(np.concatenate(read, axis=1))

    def step(self, states: Floats, memory: Floats) -> Floats:
        """Return the next memory."""
        # states: (rows, width); memory: (rows, 2 * width)
        [(from_input, from_state)] = self._directions
        memory = native.lstm_step(from_state, from_input(self._norm(states)), memory)
        states += self._output(memory[:, : states.shape[1]])
        return memory


class Attention:
    def __init__(self, weights: Weights, name: str) -> None:
        self._norm = weights.layer_norm(f"{name}.norm")
        self._query = weights.linear(f"{name}.query")
        self._output = weights.linear(f"{name}.output")

    def step(self, states: Floats, sources: Sources) -> Floats:
        """Return each row's weights on its source."""
        found, looks = native.attend(self._query(self._norm(states)), *sources, HEADS)
        states += self._output(found)
        return looks


class FeedForward:
    def __init__(self, weights: Weights, name: str) -> None:
        self._norm = weights.layer_norm(f"{name}.norm")
        self._hidden = weights.linear(f"{name}.hidden")
        self._output = weights.linear(f"{name}.output")

    def step(self, states: Floats) -> None:
        states += self._output(np.maximum(self._hidden(self._norm(states)), 0))
