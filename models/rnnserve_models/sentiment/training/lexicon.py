"""Reads a table of words with a score each, such as how positive they are."""

import math
import re
import reprlib
import unicodedata
from contextlib import suppress
from pathlib import Path

from rnnserve import InvalidInputError
from rnnserve_models.sentiment.encoding import NGRAM_LENGTHS
from rnnserve_models.seq2seq.pairs import read_records, report_skipped

Lexicon = dict[str, float]

_HEADERS = (
    {"word", "term", "词", "词语", "单词"},
    {"score", "weight", "polarity", "分数", "得分", "分值", "权重"},
)
_THOUSANDS_OR_DECIMAL = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def read_lexicon(path: Path, encoding: str | None = None) -> Lexicon:
    lexicon, too_long = {}, []
    for origin, (word, score) in read_records(path, _HEADERS, (), encoding):
        if word and len(word) > max(NGRAM_LENGTHS):
            too_long.append(origin)
        elif word:
            lexicon[word] = _number(origin, score or "")
    report_skipped(too_long, f"have a word of over {max(NGRAM_LENGTHS)} characters")
    if not any(lexicon.values()):
        raise InvalidInputError(f"{path} has no short word with a score other than 0")
    return lexicon


def _number(origin: str, cell: str) -> float:
    written = unicodedata.normalize("NFKC", cell).replace("−", "-")
    if _THOUSANDS_OR_DECIMAL.fullmatch(written):
        raise InvalidInputError(
            f"{origin}: the score {cell} reads two ways; write it with no comma"
        )
    with suppress(ValueError):
        if math.isfinite(score := float(written.replace(",", "."))):
            return score
    raise InvalidInputError(
        f"{origin}: the score {reprlib.repr(cell)} is no number; put the word first, then its score"
    )
