"""The speeds that rnnserve means to reach, and the table that says whether it does."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks import markdown


@dataclass(frozen=True)
class Mark:
    """A measured figure. With neither `floor` nor `ceiling`, it is only reported."""

    what: str
    measured: float
    wording: str
    """Formats the figure and its bounds alike, as in "{:.1f}× jieba"."""
    floor: float | None = None
    ceiling: float | None = None
    aim: float | None = None

    @property
    def met(self) -> bool | None:
        if self.floor is not None:
            return self.measured >= self.floor
        return None if self.ceiling is None else self.measured <= self.ceiling


@dataclass(frozen=True)
class Report:
    markdown: str
    marks: Sequence[Mark] = ()
    charts: Mapping[str, Callable[[Path], None]] = field(default_factory=dict)
    """By file name, what draws each."""


def table(marks: Iterable[Mark]) -> str:
    header = "What", "Measured", "Floor", "Met", "Aim"
    return markdown.section("Reach", markdown.table(header, map(_row, marks)))


def _row(mark: Mark) -> list[str]:
    show = mark.wording.format
    floor = "" if mark.floor is None else show(mark.floor)
    ceiling = "" if mark.ceiling is None else f"at most {show(mark.ceiling)}"
    aim = ""
    if mark.aim is not None:
        aim = f"{show(mark.aim)}: {'met' if mark.measured >= mark.aim else 'missed'}"
    verdict = {True: "met", False: "**missed**", None: ""}[mark.met]
    return [mark.what, show(mark.measured), floor or ceiling, verdict, aim]
