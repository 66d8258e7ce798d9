"""The text classifier's commands."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any

import click

from rnnserve import Sentiment
from rnnserve_cli import evaluation, options, training
from rnnserve_cli.comparison import Comparison, whole
from rnnserve_cli.lines import Columns, Many, Texts, View, text_command
from rnnserve_cli.remote import Target
from rnnserve_cli.tasks import sentiment_trace as trace
from rnnserve_cli.tasks.task import Task
from rnnserve_models.training.report import Report

_COLUMNS: Columns[Sentiment] = {
    "sentiment": lambda result: result.label,
    "confidence": lambda result: round(max(result.scores.values()), 4),
}


def _read_renamings(
    _context: click.Context, _option: click.Parameter, pairs: tuple[str, ...]
) -> dict[str, str]:
    parts = [pair.partition("=") for pair in pairs]
    if not all(old.strip() and new.strip() for old, _, new in parts):
        raise click.BadParameter("write OLD=NEW, as in 1=positive")
    return {old: new for old, _, new in parts}


_table_format = options.several(
    click.option("--text-column", metavar="HEADER|N", help="[default: found by its header]"),
    click.option("--label-column", metavar="HEADER|N", help="[default: found by its header]"),
    click.option(
        "--rename-label",
        "renamed",
        metavar="OLD=NEW",
        multiple=True,
        callback=_read_renamings,
        help="Read one label as another. Repeatable.",
    ),
)


@text_command
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    default=0,
    help='Below this probability, the label is "uncertain".',
)
@click.option("--clauses", is_flag=True, help="Label each clause too.")
@click.option("--trace", "traced", is_flag=True, help="Draw the running score under each word.")
def sentiment(
    texts: Texts,
    target: Target | None,
    model: str | None,
    traced: bool,
    clauses: bool,
    **flags: Any,
) -> None:
    """Label each line of FILES, or of standard input. A blank line stays blank.

    Plain output is the label, a tab, and the probability of the likeliest label. With
    --clauses, each clause follows as LABEL:TEXT, after a tab.
    """
    if traced and clauses:
        raise click.UsageError("give --trace or --clauses, not both")
    if not traced:
        classify = open_classifier(target, model, clauses=clauses, **flags)
        columns = {**_COLUMNS, "clauses": lambda result: " | ".join(_clauses(result))}
        texts.answer(
            partial(_around_blanks, classify),
            View("sentiment", _fields, _text, columns if clauses else _COLUMNS),
        )
    elif texts.column is None or texts.as_json:
        tracer = trace.open_tracer(target, model, **flags)
        view = View("sentiment", trace.fields, trace.draw, {})
        texts.answer(partial(_around_blanks, tracer), view)
    else:
        raise click.UsageError("--trace with --column needs --json")


@training.command("sentiment")
@training.text_model
@training.auxiliary("Made-up or repetitive rows, to learn from without counting their n-grams.")
@click.option(
    "--prior",
    "priors",
    type=(str, click.FloatRange(0.001, 1000)),
    metavar="LABEL FACTOR",
    multiple=True,
    help="Multiply a label's odds, to give it more or less often. Repeatable.",
)
@click.option(
    "--lexicon",
    type=options.INPUT_FILE,
    help="A table of words and scores, such as how positive each is. DATA need not have them.",
)
@click.option(
    "--domains",
    is_flag=True,
    help="Each file of DATA is another kind of text, in which a word may count differently.",
)
@_table_format
def train(
    config: training.Config,
    auxiliary: tuple[Path, ...],
    priors: tuple[tuple[str, float], ...],
    lexicon: Path | None,
    domains: bool,
    **table: Any,
) -> training.Trained:
    """Train a classifier on DATA: texts and their labels, as CSV, TSV, JSON lines or xlsx."""
    from rnnserve_export.sentiment import workflow
    from rnnserve_models.sentiment.training.dataset import TableFormat

    return workflow.train(config, TableFormat(**table), auxiliary, dict(priors), lexicon, domains)


@evaluation.command("sentiment", evaluation.Measure("accuracy", ["accuracy"]))
@_table_format
def evaluate(
    data: tuple[Path, ...],
    target: Target | None,
    model: str | None,
    encoding: str | None,
    **table: Any,
) -> evaluation.Reports:
    """Print accuracy, each label's F1 and the confusion matrix on each table in DATA."""
    from rnnserve_models.sentiment import Classifier
    from rnnserve_models.sentiment.training.dataset import TableFormat, label_indices, read_examples
    from rnnserve_models.sentiment.training.scoring import assess, assess_results

    score: Callable[[list[str], Any], Report]
    if target:
        labels: Sequence[str] = sorted(target.client.sentiment("好", model=model).scores)
        many = partial(target.client.sentiment_many, model=model)

        def score(texts: list[str], gold: Any) -> Report:
            return assess_results(labels, many(texts), gold)
    else:
        classifier = Classifier.load(model or Classifier.TASK)
        labels, score = classifier.labels, partial(assess, classifier)
    for path in data:
        examples = read_examples(path, TableFormat(**table), encoding, labels)
        yield path, score([example.text for example in examples], label_indices(examples, labels))


def open_classifier(target: Target | None, model: str | None, **flags: Any) -> Many[Sentiment]:
    if target:
        return partial(target.client.sentiment_many, model=model, on_error="yield", **flags)
    from rnnserve_models.sentiment import Classifier

    return partial(Classifier.load(model or Classifier.TASK).sentiment_many, **flags)


def _around_blanks(many: Many[Any], lines: list[str]) -> Iterator[Any]:
    outcomes = iter(many([line for line in lines if line.strip()]))
    return (next(outcomes) if line.strip() else None for line in lines)


def _fields(result: Sentiment) -> dict[str, Any]:
    fields: dict[str, Any] = {"label": result.label, "scores": trace.rounded(result.scores)}
    if result.clauses is not None:
        fields["clauses"] = [
            each._asdict() | {"confidence": round(each.confidence, 4)} for each in result.clauses
        ]
    return fields


def _text(result: Sentiment) -> str:
    return "\t".join([result.label, f"{max(result.scores.values()):.4f}", *_clauses(result)])


def _clauses(result: Sentiment) -> list[str]:
    return [f"{clause.label}:{clause.text}" for clause in result.clauses or ()]


TASK = Task(
    "sentiment",
    [sentiment],
    [train],
    evaluate,
    Comparison(
        lambda side: open_classifier(side.target, side.model),
        whole(attrgetter("label")),
        "lines are labelled",
    ),
    text_method="sentiment",
)
