"""Fine-tunes a pretrained encoder on a CPU: one pass in bfloat16, with float32 updates."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from rnnserve_models.training.loop import length_batches

Example = TypeVar("Example")

_HEAD_LEARNING_RATE = 2e-3
_WARM_UP = 0.06  # of the pass


def batched(lengths: Sequence[int], tokens: int) -> list[list[int]]:
    """Return the indices of examples in batches of similar length, which are shuffled."""
    random = np.random.default_rng(0)
    batches = length_batches(np.array(lengths), tokens, random)
    return [batches[number].tolist() for number in random.permutation(len(batches))]


def fine_tune(
    encoder: nn.Module,
    heads: nn.Module,
    batches: Sequence[list[Example]],
    loss: Callable[[list[Example]], Tensor],
    learning_rate: float,
) -> None:
    parts = [[p for p in part.parameters() if p.requires_grad] for part in (encoder, heads)]
    masters = {weight: weight.detach().float() for part in parts for weight in part}
    groups = [
        {"params": [masters[weight] for weight in part], "lr": rate}
        for part, rate in zip(parts, (learning_rate, _HEAD_LEARNING_RATE), strict=True)
    ]
    optimizer = torch.optim.AdamW(groups, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min(step / len(batches) / _WARM_UP, 1 - step / len(batches))
    )
    for batch in tqdm(batches, mininterval=60):
        loss(batch).backward()
        for weight, master in masters.items():
            master.grad = None if weight.grad is None else weight.grad.float()
            weight.grad = None
        nn.utils.clip_grad_norm_(masters.values(), 1)
        optimizer.step()
        schedule.step()
        for weight, master in masters.items():
            weight.data.copy_(master)
