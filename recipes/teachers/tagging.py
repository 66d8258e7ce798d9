"""Fine-tunes a pretrained encoder to cut words, tag them and find names.

Usage: python -m teachers.tagging DATA ENTITY_DATA OUT

ENTITY_DATA is what entity_data.py wrote.
"""

import random
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch
from entity_data import sentence_names
from teachers.encoder import DTYPE, Encoder, batched, fine_tune
from torch import Tensor, nn

from rnnserve_models.entities.corpus import Document, read_corpus
from rnnserve_models.entities.lattice import tag_count, to_tags
from rnnserve_models.segmenter.tags.corpus import TaggedSentence, read_tagged

LABELS = ["LOC", "ORG", "PER"]
MAX_CHARS = 150
BATCH_TOKENS = 700
LEARNING_RATE = 1e-4
TAGS_WEIGHT = 0.3
NEWS_CHARS, CLUENER_CHARS = 450_000, 120_000

draw = random.Random(0)


class Example(NamedTuple):
    text: str
    targets: dict[str, list[int]]
    """A class for each character, by the head that learns it."""


class Teacher(nn.Module):
    def __init__(self, tags: list[str]) -> None:
        super().__init__()
        self.tags = tags
        self.encoder = Encoder()
        names = tag_count(len(LABELS))
        # The news's names come from rules, and CLUENER's follow a standard of their own.
        sizes = {"ends": 2, "tags": len(tags), "names": names, "news": names, "cluener": names}
        width = self.encoder.width
        self.heads = nn.ModuleDict({name: nn.Linear(width, size) for name, size in sizes.items()})
        self.heads.to(DTYPE)

    @classmethod
    def load(cls, path: Path) -> "Teacher":
        saved = torch.load(path)
        teacher = cls(saved["tags"])
        teacher.load_state_dict(saved["weights"])
        return teacher

    def save(self, path: Path) -> None:
        torch.save({"tags": self.tags, "weights": self.state_dict()}, path)

    def forward(self, texts: Sequence[str]) -> dict[str, Tensor]:
        """Return each head's (batch, characters, classes) log-probabilities."""
        states = self.encoder(texts)[0][:, 1:-1]
        scores = {name: head(states).float() for name, head in self.heads.items()}
        for name in "news", "cluener":
            scores[name] = scores[name] + scores["names"]
        return {name: own.log_softmax(dim=2) for name, own in scores.items()}


def name_tags(document: Document) -> list[int]:
    spans = ((s.start, s.end, LABELS.index(s.label)) for s in document.spans if s.label in LABELS)
    return to_tags(len(document.text), spans)


def news_examples(corpus: list[TaggedSentence], tags: list[str]) -> Iterator[Example]:
    for paragraph in corpus:
        stops = [at for at, word in enumerate(paragraph.words, 1) if re.match("[。！？；]", word)]
        for start, stop in zip([0, *stops], [*stops, len(paragraph.words)], strict=True):
            words, own = paragraph.words[start:stop], paragraph.tags[start:stop]
            targets = {
                "ends": [int(at == len(word) - 1) for word in words for at in range(len(word))],
                "tags": [tags.index(t) for word, t in zip(words, own, strict=True) for _ in word],
                "news": name_tags(sentence_names(words, own)),
            }
            yield Example("".join(words), targets)


def some(examples: Iterable[Example], chars: int) -> list[Example]:
    pool = list(examples)
    share = chars / sum(len(example.text) for example in pool)
    return [example for example in pool if draw.random() < share]


def loss(teacher: Teacher, batch: list[Example]) -> Tensor:
    scores, total = teacher([example.text[:MAX_CHARS] for example in batch]), torch.zeros(())
    for row, example in enumerate(batch):
        for head, own in example.targets.items():
            right = torch.tensor(own[:MAX_CHARS])
            summed = nn.functional.nll_loss(scores[head][row, : len(right)], right, reduction="sum")
            total = total + summed * (TAGS_WEIGHT if head == "tags" else 1)
    return total / BATCH_TOKENS


def main(data: Path, made: Path, out: Path) -> None:
    def named(path: Path, head: str = "names") -> list[Example]:
        return [Example(each.text, {head: name_tags(each)}) for each in read_corpus(path)]

    news = read_tagged(data / "segmentation/people-daily/train.pos.txt.xz")
    tags = sorted({tag for paragraph in news for tag in paragraph.tags})
    # MSRA's news is from the same newspaper.
    scored = {each.text[:20] for each in read_corpus(data / "entities/msra/dev.jsonl.xz")}
    sentences = (e for e in news_examples(news, tags) if e.text and e.text[:20] not in scored)
    examples = [
        *some(sentences, NEWS_CHARS),
        *some(named(made / "cluener.jsonl", "cluener"), CLUENER_CHARS),
        *named(data / "entities/msra/train.jsonl.xz"),
        *named(data / "entities/wikipedia/train.jsonl.xz"),
        *named(made / "weibo.jsonl") * 3,
    ]
    torch.manual_seed(0)
    teacher = Teacher(tags)
    lengths = [min(len(example.text), MAX_CHARS) + 2 for example in examples]
    batches = [[examples[index] for index in own] for own in batched(lengths, BATCH_TOKENS)]
    fine_tune(teacher.encoder, teacher.heads, batches, partial(loss, teacher), LEARNING_RATE)
    teacher.save(out)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
