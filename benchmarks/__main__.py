"""The command: `make bench DATA=/path/to/data ARGS="bulk unary --rounds 9"`."""

import sys
from collections.abc import Callable
from pathlib import Path

import click

import rnnserve
from benchmarks import machine
from benchmarks.run import BenchmarkError, Run
from benchmarks.segmenter import accuracy, bulk, scaling, startup, unary
from benchmarks.sentiment import accuracy as sentiment_accuracy
from benchmarks.sentiment import speed as sentiment_speed

SECTIONS: dict[str, Callable[[Run], str]] = {
    "accuracy": accuracy.report,
    "bulk": bulk.report,
    "unary": unary.report,
    "startup": startup.report,
    "scaling": scaling.report,
    "sentiment-accuracy": sentiment_accuracy.report,
    "sentiment-speed": sentiment_speed.report,
}


@click.command(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("sections", nargs=-1, type=click.Choice(list(SECTIONS)))
@click.option("--rounds", type=click.IntRange(1, 100), default=5, help="Timed rounds per figure.")
@click.option(
    "--seconds",
    type=click.FloatRange(0.1, 60),
    default=1.5,
    help="How long a load lasts in each round.",
)
def main(data: Path, sections: tuple[str, ...], rounds: int, seconds: float) -> None:
    """Run the named sections, or all of them, on the corpora under DATA."""
    run = Run(data, rounds, seconds, machine.choose_cores())
    machine.pin(run.cores.client)
    click.echo(machine.describe(run.cores))
    try:
        for name in sections or SECTIONS:
            click.echo(f"\n{SECTIONS[name](run)}")
    except (BenchmarkError, rnnserve.Error) as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main(prog_name="python -m benchmarks")
