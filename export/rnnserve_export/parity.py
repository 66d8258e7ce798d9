"""Checks that ONNX Runtime computes what torch does, whatever the batch's shape."""

from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from itertools import product
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from rnnserve import Error
from rnnserve_export.weights import read_weights
from rnnserve_models.runtime import open_session

TOLERANCE = 1e-4

_BATCH_SIZES = (1, 3, 33)
_LENGTHS = (1, 2, 19, 400)

Inputs = Mapping[str, NDArray[Any]]
RandomInputs = Callable[[NDArray[np.int32], np.random.Generator], Inputs]
"""Makes a graph's inputs for sequences of these lengths."""


def check_parity(network: nn.Module, graph: bytes, random_inputs: RandomInputs) -> None:
    """Raise unless each row's probabilities match those of torch with the same rounded weights."""
    network = deepcopy(network).eval()
    read_weights(network, graph)
    session = open_session(graph, "the exported graph")
    random = np.random.default_rng(0)
    for lengths in _shapes(random):
        inputs = random_inputs(lengths, random)
        with torch.no_grad():
            expected = network(
                **{name: torch.from_numpy(ids).long() for name, ids in inputs.items()}
            )
        found = session.run(None, inputs)[0]
        gaps = np.abs(np.exp(found) - expected.exp().numpy())
        if gaps.ndim == 3:  # A tagger's scores for padding mean nothing.
            gaps = gaps[np.arange(gaps.shape[1]) < lengths[:, None]]
        if not gaps.max() <= TOLERANCE:
            raise Error(
                f"export refused: ONNX Runtime differs from torch by {gaps.max():.2g} on a batch "
                f"of {len(lengths)} and length {lengths.max()}; the limit is {TOLERANCE}"
            )


def _shapes(random: np.random.Generator) -> Iterator[NDArray[np.int32]]:
    for rows, longest in product(_BATCH_SIZES, _LENGTHS):
        lengths = random.integers(1, longest, size=rows, endpoint=True, dtype=np.int32)
        lengths[random.integers(rows)] = longest
        yield lengths
