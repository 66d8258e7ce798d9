"""A graph's weights as the kernels' layers."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from rnnserve_models import kernels
from rnnserve_models.runtime.graphs import Floats

Weights = Mapping[str, Floats]


class LstmWeights(NamedTuple):
    from_input: Floats  # (gates, inputs)
    from_state: Floats  # (gates, width)
    bias: Floats


def linear(weights: Floats, bias: Floats | None = None) -> "kernels.native.Linear":
    """`weights` is (inputs, outputs)."""
    zeros = np.zeros(weights.shape[1], np.float32)
    return kernels.native.Linear(weights, zeros if bias is None else bias)


def named_linear(weights: Weights, name: str) -> "kernels.native.Linear":
    bias = f"{name}.bias"
    return linear(weights[f"{name}.weight"].T, weights.get(bias))


def int16_linear(weights: Floats, largest_input: int) -> "kernels.native.Int16Linear":
    """Round (outputs, inputs) weights as finely as 16 bits, and sums of 32, allow."""
    sizes = np.abs(weights)
    no_overflow = sizes.sum(axis=1) * largest_input / (2**31 - largest_input * sizes.shape[1])
    scales = np.maximum(no_overflow, sizes.max(axis=1, initial=1e-20) / (2**15 - 1))
    pairs = np.rint(weights / scales[:, None]).astype(np.int16, order="C").view(np.int32)
    return kernels.native.Int16Linear(pairs.T, np.zeros(len(weights), np.int32), scales)


def lstms(weights: Weights) -> list[LstmWeights]:
    """Return the forward cell's, and perhaps the backward one's."""
    cells = (f"recurrent.directions.{direction}" for direction in range(2))
    return [
        LstmWeights(
            weights[f"{cell}.weight_ih_l0"],
            weights[f"{cell}.weight_hh_l0"],
            weights[f"{cell}.bias_ih_l0"] + weights[f"{cell}.bias_hh_l0"],
        )
        for cell in cells
        if f"{cell}.weight_ih_l0" in weights
    ]


def recurrent(weights: Weights) -> "kernels.native.Recurrent":
    cells = [
        kernels.native.Lstm(linear(from_input.T, bias), linear(from_state.T))
        for from_input, from_state, bias in lstms(weights)
    ]
    return kernels.native.Recurrent(cells)
