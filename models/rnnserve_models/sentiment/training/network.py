"""The classifier's network: features in, a score for each label out."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from rnnserve_models.sentiment.encoding import EVIDENCE_STEP, NGRAM_LENGTHS, UNKNOWN, Vocabulary
from rnnserve_models.training.cells import Recurrent
from rnnserve_models.training.recipe import Recipe

_HIDDEN_CHARS = 0.1
_HIDDEN_EVIDENCE = 0.35
_DROPOUT = 0.2


class Opinions(NamedTuple):
    whole: Tensor  # (batch, labels): log-probabilities, from every direction
    running: Tensor  # the same from the forward direction alone, which needs no later text


class Pooled(NamedTuple):
    means: Tensor  # (batch, directions * width)
    peaks: Tensor
    last: Tensor  # (batch, width): the last forward state


class Reader(nn.Module):
    """Pools the recurrent states by mean and maximum, and adds the last forward one."""

    def __init__(self, recipe: Recipe, vocabulary: Vocabulary, domains: int = 0) -> None:
        super().__init__()
        width, labels = recipe.width, len(vocabulary.labels)
        evidence_size = len(NGRAM_LENGTHS) * vocabulary.evidence.shape[1]
        self.chars = nn.Embedding(int(vocabulary.char_ids.max()) + 1, width)
        self.evidence = nn.Linear(evidence_size, width, bias=False)
        self.recurrent = Recurrent(recipe, width, labels)
        self.highlights = nn.Linear(self.recurrent.output.in_features + width, labels, bias=False)
        self.running = nn.Linear(3 * width, labels) if recipe.bidirectional else None
        # By learning to tell a text's domain, it learns whose evidence to trust. It does not ship.
        self.domain = nn.Linear(self.recurrent.output.in_features, domains) if domains else None
        self.temperatures = nn.Parameter(torch.ones(len(Opinions._fields)), requires_grad=False)
        with torch.no_grad():
            self.chars.weight *= 0.1

    def forward(self, chars: Tensor, evidence: Tensor, lengths: Tensor) -> Opinions:
        return self.judge(self.read(chars, evidence, lengths))

    def _embed(self, chars: Tensor, evidence: Tensor) -> Tensor:
        """Return (time, batch, width). In training, some features are hidden."""
        by_ngram = evidence.unflatten(2, (len(NGRAM_LENGTHS), -1)) * EVIDENCE_STEP
        if self.training:
            chars = chars.masked_fill(_chance(chars, _HIDDEN_CHARS), UNKNOWN)
            by_ngram = by_ngram.masked_fill(_chance(by_ngram[..., :1], _HIDDEN_EVIDENCE), 0)
        inputs: Tensor = self.chars(chars) + self.evidence(by_ngram.flatten(2))
        if self.training:  # nn.Dropout draws its mask several times more slowly.
            inputs = inputs * ~_chance(inputs, _DROPOUT) / (1 - _DROPOUT)
        return inputs

    def read(self, chars: Tensor, evidence: Tensor, lengths: Tensor) -> Pooled:
        inputs, width = self._embed(chars, evidence), self.recurrent.width
        states = self.recurrent(inputs, lengths)  # (time, batch, directions * width)
        in_text = (torch.arange(len(states), device=states.device)[:, None] < lengths)[:, :, None]
        means = (states * in_text).sum(dim=0) / lengths[:, None]
        peaks = (states - 2 * ~in_text).max(dim=0).values  # No state is below -1.
        last = states[lengths - 1, torch.arange(len(lengths), device=states.device), :width]
        return Pooled(means, peaks, last)

    def judge(self, pooled: Pooled) -> Opinions:
        (means, peaks, last), width = pooled, self.recurrent.width
        whole = self.recurrent.output(means) + self.highlights(torch.cat([peaks, last], dim=1))
        running = whole
        if self.running:
            running = self.running(torch.cat([means[:, :width], peaks[:, :width], last], dim=1))
        scores = torch.stack([whole, running]) / self.temperatures[:, None, None]
        return Opinions(*scores.log_softmax(dim=2))

    @torch.no_grad()
    def scale_odds(self, factors: Tensor) -> None:
        """Multiply each label's odds by its factor."""
        self.recurrent.output.bias.add_(self.temperatures[0] * factors.log())
        if self.running:
            self.running.bias.add_(self.temperatures[1] * factors.log())


def _chance(like: Tensor, share: float) -> Tensor:
    return torch.rand(like.shape, device=like.device) < share
