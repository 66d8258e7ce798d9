"""Turns the pretrained teacher's labels into partly cut text and tagged text.

Usage: python recipes/taught_cuts.py LABELS STUDENT CORPUS OUT

LABELS is what teachers/labelling.py wrote, and STUDENT a segmenter that follows the standard
of CORPUS. The teacher reads context better, but has seen little of the corpus and no word list.
OUT gets taught.part and taught.pos.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, pairwise
from pathlib import Path

import click

from rnnserve.types import slice_words
from rnnserve_models.readers.textfile import read_lines
from rnnserve_models.segmenter import Segmenter
from rnnserve_models.segmenter.tags.corpus import UNTAGGED
from rnnserve_models.segmenter.training.corpus import (
    CUT,
    JOINED,
    UNKNOWN_GAP,
    PartialSentence,
    Sentence,
    read_corpus,
)

LIKELY, SURE = 70, 95  # percent
HANZI = re.compile("[\u4e00-\u9fff]+")


def usual_phrases(corpus: list[Sentence]) -> set[str]:
    """Return the strings that the corpus writes as two words more often than as one."""
    counts = Counter(a + b for words in corpus for a, b in pairwise(words))
    return set(counts - Counter(word for words in corpus for word in words))


def stretches(given: Sentence, taught: Sentence) -> Iterator[tuple[Sentence, Sentence]]:
    """Yield both readings of the text between each two cuts that they share."""
    ends = [list(accumulate(map(len, words))) for words in (given, taught)]
    shared = set(ends[0]) & set(ends[1])
    stops = ([n for n, end in enumerate(own, start=1) if end in shared] for own in ends)
    for (a, b), (c, d) in zip(*(pairwise([0, *own]) for own in stops), strict=True):
        yield given[a:b], taught[c:d]


def settle(taught: Sentence, own: Sentence, chances: list[int], phrases: set[str]) -> str:
    """Return the gaps inside a stretch. `chances` are the teacher's, that each is a cut."""
    text = "".join(own)
    if taught == own or not HANZI.fullmatch(text):  # The rules see to numbers and symbols.
        return PartialSentence.from_words(own).gaps
    if len(taught) == 1 and text in phrases:
        return UNKNOWN_GAP * len(chances)
    # A word that only the student keeps whole is probably one that it has from a word list.
    least = SURE if len(own) == 1 else LIKELY
    return "".join(
        CUT if chance >= least else JOINED if chance <= 100 - least else UNKNOWN_GAP
        for chance in chances
    )


def cut(text: str, chances: list[int], own: Sentence, phrases: set[str]) -> PartialSentence:
    ends = [at for at, chance in enumerate(chances[:-1], start=1) if chance > 50]
    gaps, start = "", 0
    for readings in stretches(slice_words(text, [*ends, len(text)]), own):
        end = start + len("".join(readings[0]))
        gaps += settle(*readings, chances[start : end - 1], phrases) + CUT
        start = end
    return PartialSentence(text, gaps[:-1])


def tagged(sentence: PartialSentence, tags: list[str], words: Sentence) -> Iterator[str]:
    """Tag the student's words, but for those whose cuts are in doubt or whose characters differ."""
    gaps = f"{CUT}{sentence.gaps}{CUT}"
    for word, (start, end) in zip(words, pairwise([0, *accumulate(map(len, words))]), strict=True):
        [(tag, count)] = Counter(tags[start:end]).most_common(1)
        is_sure = count == len(word) and gaps[start : end + 1] == CUT + JOINED * (count - 1) + CUT
        if not word.isspace():
            yield f"{word}/{tag if is_sure and HANZI.fullmatch(word) else UNTAGGED}"


@click.command()
@click.argument("labels", type=Path)
@click.argument("student", type=Segmenter.load)
@click.argument("corpus", type=Path)
@click.argument("out", type=Path)
def main(labels: Path, student: Segmenter, corpus: Path, out: Path) -> None:
    records = [each for each in map(json.loads, read_lines(labels)) if each["text"][-1].strip()]
    phrases = usual_phrases(read_corpus(corpus))
    results = student.segment_many(r["text"] for r in records)
    with (out / "taught.part").open("w") as part, (out / "taught.pos").open("w") as pos:
        for record, result in zip(records, results, strict=True):
            sentence = cut(record["text"], record["ends"], result.words, phrases)
            print(sentence.line(), file=part)
            print(*tagged(sentence, record["tags"], result.words), file=pos)


if __name__ == "__main__":
    main()
