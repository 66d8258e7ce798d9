"""`rnnserve evaluate`."""

from collections.abc import Mapping
from pathlib import Path

import click

from rnnserve_cli import options
from rnnserve_cli.lines import json_line
from rnnserve_cli.options import INPUT_FILE

_data = click.argument("data", nargs=-1, required=True, type=INPUT_FILE)


@click.group()
def evaluate() -> None:
    """Score a model on data that has the right answers."""


@evaluate.command()
@_data
@click.option("--model", metavar="NAME|DIR", help="A model's name, a bundle's folder, or jieba.")
@click.option(
    "--known-words",
    type=INPUT_FILE,
    help="The training corpus or its word list. Adds the recall of the words outside it.",
)
@options.as_json
@options.encoding
def segmenter(
    data: tuple[Path, ...],
    model: str | None,
    known_words: Path | None,
    as_json: bool,
    encoding: str | None,
) -> None:
    """Print word F1, precision and recall on each file of DATA, which is segmented text."""
    from rnnserve_models.segmenter.corpus import read_corpus
    from rnnserve_models.segmenter.pipeline import load_engine
    from rnnserve_models.segmenter.scoring import score_engine
    from rnnserve_models.textfile import read_lines

    engine = load_engine(model)
    known = None
    if known_words:
        known = {word for line in read_lines(known_words, encoding) for word in line.split()}
    for path in data:
        _show(path, score_engine(engine, read_corpus(path, encoding), known), as_json)


def _show(path: Path, scores: Mapping[str, float], as_json: bool) -> None:
    if as_json:
        click.echo(json_line({"file": str(path), **scores}))
    else:
        click.echo(f"{path}: {', '.join(f'{name} {value}' for name, value in scores.items())}")
