"""A tokenizer's own words, in layers, so that adding one does not send them all again."""

import hashlib
import threading
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from rnnserve import InvalidInputError
from rnnserve.types import check_text, check_word
from rnnserve.v1.segmenter_pb2 import WordList

# A tier that outgrows its size moves into the next, so a word is sent a few dozen times in all.
_TIER_SIZES = 16, 256, 4096, 65_536
AMPLE_FREQUENCY = 1000  # which makes the strongest hint
_MAX_FREQUENCY = 2**63


class Word(NamedTuple):
    frequency: int | None
    """With 0, it is never one word."""
    tag: str | None = None
    places: tuple[int, ...] = ()
    """Where to cut it then."""


class Layer:
    """Words that no longer change, in the form that is sent."""

    def __init__(self, words: dict[str, Word]) -> None:
        hints = {text: word for text, word in words.items() if word.frequency != 0}
        message = WordList(
            words=hints,
            frequencies=[min(word.frequency or 0, _MAX_FREQUENCY) for word in hints.values()],
            tags=[word.tag or "" for word in hints.values()],
        )
        for text in sorted(words.keys() - hints.keys()):
            message.splits.add(word=text, places=words[text].places)
        self.content = message.SerializeToString()
        self.sha256 = hashlib.sha256(self.content).digest()


class _Tier:
    def __init__(self) -> None:
        self.words: dict[str, Word] = {}
        self.layer: Layer | None = None


class Words:
    """Threads may share it, and it pickles."""

    def __init__(self, tier_sizes: Sequence[int] = _TIER_SIZES) -> None:
        self._lock = threading.Lock()
        self._sizes = tier_sizes
        self._tiers = [_Tier() for _ in range(len(tier_sizes) + 1)]  # the newest first
        self._layers: list[Layer] | None = []

    def __reduce__(self) -> tuple[Any, ...]:
        """As the layers' bytes: a process pool pickles it for each task, and those copy fast."""
        with self._lock:
            self._build_layers()
            return _restore, (
                self._sizes,
                [t.layer.content if t.layer else b"" for t in self._tiers],
            )

    def __iter__(self) -> Iterator[str]:
        return iter([text for tier in self._tiers for text in tier.words.copy()])

    def get(self, text: str) -> Word | None:
        for tier in self._tiers:
            if word := tier.words.get(text):
                return word
        return None

    def update(self, words: Iterable[tuple[str, Word]]) -> None:
        checked = [(_checked(text.strip(), word), word) for text, word in words if text.strip()]
        with self._lock:
            newest, *older = self._tiers
            for text, word in checked:
                if earlier := self.get(text):
                    word = word._replace(tag=word.tag or earlier.tag)
                    if word == earlier:
                        continue
                    # A newer word hides an older hint, but an older split would overrule it.
                    for tier in older if word.frequency != 0 else ():
                        if tier.words.get(text, word).frequency == 0:
                            del tier.words[text]
                            tier.layer = None
                newest.words[text] = word
                newest.layer = self._layers = None

    def layers(self) -> list[Layer]:
        if (layers := self._layers) is not None:
            return layers
        with self._lock:
            return self._build_layers() if self._layers is None else self._layers

    def _build_layers(self) -> list[Layer]:
        for size, (tier, older) in zip(self._sizes, pairwise(self._tiers), strict=True):
            if len(tier.words) > size:
                older.words.update(tier.words)
                tier.words, tier.layer, older.layer = {}, None, None
        for tier in self._tiers:
            tier.layer = tier.layer or (Layer(tier.words) if tier.words else None)
        self._layers = [tier.layer for tier in self._tiers if tier.layer]
        return self._layers


def _restore(sizes: Sequence[int], contents: list[bytes]) -> Words:
    restored = Words(sizes)
    for tier, content in zip(restored._tiers, contents, strict=True):
        if content:
            words, tier.layer = _read_layer(content)
            tier.words = words.copy()
    restored._build_layers()
    return restored


@lru_cache(maxsize=8)  # The same layer again is not compiled again.
def _read_layer(content: bytes) -> tuple[dict[str, Word], Layer]:
    message = WordList.FromString(content)
    columns = zip(message.words, message.frequencies, message.tags, strict=True)
    words = {text: Word(frequency or None, tag or None) for text, frequency, tag in columns}
    words |= {split.word: Word(0, places=tuple(split.places)) for split in message.splits}
    return words, Layer(words)


def _checked(text: str, word: Word) -> str:
    if word.frequency is not None and word.frequency < 0:
        raise InvalidInputError(f"the frequency of {text!r} is negative")
    return check_word(check_text(text, "a word"))
