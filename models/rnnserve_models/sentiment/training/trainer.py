"""How a classifier learns from labelled texts, and how its confidence is calibrated."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from rnnserve_models.sentiment.encoding import START, Features, Vocabulary
from rnnserve_models.sentiment.training.evidence import NgramCounts
from rnnserve_models.sentiment.training.network import Opinions, Reader
from rnnserve_models.sentiment.training.regression import Floats
from rnnserve_models.sentiment.training.scoring import Assessment
from rnnserve_models.training.loop import length_batches

_BATCH_TOKENS = 4000
_TEXT_TOKENS = 12  # Each text counts for this many more, or short ones would get too few steps.
_MAX_TRAINING_CHARS = 192  # Of a longer text, training reads this much: its two ends.
_MAX_DEV_CHARS = 4000
_RUNNING_LOSS_SHARE = 0.5
_DOMAIN_LOSS_SHARE = 0.15
_NO_DOMAIN = -1
_COUNT_NOISE = 0.5
_TEMPERATURES = torch.logspace(-1, 2, 61, base=2)


class Labelled(NamedTuple):
    """The examples of one file."""

    texts: list[str]
    labels: NDArray[np.int64]


class Batch(NamedTuple):
    examples: NDArray[np.int64]
    mean_size: float


def class_weights(sources: Sequence[Labelled], labels: int) -> Floats:
    """Return (examples, labels), so that within each file every label weighs the same in all."""
    blocks = []
    for source in sources:
        counts = np.bincount(source.labels, minlength=labels)
        weights = counts.sum() / np.count_nonzero(counts) / np.maximum(counts, 1)
        blocks.append(np.diag(weights).astype(np.float32)[source.labels])
    return np.concatenate(blocks)


def find_domains(sources: Sequence[Labelled]) -> list[range]:
    """Return the examples of each file that has several labels.

    If one with a single label were a domain, its topic would come to stand for that label.
    """
    edges = pairwise(accumulate((len(source.texts) for source in sources), initial=0))
    spans = zip(sources, edges, strict=True)
    return [range(*span) for source, span in spans if len(set(source.labels)) > 1]


class ReaderLesson:
    def __init__(
        self,
        reader: Reader,
        vocabulary: Vocabulary,
        counts: NgramCounts | None,
        train: Sequence[Labelled],
        domains: Sequence[range],
        dev: Sequence[Labelled],
        device: torch.device,
    ) -> None:
        """`counts` is given if the vocabulary's evidence was counted on the first of `train`."""
        self.network: nn.Module = reader.to(device)
        self._reader = reader
        self._vocabulary = vocabulary
        self._counts = counts
        self._dev = dev
        self._device = device
        self._texts = [_ends(t, _MAX_TRAINING_CHARS) for source in train for t in source.texts]
        self._lengths = np.array(list(map(len, self._texts)))
        self._weights = class_weights(train, len(vocabulary.labels))
        self._domains = np.full(len(self._texts), _NO_DOMAIN)
        for number, domain in enumerate(domains):
            self._domains[domain] = number
        # A file counts by the root of its size, so that a large one does not drown the others.
        sizes = np.array([len(source.texts) for source in train])
        self._draws = np.repeat(sizes.sum() / np.sqrt(sizes).sum() / np.sqrt(sizes), sizes)

    def batches(self, random: np.random.Generator) -> list[Batch]:
        draws = (self._draws + random.random(len(self._draws))).astype(int)
        examples = np.repeat(np.arange(len(draws)), draws)
        batches = length_batches(self._lengths[examples] + _TEXT_TOKENS, _BATCH_TOKENS, random)
        return [Batch(examples[batch], len(examples) / len(batches)) for batch in batches]

    def loss(self, batch: Batch) -> Tensor:
        windows = [START + self._texts[index] for index in batch.examples]
        weights = self._weights[batch.examples]
        if self._counts:
            ids, rows = self._vocabulary.look_up(windows)
            noise = _COUNT_NOISE * torch.randn(*rows.shape, weights.shape[1]).numpy()
            of_others = self._counts.evidence_of_others(rows, batch.examples, weights, noise)
            features = Features(ids, of_others)
        else:
            features = self._vocabulary.encode(windows)
        own = self._lengths[batch.examples], self._domains[batch.examples]
        chars, evidence, lengths, domains, targets = (
            torch.from_numpy(array).to(self._device) for array in (*features, *own, weights)
        )
        pooled = self._reader.read(chars, evidence, lengths)
        whole, running = self._reader.judge(pooled)
        loss: Tensor = -((whole + _RUNNING_LOSS_SHARE * running) * targets).sum()
        if self._reader.domain:
            loss = loss + _DOMAIN_LOSS_SHARE * nn.functional.cross_entropy(
                self._reader.domain(pooled.means), domains, ignore_index=_NO_DOMAIN, reduction="sum"
            )
        # Not the batch's own mean, under which a long text would count for more than a short one.
        return loss / batch.mean_size

    def dev_score(self) -> float:
        """Return the macro F1, averaged over the dev files."""
        assessments = [
            Assessment.of(self._vocabulary.labels, gold.cpu(), opinions.whole.exp().cpu())
            for gold, opinions in _read_dev(self._reader, self._vocabulary, self._dev)
        ]
        return float(np.mean([assessment.scores()["macro_f1"] for assessment in assessments]))


@torch.no_grad()
def calibrate(reader: Reader, vocabulary: Vocabulary, dev: Sequence[Labelled]) -> None:
    """Give each opinion the temperature that suits the dev data best."""
    golds, opinions = zip(*_read_dev(reader.eval(), vocabulary, dev), strict=True)
    gold = torch.cat(golds)
    # As if one example in the set were wrong, so that a small set cannot justify certainty.
    doubt = 1 / (len(gold) + 1)
    for index, scores in enumerate(map(torch.cat, zip(*opinions, strict=True))):
        losses = [
            nn.functional.cross_entropy(scores / temperature, gold, label_smoothing=doubt)
            for temperature in _TEMPERATURES
        ]
        reader.temperatures[index] *= _TEMPERATURES[torch.stack(losses).argmin()]


def _read_dev(
    reader: Reader, vocabulary: Vocabulary, dev: Sequence[Labelled]
) -> Iterator[tuple[Tensor, Opinions]]:
    """Yield each file's labels, and the opinions in the same order."""
    device = reader.chars.weight.device
    for source in dev:
        texts = [_ends(text, _MAX_DEV_CHARS) for text in source.texts]
        lengths = np.array(list(map(len, texts)))
        batches = length_batches(lengths, _BATCH_TOKENS, np.random.default_rng(0))
        parts = []
        for batch in batches:
            arrays = *vocabulary.encode([START + texts[index] for index in batch]), lengths[batch]
            parts.append(reader(*(torch.from_numpy(array).to(device) for array in arrays)))
        opinions = Opinions(*map(torch.cat, zip(*parts, strict=True)))
        yield torch.from_numpy(source.labels[np.concatenate(batches)]), opinions


def _ends(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit // 2] + text[-limit // 2 :]
