"""The pretrained encoders that the teachers fine-tune. They are downloaded, and do not ship.

Each learns on a CPU: in one pass, with float32 updates.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer

from rnnserve_models.text.folding import Folding
from rnnserve_models.training.loop import bfloat16_is_faster, length_batches

Example = TypeVar("Example")

# Where a CPU must emulate bfloat16, it is many times slower.
DTYPE = torch.bfloat16 if bfloat16_is_faster() else torch.float32

_NAME = "google-bert/bert-base-chinese"
_LAYERS, _FROZEN_LAYERS = 8, 2  # of 12. The rest add little, and cost half as much again.
_QUOTES = str.maketrans("“”‘’—…", "\"\"''-.")  # Its vocabulary lacks these.
_SUBWORD_NAME = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_SUBWORDS_AT_EACH_END = 56
_HEAD_LEARNING_RATE = 2e-3
_WARM_UP = 0.06  # of the pass


class Encoder(nn.Module):
    """Gives each character a token of its own, so that states and characters line up."""

    def __init__(self) -> None:
        super().__init__()
        self._ids = AutoTokenizer.from_pretrained(_NAME).get_vocab()
        self._folding = Folding.for_training()
        self.bert = _load(_NAME, num_hidden_layers=_LAYERS)
        self.width: int = self.bert.config.hidden_size

    def forward(self, texts: Sequence[str]) -> tuple[Tensor, Tensor]:
        """Return (batch, characters + 2, width) states, and which of them are no padding."""
        return _read(self.bert, list(map(self.encode, texts)))

    def encode(self, text: str) -> list[int]:
        tokens = "[CLS]", *self._folding.fold_text(text).translate(_QUOTES), "[SEP]"
        return [self._ids.get(token, self._ids["[UNK]"]) for token in tokens]


class SubwordEncoder(nn.Module):
    """It is about four times as quick. Of a long text it reads the two ends."""

    def __init__(self) -> None:
        super().__init__()
        self._tokenizer = AutoTokenizer.from_pretrained(_SUBWORD_NAME)
        self.bert = _load(_SUBWORD_NAME)
        self.width: int = self.bert.config.hidden_size

    def forward(self, texts: Sequence[str]) -> tuple[Tensor, Tensor]:
        return _read(self.bert, list(map(self.encode, texts)))

    def encode(self, text: str) -> list[int]:
        ids: list[int] = self._tokenizer.encode(text, verbose=False)
        del ids[_SUBWORDS_AT_EACH_END:-_SUBWORDS_AT_EACH_END]
        return ids


def _load(name: str, **config: int) -> Any:
    # On a CPU, the fused attention's backward pass would take a third of the time.
    bert = AutoModel.from_pretrained(
        name, add_pooling_layer=False, attn_implementation="eager", **config
    )
    for frozen in bert.embeddings, bert.encoder.layer[:_FROZEN_LAYERS]:
        frozen.requires_grad_(False)
    return bert.to(DTYPE).eval()  # So short a training needs no dropout, which is slow on a CPU.


def _read(bert: nn.Module, texts: list[list[int]]) -> tuple[Tensor, Tensor]:
    rows = list(map(torch.tensor, texts))
    ids = nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-1)
    return bert(ids.clamp(min=0), ids >= 0).last_hidden_state, ids >= 0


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
