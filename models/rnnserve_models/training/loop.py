"""The training loop that every task shares: epochs, early stopping and resuming."""

import math
import sys
import timeit
from collections.abc import Sequence
from copy import deepcopy
from typing import NamedTuple, Protocol, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from tqdm import tqdm

from rnnserve import InvalidInputError
from rnnserve_models.training.checkpoint import Checkpoint, Progress
from rnnserve_models.training.report import Epoch, best_epoch

Batch = TypeVar("Batch")

_MAX_GRADIENT_NORM = 1.0
_FULL_RATE_SHARE = 0.3  # of the run; the learning rate then falls to zero
_MIN_BFLOAT16_GAIN = 1.3
_MIN_BATCHES = 50  # in an epoch, so that a small corpus gets enough updates too


class Lesson(Protocol[Batch]):
    """What a task gives the loop."""

    network: nn.Module

    def batches(self, random: np.random.Generator) -> Sequence[Batch]:
        """Return one epoch's batches, in any order."""

    def loss(self, batch: Batch) -> Tensor: ...

    def dev_score(self) -> float:
        """Score the network on held-out data. Higher is better."""


class Tuning(NamedTuple):
    warm_up: float = 0
    """The share of the run over which the learning rate rises from zero."""
    weight_decay: float = 0
    mixed_precision: bool = False
    """Multiply in bfloat16 on a CPU that is faster at it."""


DEEP = Tuning(warm_up=0.03, weight_decay=0.05, mixed_precision=True)
_SHALLOW = Tuning()


def find_device(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise InvalidInputError("torch finds no CUDA device; train with --device cpu")
    torch.backends.cuda.matmul.allow_tf32 = True
    return torch.device(name)


def fit(lesson: Lesson[Batch], checkpoint: Checkpoint, tuning: Tuning = _SHALLOW) -> None:
    """Train from where the checkpoint stands. Being interrupted does not change the result."""
    recipe, network = checkpoint.run.recipe, lesson.network
    optimizer = _Optimizer(network, tuning.weight_decay)
    mixed = tuning.mixed_precision and bfloat16_is_faster()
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
        losses = []
        for step, index in enumerate(order):
            left = 1 - (done + step / len(batches)) / recipe.epochs
            rate = recipe.learning_rate * min(left / (1 - _FULL_RATE_SHARE), 1)
            if tuning.warm_up:
                rate *= min((1 - left) / tuning.warm_up, 1)
            with torch.autocast("cpu", torch.bfloat16, enabled=mixed):
                batch_loss = lesson.loss(batches[index])
            losses.append(optimizer.step(batch_loss, rate))
        # Read only now, so that a GPU is not waited for at every step.
        if not math.isfinite(loss := torch.stack(losses).mean().item()):
            raise InvalidInputError("training diverged; try a lower --learning-rate")
        network.eval()
        with torch.no_grad():
            epoch = Epoch(loss, lesson.dev_score())
        _report(f"{title}: loss {epoch.loss:.4f}, dev score {epoch.dev_score:.2f}")

        progress.curve.append(epoch)
        progress.latest, progress.optimizers = network.state_dict(), optimizer.state()
        if best_epoch(progress.curve) == done:
            progress.best = deepcopy(progress.latest)
        last_gain = int(np.argmax([each.dev_score for each in progress.curve]))
        progress.finished = done + 1 == recipe.epochs or done - last_gain == recipe.patience
        checkpoint.save(progress)


def tokens_per_batch(most: int, epoch_tokens: int) -> int:
    return min(most, int(epoch_tokens) // _MIN_BATCHES + 1)


def length_batches(
    lengths: NDArray[np.int64], max_tokens: int, random: np.random.Generator
) -> list[NDArray[np.int64]]:
    """Group the indices of examples into batches of similar length."""
    max_tokens = tokens_per_batch(max_tokens, lengths.sum())
    order = np.lexsort((random.random(len(lengths)), lengths))
    batch_numbers = lengths[order].cumsum() // max_tokens
    return np.split(order, np.flatnonzero(np.diff(batch_numbers)) + 1)


class _Optimizer:
    """Adam, which in a sparse table touches only the rows that the batch used."""

    def __init__(self, network: nn.Module, weight_decay: float) -> None:
        tables = [m.weight for m in network.modules() if isinstance(m, nn.Embedding) and m.sparse]
        self._dense = [p for p in network.parameters() if not any(p is table for table in tables)]
        self._parts: list[torch.optim.Optimizer] = [
            torch.optim.AdamW(self._dense, weight_decay=weight_decay, fused=True)
        ]
        if tables:
            self._parts.append(torch.optim.SparseAdam(tables))

    def step(self, loss: Tensor, learning_rate: float) -> Tensor:
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(self._dense, _MAX_GRADIENT_NORM)
        for part in self._parts:
            part.param_groups[0]["lr"] = learning_rate
            part.step()
            part.zero_grad()
        return loss.detach()

    def state(self) -> list[dict[str, object]]:
        return [part.state_dict() for part in self._parts]

    def restore(self, progress: Progress) -> None:
        for part, state in zip(self._parts, progress.optimizers, strict=True):
            part.load_state_dict(state)


def bfloat16_is_faster() -> bool:
    """Timed, since the same instructions double the speed of one CPU and halve another's."""

    def seconds(kind: torch.dtype) -> float:
        square = torch.ones(512, 512, dtype=kind)
        return min(timeit.repeat(lambda: square @ square, number=1, repeat=8))

    return torch.cpu._is_avx512_bf16_supported() and seconds(
        torch.float32
    ) > _MIN_BFLOAT16_GAIN * seconds(torch.bfloat16)


def _report(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
