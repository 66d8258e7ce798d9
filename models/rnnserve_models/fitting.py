"""The training loop that every task shares: epochs, early stopping and resuming."""

import math
import sys
from collections.abc import Sequence
from copy import deepcopy
from typing import Protocol, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from tqdm import tqdm

from rnnserve import InvalidInputError
from rnnserve_models.checkpoint import Checkpoint, Epoch, Progress

Batch = TypeVar("Batch")

_MAX_GRADIENT_NORM = 1.0
_FULL_RATE_SHARE = 0.3  # of the run; the learning rate then falls to zero
_MIN_BATCHES = 50  # in an epoch, so that a small corpus gets enough updates too


class Lesson(Protocol[Batch]):
    """What a task gives the loop."""

    network: nn.Module

    def batches(self, random: np.random.Generator) -> Sequence[Batch]:
        """Return one epoch's batches, in any order."""

    def loss(self, batch: Batch) -> Tensor: ...

    def dev_score(self) -> float:
        """Score the network on held-out data. Higher is better."""


def find_device(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise InvalidInputError("torch finds no CUDA device; train with --device cpu")
    return torch.device(name)


def fit(lesson: Lesson[Batch], checkpoint: Checkpoint) -> None:
    """Train from where the checkpoint stands. Being interrupted does not change the result."""
    recipe, network = checkpoint.run.recipe, lesson.network
    optimizer = _Optimizer(network)
    progress = checkpoint.progress() or Progress([], False, {}, {}, [])
    if progress.curve:
        _report(f"Resuming {checkpoint.path} after epoch {len(progress.curve)}")
        network.load_state_dict(progress.latest)
        optimizer.restore(progress)

    while not progress.finished:
        done = len(progress.curve)
        random = np.random.default_rng([recipe.seed, done])
        torch.manual_seed(int(random.integers(1 << 62)))
        batches = lesson.batches(random)
        title = f"Epoch {done + 1}/{recipe.epochs}"
        order = tqdm(random.permutation(len(batches)), title, leave=False, disable=None)
        network.train()
        total = 0.0
        for step, index in enumerate(order):
            left = 1 - (done + step / len(batches)) / recipe.epochs
            rate = recipe.learning_rate * min(left / (1 - _FULL_RATE_SHARE), 1)
            total += optimizer.step(lesson.loss(batches[index]), rate)
        if not math.isfinite(total):
            raise InvalidInputError("training diverged; try a lower --learning-rate")
        network.eval()
        with torch.no_grad():
            epoch = Epoch(total / len(batches), lesson.dev_score())
        _report(f"{title}: loss {epoch.loss:.4f}, dev score {epoch.dev_score:.2f}")

        progress.curve.append(epoch)
        progress.latest, progress.optimizers = network.state_dict(), optimizer.state()
        if best_epoch(progress.curve) == done:
            progress.best = deepcopy(progress.latest)
        last_gain = int(np.argmax([each.dev_score for each in progress.curve]))
        progress.finished = done + 1 == recipe.epochs or done - last_gain == recipe.patience
        checkpoint.save(progress)


def best_epoch(curve: Sequence[Epoch]) -> int:
    """Return the index of the best dev score. Among equals the last has the lowest loss."""
    return max(range(len(curve)), key=lambda index: (curve[index].dev_score, index))


def length_batches(
    lengths: NDArray[np.int64], max_tokens: int, random: np.random.Generator
) -> list[NDArray[np.int64]]:
    """Group the indices of examples into batches of similar length."""
    max_tokens = min(max_tokens, lengths.sum() // _MIN_BATCHES + 1)
    order = np.lexsort((random.random(len(lengths)), lengths))
    batch_numbers = lengths[order].cumsum() // max_tokens
    return np.split(order, np.flatnonzero(np.diff(batch_numbers)) + 1)


class _Optimizer:
    """Adam, which in a sparse table touches only the rows that the batch used."""

    def __init__(self, network: nn.Module) -> None:
        tables = [m.weight for m in network.modules() if isinstance(m, nn.Embedding) and m.sparse]
        self._dense = [p for p in network.parameters() if not any(p is table for table in tables)]
        self._parts: list[torch.optim.Optimizer] = [torch.optim.Adam(self._dense, fused=True)]
        if tables:
            self._parts.append(torch.optim.SparseAdam(tables))

    def step(self, loss: Tensor, learning_rate: float) -> float:
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(self._dense, _MAX_GRADIENT_NORM)
        for part in self._parts:
            part.param_groups[0]["lr"] = learning_rate
            part.step()
            part.zero_grad()
        return loss.item()

    def state(self) -> list[dict[str, object]]:
        return [part.state_dict() for part in self._parts]

    def restore(self, progress: Progress) -> None:
        for part, state in zip(self._parts, progress.optimizers, strict=True):
            part.load_state_dict(state)


def _report(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
