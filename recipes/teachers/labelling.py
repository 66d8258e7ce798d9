"""Has the teacher label the raw sentences of which the bundled models are least sure.

Usage: python -m teachers.labelling DATA TEACHER OUT

OUT gets a JSON line for each sentence: its source and text, and for each character the percentage
chance that it ends a word and its part of speech, and the entities with their probabilities.
"""

import json
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from teachers.encoder import batched
from teachers.tagging import LABELS, Teacher
from tqdm import tqdm

from rnnserve.types import SegmentFlags
from rnnserve_models.entities import EntityFinder
from rnnserve_models.entities.lattice import best_entities
from rnnserve_models.readers.textfile import read_lines
from rnnserve_models.segmenter import Segmenter
from rnnserve_models.segmenter.viterbi import E, S

# Thousands of characters to label.
SOURCES = {
    "sentiment/weibo/train.tsv": 450,
    "sentiment/movies/train.tsv": 250,
    "sentiment/books/train.tsv": 150,
    "sentiment/shopping/train.tsv": 200,
    "sentiment/takeaway/train.tsv": 50,
    "sentiment/chnsenticorp/train.tsv": 60,
    "raw/chat.txt": 120,
    "raw/requests.txt": 50,
    "raw/recipes.txt": 80,
    "raw/headlines.txt": 180,
    "raw/paper-titles.txt": 100,
    "segmentation/wikipedia/raw-1.txt": 200,
    "segmentation/balanced/train.txt": 300,
    "translation/health/train.tsv": 70,
    "translation/game/train.tsv": 80,
    "translation/tatoeba/train.tsv": 50,
    "translation/tech-articles/train*.tsv": 50,
}
POOL_RATIO = 8
BASE_DOUBT = 0.01
BATCH_TOKENS = 1500
SHINGLE_CHARS = 10
SENTENCE = re.compile(r"[^\s。！？!?][^。！？!?]{4,110}(?:[。！？!?]+|$|(?<=，))")
HANZI = re.compile("[\u4e00-\u9fff]")

draw = random.Random(0)


def texts_of(path: Path) -> Iterator[str]:
    for line in read_lines(path):
        if ".jsonl" in path.name:
            yield json.loads(line)["text"]
        elif ".tsv" in path.name:
            yield line.split("\t")["sentiment" in path.parts]
        else:
            yield line.replace(" ", "") if "segmentation" in path.parts else line


def shingles(text: str) -> set[str]:
    own = "".join(HANZI.findall(text))
    return {own[at : at + SHINGLE_CHARS] for at in range(max(len(own) - SHINGLE_CHARS, 0) + 1)}


def held_out(data: Path) -> set[str]:
    """Return the shingles of every dev and test text."""
    patterns = (
        f"{task}/*/{part}.*" for task in ("segmentation", "entities") for part in ("dev", "test")
    )
    paths = (path for pattern in patterns for path in data.glob(pattern))
    return {each for path in paths for text in texts_of(path) for each in shingles(text)}


class Students:
    def __init__(self) -> None:
        self._segmenter, self._finder = Segmenter.load(), EntityFinder.load()

    def doubts(self, texts: list[str]) -> Iterator[float]:
        """Yield about how many mistakes they expect to make in a character of each text."""
        options = self._segmenter.options((), (), SegmentFlags(probabilities=True))
        names = self._finder.entities_many(texts, favor_recall=True)
        for job, found in zip(self._segmenter.run(texts, options), names, strict=True):
            ends = job.probabilities()[:, [E, S]].sum(axis=1)
            in_names = sum(1 - abs(2 * each.confidence - 1) for each in found.entities)
            yield float(np.minimum(ends, 1 - ends).sum() + in_names) / len(job.text)


def choose(pool: list[str], chars: int, students: Students) -> Iterator[str]:
    """Draw without replacement, by the square of the doubt."""
    keys = (draw.expovariate((BASE_DOUBT + doubt) ** 2) for doubt in students.doubts(pool))
    for _, text in sorted(zip(keys, pool, strict=True)):
        if (chars := chars - len(text)) < 0:
            return
        yield text


@torch.inference_mode()
def label(teacher: Teacher, texts: list[str]) -> Iterator[dict[str, Any]]:
    for batch in batched([len(text) + 2 for text in texts], BATCH_TOKENS):
        own = [texts[index] for index in batch]
        scores, lengths = teacher(own), np.array(list(map(len, own)), np.int32)
        found = best_entities(scores["names"].numpy(), lengths, np.ones(len(own), np.float32))
        ends = (100 * scores["ends"][..., 1].exp()).round().int().tolist()
        tags = scores["tags"].argmax(dim=2).tolist()
        for row, text in enumerate(own):
            yield {
                "text": text,
                "ends": ends[row][: len(text)],
                "tags": [teacher.tags[tag] for tag in tags[row][: len(text)]],
                "names": [[a, b, LABELS[n], round(p, 2)] for at, a, b, n, p in found if at == row],
            }


def main(data: Path, weights: Path, out: Path) -> None:
    teacher, students, held = Teacher.load(weights), Students(), held_out(data)
    with out.open("w", encoding="utf-8") as file:
        for source, thousands in tqdm(SOURCES.items()):
            texts = (text for path in sorted(data.glob(f"{source}.xz")) for text in texts_of(path))
            pool = list(dict.fromkeys(s for text in texts for s in SENTENCE.findall(text)))
            share = POOL_RATIO * 1000 * thousands / sum(map(len, pool))
            pool = [s for s in pool if draw.random() < share and len(HANZI.findall(s)) > len(s) / 2]
            pool = [s for s in pool if held.isdisjoint(shingles(s))]
            for record in label(teacher, list(choose(pool, 1000 * thousands, students))):
                print(json.dumps({"source": source, **record}, ensure_ascii=False), file=file)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
