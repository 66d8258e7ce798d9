"""Divides a text into the clauses that may each hold an opinion of their own."""

import re

from rnnserve import InvalidInputError

MAX_CLAUSED_CHARS = 200_000

_BREAK = re.compile(
    r"""
    (?: (?=[，。！!；;…~～\t\n\r,. \u3000但可]) | (?<=[？?]) )  # It spares most places the rest.
    (?:
      [，。！!；;…~～\t\n\r] | (?<!\d), | ,(?!\d) | (?<![a-zA-Z\d])\. | \.(?![a-zA-Z\d])
    | (?<=[？?]) (?![？?”’）)])
    | (?<=[^\x00-\x7f\u3000]) [ \u3000]++ (?=[^\x00-\x7f])
    | (?<=\w\w) (?<![不非]) (?=但是) | (?<=\w\w) (?<![很真太点些]) (?=可惜[^了的\W]\w)
    )
    """,
    re.VERBOSE,
)
_LETTER = re.compile(r"[^\W\d_]")


def clause_spans(text: str) -> list[tuple[int, int]]:
    """A clause has a letter. It keeps its question mark, and no other closing mark."""
    if len(text) > MAX_CLAUSED_CHARS:
        raise InvalidInputError(
            f"the text has {len(text):,} characters, and the limit for clauses is "
            f"{MAX_CLAUSED_CHARS:,}; split it"
        )
    edges = [0, *(edge for found in _BREAK.finditer(text) for edge in found.span()), len(text)]
    spans = []
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        if _LETTER.search(clause := text[start:end]):
            spans.append((end - len(clause.lstrip()), start + len(clause.rstrip())))
    return spans
