"""Fine-tunes two pretrained encoders on reviews, and has them score words.

Usage: python -m teachers.opinions DATA MADE

MADE is what sentiment_data.py wrote. It gets lexicon.tsv, with a score for each word.
"""

import math
import random
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

import torch
from sentiment_data import NEGATIVE, NEUTRAL, POLES, POSITIVE, Row, lines
from teachers.encoder import DTYPE, Encoder, SubwordEncoder, batched, fine_tune
from torch import Tensor, nn
from tqdm import tqdm

from rnnserve_models.segmenter import Segmenter
from rnnserve_models.segmenter.dictionaries.dictionary import read_entries
from rnnserve_models.segmenter.training.lexicon import jieba_word_list

LABELS = [NEGATIVE, NEUTRAL, POSITIVE]
REVIEWS = "chnsenticorp", "shopping", "takeaway", "books", "movies", "weibo"


class Course(NamedTuple):
    encoder: Callable[[], Encoder | SubwordEncoder]
    rows: dict[str, int]
    """How many to learn from, by the name of a set of reviews or of a made file."""
    max_chars: float
    batch_tokens: int
    learning_rate: float


# BERT knows rare words best, but on a CPU it has time only for short reviews.
SHORT_COURSE = Course(
    Encoder,
    {
        "chnsenticorp": 1000,
        "shopping": 8000,
        "takeaway": 3000,
        "books": 11_000,
        "movies": 19_000,
        "weibo": 7000,
        "posts": 300,
        "prose": 3000,
        "composed": 4500,
    },
    max_chars=44,
    batch_tokens=1000,
    learning_rate=7e-5,
)
LONG_COURSE = Course(
    SubwordEncoder,
    {
        "chnsenticorp": 8000,
        "shopping": 22_000,
        "takeaway": 8000,
        "books": 26_000,
        "movies": 68_000,
        "weibo": 26_000,
        "posts": 1000,
        "prose": 5000,
        "composed": 9000,
    },
    max_chars=math.inf,
    batch_tokens=1600,
    learning_rate=1.2e-4,
)

WORD = re.compile("[\u4e00-\u9fff]{1,4}")
# By its tag in jieba's dictionary, the least frequency of a word that no review need have.
LISTED = dict.fromkeys(["a", "ad", "an", "i", "l", "z"], 3) | dict.fromkeys(
    ["d", "n", "v", "vn"], 12
)
NAME_TAGS = "m", "nr", "nrfg", "nrt", "ns", "nt"
MIN_NAME_COUNT, MIN_PAIR_COUNT = 3, 4

draw = random.Random(0)


class Teacher:
    def __init__(self, course: Course, sets: dict[str, list[Row]]) -> None:
        torch.manual_seed(0)
        self._course, self._encoder = course, course.encoder()
        self._head = nn.Linear(self._encoder.width, len(LABELS), dtype=DTYPE)
        lessons = (balanced(sets[name], n, course.max_chars) for name, n in course.rows.items())
        self._learn(list(chain.from_iterable(lessons)))

    @torch.inference_mode()
    def read(self, texts: Sequence[str]) -> Tensor:
        """Return (texts, labels) log-probabilities."""
        scores = torch.empty(len(texts), len(LABELS))
        for batch in tqdm(self._batches(texts), mininterval=60):
            scores[batch] = self._scores([texts[number] for number in batch])
        return scores.log_softmax(dim=1)

    def polarities(self, words: Sequence[str]) -> Tensor:
        """Return how positive each is, on a scale that all teachers share."""
        negative, neutral, positive = self.read(words).T
        scores = (1 - neutral.exp()) * (positive - negative)
        return scores / scores.square().mean().sqrt()

    def _learn(self, rows: list[Row]) -> None:
        batches = [[rows[n] for n in own] for own in self._batches([text for _, text in rows])]

        def loss(batch: list[Row]) -> Tensor:
            labels, texts = zip(*batch, strict=True)
            gold = torch.tensor(list(map(LABELS.index, labels)))
            summed = nn.functional.cross_entropy(self._scores(texts), gold, reduction="sum")
            return summed * len(batches) / len(rows)

        fine_tune(self._encoder, self._head, batches, loss, self._course.learning_rate)

    def _batches(self, texts: Sequence[str]) -> list[list[int]]:
        lengths = [len(self._encoder.encode(text)) for text in texts]
        return batched(lengths, self._course.batch_tokens)

    def _scores(self, texts: Sequence[str]) -> Tensor:
        states, in_text = self._encoder(texts)
        means = (states * in_text[..., None]).sum(dim=1) / in_text.sum(dim=1, keepdim=True)
        return self._head(means).float()


def balanced(rows: list[Row], count: int, max_chars: float) -> Iterator[Row]:
    labels = sorted({label for label, _ in rows})
    for label in labels:
        own = [row for row in rows if row[0] == label and len(row[1]) <= max_chars]
        yield from draw.sample(own, min(len(own), count // len(labels)))


def words_to_score(reviews: Iterable[str]) -> list[str]:
    """Return the reviews' words and common pairs of words, and the dictionary's content words."""
    segmenter, words, pairs = Segmenter.load(), Counter[str](), Counter[str]()
    for result in segmenter.segment_many(map(segmenter.folding.fold_text, reviews)):
        words.update(result.words)
        pairs.update(map("".join, pairwise(result.words)))
    entries = list(read_entries(jieba_word_list()))
    names = {word for word, _, tag in entries if tag in NAME_TAGS}
    found = chain(
        (word for word, count in words.items() if word not in names or count >= MIN_NAME_COUNT),
        (pair for pair, count in pairs.items() if count >= MIN_PAIR_COUNT),
        (word for word, frequency, tag in entries if tag in LISTED and frequency >= LISTED[tag]),
    )
    return sorted(set(filter(WORD.fullmatch, found)))


def main(data: Path, made: Path) -> None:
    reviews = {}
    for name in REVIEWS:
        rows = lines(data / f"sentiment/{name}/train.tsv.xz")
        reviews[name] = [(POLES[int(row[0])], row[2:]) for row in rows]
    sets = dict(reviews)
    for name in "posts", "prose", "composed":
        rows = (made / f"{name}.tsv").read_text().split("\n")[1:-1]
        sets[name] = [row.partition("\t")[::2] for row in rows]
    large, quick = Teacher(SHORT_COURSE, sets), Teacher(LONG_COURSE, sets)

    words = words_to_score(text for rows in reviews.values() for _, text in rows)
    scores = ((large.polarities(words) + quick.polarities(words)) / 2).tolist()
    with (made / "lexicon.tsv").open("w", encoding="utf-8") as file:
        file.writelines(f"{word}\t{score:.2f}\n" for word, score in zip(words, scores, strict=True))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
