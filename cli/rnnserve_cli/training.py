"""`rnnserve train` and `rnnserve export`."""

from collections.abc import Callable
from functools import reduce
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rnnserve_cli import options
from rnnserve_cli.options import FOLDER, INPUT_FILE

if TYPE_CHECKING:
    from rnnserve_export.order import Order
    from rnnserve_models.checkpoint import Checkpoint

Command = Callable[..., None]

_COUNT = click.IntRange(min=1)
_out = click.option("--out", required=True, type=FOLDER, help="The folder for the bundle.")
_COMMON = [
    click.argument("data", nargs=-1, required=True, type=INPUT_FILE),
    _out,
    click.option(
        "--dev",
        multiple=True,
        type=INPUT_FILE,
        help="Data to choose the best epoch on. Repeatable.  [default: a tenth of DATA]",
    ),
    click.option("--name", help="The model's name in requests.  [default: the name of --out]"),
    click.option("--epochs", type=_COUNT, metavar="N", help="The most passes over the data."),
    click.option(
        "--patience", type=_COUNT, metavar="N", help="Stop after N epochs with no gain on dev."
    ),
    click.option("--width", type=click.IntRange(1, 1024), help="The recurrent state's size."),
    click.option("--learning-rate", type=click.FloatRange(0, 1, min_open=True), help="Adam's."),
    click.option("--seed", type=click.IntRange(0, 2**32), metavar="N", help="[default: 0]"),
    click.option(
        "--checkpoint", type=FOLDER, help="Where to save and resume.  [default: OUT.checkpoint]"
    ),
    click.option("--device", type=click.Choice(["cpu", "cuda"]), default="cpu"),
    click.option("--credit", default="not stated", help="Whose data it is, for the model card."),
    click.option("--terms", default="not stated", help="The data's terms, for the model card."),
    options.encoding,
]


def _common(command: Command) -> Command:
    return reduce(lambda decorated, option: option(decorated), reversed(_COMMON), command)


@click.group()
def train() -> None:
    """Train a model on your data, and write its bundle.

    If it is interrupted, the same command resumes it.
    """


@train.command()
@_common
@click.option(
    "--auxiliary",
    multiple=True,
    type=INPUT_FILE,
    help="A corpus that follows another standard, to learn from too. Repeatable.",
)
@click.option(
    "--lexicon",
    "word_lists",
    multiple=True,
    type=INPUT_FILE,
    help="Words in jieba's format, as features beside jieba's own. Repeatable.",
)
def segmenter(auxiliary: tuple[Path, ...], word_lists: tuple[Path, ...], **common: Any) -> None:
    """Train a segmenter on DATA: a sentence on each line, with spaces between words."""
    order = _order(common)
    from rnnserve_export.segmenter import workflow

    _export(workflow.train(order, auxiliary, word_lists), order.out)


@click.command()
@click.argument("checkpoint", type=click.Path(exists=True, file_okay=False, path_type=Path))
@_out
def export(checkpoint: Path, out: Path) -> None:
    """Write a bundle from the best epoch in a CHECKPOINT: the last step of train, alone."""
    _require_train_extra()
    from rnnserve_models.checkpoint import Checkpoint

    _export(Checkpoint.open(checkpoint), out)


def _order(flags: dict[str, Any]) -> "Order":
    _require_train_extra()
    from rnnserve_export.order import Order
    from rnnserve_models.recipe import Recipe

    chosen = {name: flags.pop(name, None) for name in Recipe.model_fields}
    return Order(**flags, settings={k: value for k, value in chosen.items() if value is not None})


def _export(checkpoint: "Checkpoint", out: Path) -> None:
    workflow = import_module(f"rnnserve_export.{checkpoint.run.task}.workflow")
    manifest = workflow.export(checkpoint, out).manifest
    click.echo(f"Wrote {manifest.name} {manifest.version} to {out}. On dev:")
    for measure, value in manifest.scores.items():
        click.echo(f"  {measure}: {value}")


def _require_train_extra() -> None:
    if missing := [name for name in ("torch", "onnx", "opencc") if not find_spec(name)]:
        raise click.ClickException(
            f"training needs {', '.join(missing)}; install rnnserve with its train extra, "
            "as in: pip install '.[train]'"
        )
