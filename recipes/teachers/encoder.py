"""The pretrained encoder that each teacher fine-tunes. It is downloaded, and does not ship.

It learns on a CPU: in one pass, in bfloat16, with float32 updates.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer

from rnnserve_models.text.folding import Folding
from rnnserve_models.training.loop import length_batches

Example = TypeVar("Example")

_NAME = "google-bert/bert-base-chinese"
_LAYERS, _FROZEN_LAYERS = 8, 2  # of 12. The rest add little, and cost half as much again.
_QUOTES = str.maketrans("“”‘’—…", "\"\"''-.")  # Its vocabulary lacks these.
_HEAD_LEARNING_RATE = 2e-3
_WARM_UP = 0.06  # of the pass


class Encoder(nn.Module):
    """Gives each character a token of its own, so that states and characters line up."""

    def __init__(self) -> None:
        super().__init__()
        self._ids = AutoTokenizer.from_pretrained(_NAME).get_vocab()
        self._folding = Folding.for_training()
        self.bert = AutoModel.from_pretrained(
            _NAME, num_hidden_layers=_LAYERS, add_pooling_layer=False
        )
        self.width: int = self.bert.config.hidden_size
        for frozen in self.bert.embeddings, self.bert.encoder.layer[:_FROZEN_LAYERS]:
            frozen.requires_grad_(False)
        self.bfloat16().eval()  # So short a training needs no dropout, which is slow on a CPU.

    def forward(self, texts: Sequence[str]) -> tuple[Tensor, Tensor]:
        """Return (batch, characters + 2, width) states, and which of them are no padding."""
        ids = nn.utils.rnn.pad_sequence(list(map(self._encode, texts)), batch_first=True)
        return self.bert(ids, ids > 0).last_hidden_state, ids > 0

    def _encode(self, text: str) -> Tensor:
        tokens = "[CLS]", *self._folding.fold_text(text).translate(_QUOTES), "[SEP]"
        return torch.tensor([self._ids.get(token, self._ids["[UNK]"]) for token in tokens])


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
