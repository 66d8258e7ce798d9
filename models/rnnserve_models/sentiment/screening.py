"""What a rule can settle before the network is asked: placeholders, junk and other languages."""

import re
from functools import reduce
from typing import NamedTuple, Self

import regex

_HAN = "\u2e80-\u2fdf\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_KANA_AND_HANGUL = "\u3041-\u3096\u30a1-\u30fa\uac00-\ud7a3"
_HANZI = re.compile(f"[{_HAN}]+")
_SYLLABLE = re.compile(f"[{_KANA_AND_HANGUL}]")
_LETTER = re.compile(rf"[^\W\d_{_HAN}]")
_EMOJI = regex.compile(r"\p{Extended_Pictographic}")
# Against one hanzi. Chinese has many Latin names in it, but hardly any kana, which Japanese has.
_LETTER_WEIGHT, _SYLLABLE_WEIGHT = 0.25, 3
_FREE_WEIGHT = 2
_PIECE_CHARS = 1 << 16  # The patterns make a string of every match, at 80 bytes each.

_MAX_PLACEHOLDER_CHARS = 48
_PUNCTUATION = re.compile(r"[\W_]+")
_SIMPLIFIED = str.maketrans(
    "戶沒寫評價論該買時統認內暫無點給動這個覺錯為與",
    "户没写评价论该买时统认内暂无点给动这个觉错为与",
)
_PLACEHOLDER = re.compile(
    r"""
      (?:\d+天内)?(?:[此该]?(?:用户|买家|顾客|会员)|评价方|您)(?:\d+天内|超时|暂时?|还)?(?:没有?|未)(?:及时)?
      (?:填写|[做作给]出|进行|发表|留下|写)?(?:任何)?(?:文字)?(?:评[价论语]|点评|内容)+
      (?:(?:系统)?(?:默认|自动)(?:为|给[予出])?(?:好评|评[价论]))?
    | (?:系统)?(?:默认|自动)(?:好评|评[价论]) | [此该]用户觉得商品.{1,4}给出了.星好评
    | (?:暂?无|没有|未填写)(?:文字)?(?:评[价论]|内容)+ | 暂?无 | null | none | nan? | ([a-z])\1{2,}
    """,
    re.VERBOSE | re.IGNORECASE,
)
_SUSPECT = re.compile(f"[评評无無容]|{_LETTER.pattern}")  # Every placeholder has one of these.


class Screen(NamedTuple):
    """A summary of a text so far, which does not depend on where its pieces were cut."""

    hanzi: int = 0
    foreign: float = 0
    has_emoji: bool = False
    opening: str = ""

    def then(self, piece: str) -> Self:
        if len(piece) > _PIECE_CHARS:
            starts = range(0, len(piece), _PIECE_CHARS)
            return reduce(type(self).then, (piece[at : at + _PIECE_CHARS] for at in starts), self)
        rest = _HANZI.sub("", piece)
        hanzi, foreign = self.hanzi + len(piece) - len(rest), self.foreign
        if letters := len(_LETTER.findall(rest)):
            syllables = len(_SYLLABLE.findall(rest))
            foreign += _LETTER_WEIGHT * (letters - syllables) + _SYLLABLE_WEIGHT * syllables
        has_emoji = not hanzi and (self.has_emoji or bool(_EMOJI.search(piece)))
        opening = (self.opening + piece[: _MAX_PLACEHOLDER_CHARS + 1])[: _MAX_PLACEHOLDER_CHARS + 1]
        return type(self)(hanzi, foreign, has_emoji, opening)

    @property
    def is_empty(self) -> bool:
        if not (self.hanzi or self.foreign):
            return not self.has_emoji
        return len(self.opening) <= _MAX_PLACEHOLDER_CHARS and bool(
            _PLACEHOLDER.fullmatch(_PUNCTUATION.sub("", self.opening).translate(_SIMPLIFIED))
        )

    @property
    def is_foreign(self) -> bool:
        if not self.hanzi:
            return bool(self.foreign) or self.has_emoji
        return self.foreign > self.hanzi + _FREE_WEIGHT


def is_ordinary(text: str) -> bool:
    """Return whether a text is surely neither empty nor foreign. It is quicker than a `Screen`."""
    return not _SUSPECT.search(text) and bool(_HANZI.search(text))


def is_empty(text: str) -> bool:
    """Return whether a text is a shop's placeholder for a review, or only digits and marks."""
    return not is_ordinary(text) and Screen().then(text).is_empty
