"""Users' own words, and reading them from files in jieba's format."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from rnnserve import InvalidInputError
from rnnserve_models.textfile import read_lines

MAX_WORD_CHARS = 100
MAX_USER_WORDS_CHARS = 500_000

_JIEBA_TAG = (
    r"a[dgn]?|[bceklopqswxyhi]|d[fg]?|eng|[fj]|m[gq]?|n(?:[gstwz]|r(?:t|fg)?)?|r[grz]?|[tz]g?"
    r"|u[dgjlvz]?|v[dginq]?|xc|PER|LOC|ORG|TIME"
)
_FREQUENCY = r"(?P<frequency>[-+]?[0-9]+(?:[.,][0-9]+)*)"
_TAG = r"(?P<tag>[^\W\d]\w*)"
# The first that fits a line gives its entry.
_LINE_FORMS = [
    re.compile(form)
    for form in (
        rf"(?P<word>[^\t]+?) *\t\s*(?:{_FREQUENCY}(?:\s+|$))?{_TAG}?\s*",
        rf"(?P<word>[^\t]*?\D)(?P<by>[,;，；|])\s*{_FREQUENCY}??\s*(?:(?P=by)\s*{_TAG}?\s*)?",
        rf"(?P<word>[^\t]+?)\s+{_FREQUENCY}\s+(?P<tag>[a-z]+|(?i:{_JIEBA_TAG}))\s*",
        r"(?P<word>[^\t]+?)\s+(?P<frequency>[0-9]+)\s*",
        # Without a frequency, a tag must look like one: the `fox` of `blue fox` does not.
        rf"(?P<word>[^\t]+?)\s+(?P<tag>{_JIEBA_TAG})\s*",
        r"(?P<word>[^\t]*?[^\0-~])\s+(?P<tag>[a-z]+)\s*",
        r"(?P<word>[^\t]+?)\s*",
    )
]
# The form of nearly every line in a large file, which is then read several times faster.
_PLAIN_LINE = re.compile(rf"(\w{{1,{MAX_WORD_CHARS}}}) ([0-9]{{1,18}}) ([a-z]{{1,8}})")
_MAX_LINE_CHARS = 3 * MAX_WORD_CHARS


class Entry(NamedTuple):
    word: str
    frequency: int | None
    tag: str | None


@dataclass(frozen=True, eq=False)
class Dictionary:
    """Words with their frequencies. They are hints, or if `forced`, always kept whole."""

    frequencies: Mapping[str, int | None]
    forced: bool

    @classmethod
    def read(cls, path: str | Path, encoding: str | None = None) -> Self:
        """Read a file. It is forced if its name says so, as `brands.forced.txt` does."""
        path = Path(path)
        latest = {entry.word: entry.frequency for entry in read_entries(path, encoding)}
        # As in jieba, a frequency of 0 withdraws a word.
        frequencies = {word: frequency for word, frequency in latest.items() if frequency != 0}
        return cls(frequencies, forced=".forced" in map(str.lower, path.suffixes))


def user_dictionary(words: Iterable[str]) -> Dictionary:
    frequencies = dict.fromkeys(filter(None, map(str.strip, words)))
    if (chars := sum(map(len, frequencies))) > MAX_USER_WORDS_CHARS:
        raise InvalidInputError(
            f"the user words hold {chars:,} characters, and the limit is "
            f"{MAX_USER_WORDS_CHARS:,}; put them in a dictionary on the server"
        )
    if (longest := max(map(len, frequencies), default=0)) > MAX_WORD_CHARS:
        raise InvalidInputError(
            f"a user word has {longest:,} characters, and the limit is {MAX_WORD_CHARS}"
        )
    return Dictionary(frequencies, forced=True)


def read_entries(path: Path, encoding: str | None = None) -> Iterator[Entry]:
    """Yield the entries of a file that has `word [frequency] [tag]` on each line."""
    for number, line in enumerate(read_lines(path, encoding), start=1):
        if plain := _PLAIN_LINE.fullmatch(line):
            yield Entry(plain[1], int(plain[2]), plain[3])
        elif line.strip(",;").strip():
            try:
                yield _parse_entry(line.lstrip())
            except ValueError as error:
                raise InvalidInputError(f"{path}:{number}: {error}") from None


def _parse_entry(line: str) -> Entry:
    too_long = f"a word may have {MAX_WORD_CHARS} characters at most; put one on each line"
    if len(line.rstrip()) > _MAX_LINE_CHARS:
        raise ValueError(too_long)
    for form in _LINE_FORMS:
        if match := form.fullmatch(line):
            break
    else:
        raise ValueError("expected `word [frequency] [tag]`, with a whole number as the frequency")
    fields = match.groupdict()
    word, frequency = " ".join(fields["word"].split()), fields.get("frequency")
    if len(word) > MAX_WORD_CHARS:
        raise ValueError(too_long)
    if frequency and not frequency.isdecimal():
        raise ValueError(f"the frequency must be a whole number, not {frequency}")
    return Entry(word, int(frequency) if frequency else None, fields.get("tag"))
