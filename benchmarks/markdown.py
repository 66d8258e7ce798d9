"""Writes results as Markdown."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import median


def section(title: str, *paragraphs: str) -> str:
    return "\n\n".join([f"### {title}", *filter(None, paragraphs)])


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The first column names the row, and the others hold figures."""
    alignment = ["---", *["---:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, alignment, *rows])


def spread(samples: Sequence[float], style: str) -> str:
    """Return "median (lowest to highest)", each in the format `style`."""
    return f"{median(samples):{style}} ({min(samples):{style}} to {max(samples):{style}})"


def spread_legend(rounds: int) -> str:
    return f"Median (range) of {rounds} {'round' if rounds == 1 else 'rounds'}."


def rate_table(subject: str, rates: Mapping[str, Sequence[float]], baseline: str) -> str:
    rows = (
        [name, spread(samples, ",.0f"), f"{median(samples) / median(rates[baseline]):.2f}×"]
        for name, samples in rates.items()
    )
    return table([subject, "Characters a second", f"Against {baseline}"], rows)
