"""The segmenter's commands."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise
from operator import attrgetter
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from rnnserve import Error, Segmentation
from rnnserve.types import MODES, unwrap
from rnnserve_cli import evaluation, options, remote, training
from rnnserve_cli.comparison import Change, Comparison, Side
from rnnserve_cli.lines import Texts, View, text_command
from rnnserve_cli.tasks.task import Task
from rnnserve_models.outputs import write_file
from rnnserve_models.readers.textfile import read_lines
from rnnserve_models.training.report import Report

_SHOWN_WORDS = 20

join_names = click.option(
    "--join-names", is_flag=True, help="Make one word of a surname and its given name."
)


@text_command
@options.user_words
@click.option("--separator", default=" ", show_default="a space", help="What goes between words.")
@click.option(
    "--probabilities", is_flag=True, help="Add B, M, E and S to the JSON. Implies --json."
)
@click.option("--tags", is_flag=True, help="Add each word's part of speech, as word/tag.")
@join_names
@click.option(
    "--mode",
    type=click.Choice(list(MODES)),
    default="words",
    help="search prints the tokens for an index, and full adds every dictionary word. query prints "
    "those to look for, and coarse keeps names and terms whole.",
)
@click.option(
    "--normalize", is_flag=True, help="Print tokens in lower case, half width and Simplified."
)
@click.option(
    "--synonyms",
    metavar="FILE|NAME",
    type=options.INPUT_OR_NAME,
    multiple=True,
    help="A file in Solr's format, or with --target, a name on the server. Repeatable.",
)
@click.option("--stop-words", type=options.INPUT_FILE, help="Words to leave out, one on each line.")
@click.option("--builtin-stop-words", is_flag=True, help="Leave out function words.")
@click.option("--pinyin", is_flag=True, help="Add each token's pinyin.")
@click.option("--initials", is_flag=True, help="Add the first letters of its syllables.")
@click.option("--fingerprint", help="Fail rather than cut differently from this fingerprint says.")
def segment(
    texts: Texts,
    target: remote.Target | None,
    model: str | None,
    dictionaries: tuple[str, ...],
    separator: str,
    normalize: bool,
    stop_words: Path | None,
    **flags: Any,
) -> None:
    """Cut each line of FILES, or of standard input, into words. --model may also be jieba.

    Plain output leaves whitespace out; --json keeps every character, and adds spans.
    """
    texts = replace(texts, as_json=texts.as_json or flags["probabilities"])
    if flags["tags"] and flags["mode"] != "words" and not texts.as_json:
        raise click.UsageError("--tags with --mode needs --json")
    if normalize and flags["mode"] == "words":
        raise click.UsageError("--normalize needs a --mode that has tokens, such as query")
    flags["stop_words"] = list(read_lines(stop_words, texts.encoding)) if stop_words else []
    text = partial(_text, separator, normalize)
    view = View("segmentation", _fields, text, {"words": text})
    texts.answer(open_segmenter(target, model, dictionaries, texts.encoding, **flags), view)


@click.command()
@click.argument("corpus", nargs=-1, required=True, type=options.INPUT_FILE_OR_STDIN)
@click.option("--column", metavar="HEADER|N", help="Read this column of each table.")
@click.option("--out", type=options.OUTPUT_FILE, help="The dictionary.  [default: print it]")
@click.option("--top", type=click.IntRange(0), default=2000, help="The most words; 0 for all.")
@click.option("--min-count", type=click.IntRange(2), default=3, help="How often a word must occur.")
@options.several(options.model, options.encoding)
def discover(
    corpus: tuple[Path, ...],
    column: str | None,
    out: Path | None,
    top: int,
    min_count: int,
    model: str | None,
    encoding: str | None,
) -> None:
    """Find the words of CORPUS, which is raw text, that the segmenter does not know.

    It writes a dictionary of hints, the best first, with an example of each word to review.
    """
    from rnnserve_models.segmenter import Segmenter
    from rnnserve_models.segmenter.dictionaries import discovery

    lines = (line for path in corpus for line in _corpus_lines(path, column, encoding))
    progress = tqdm(lines, unit=" lines", leave=False, disable=None)
    found = discovery.discover(Segmenter.load(model or Segmenter.TASK), progress, min_count)
    entries = [each.entry() for each in found[: top or None]]
    if out:
        write_file(out, "".join(entries).encode())
        click.echo("".join(entries[:_SHOWN_WORDS]), nl=False, err=True)
    else:
        click.echo("".join(entries), nl=False)
    click.echo(f"Found {len(found):,} new words, and wrote {len(entries):,}.", err=True)


@training.command("segmenter")
@training.text_model
@click.option(
    "--embedding-size",
    type=click.IntRange(1, 1024),
    help="The size of a character's vector. Smaller is faster.  [default: 32]",
)
@training.auxiliary("A corpus that follows another standard, to learn from too.")
@click.option(
    "--partial",
    multiple=True,
    type=options.INPUT_FILE,
    help="Text of which only some cuts are known, as in 在|京-东|买 的. Repeatable.",
)
@click.option(
    "--lexicon",
    "word_lists",
    multiple=True,
    type=options.INPUT_FILE,
    help="Words in jieba's format, as features beside jieba's own. Repeatable.",
)
def train(config: training.Config, **flags: Any) -> training.Trained:
    """Train a segmenter on DATA: a sentence on each line, with spaces between words."""
    from rnnserve_export.segmenter import workflow

    return workflow.train(config, **flags)


@training.command("tags", base_task="segmenter")
@click.option(
    "--from", "base", metavar="NAME|DIR", default="segmenter", help="The segmenter to add them to."
)
def train_tags(config: training.Config) -> training.Trained:
    """Give a segmenter parts of speech from DATA: a sentence on each line, in word/tag form."""
    from rnnserve_export.tags import workflow

    return workflow.train(config)


@evaluation.command("segmenter", evaluation.Measure("F1", ["f1"]))
@click.option(
    "--known-words",
    type=options.INPUT_FILE,
    help="The training corpus or its word list. Adds the recall of the words outside it.",
)
def evaluate(
    data: tuple[Path, ...],
    target: remote.Target | None,
    model: str | None,
    encoding: str | None,
    known_words: Path | None,
) -> evaluation.Reports:
    """Print word F1, precision and recall on each file of DATA, which is segmented text.

    --model may also be jieba.
    """
    from rnnserve_models.segmenter.training.corpus import read_corpus
    from rnnserve_models.segmenter.training.scoring import score_words

    many, known = open_segmenter(target, model, (), encoding), None
    if known_words:
        known = {word for line in read_lines(known_words, encoding) for word in line.split()}
    for path in data:
        gold = read_corpus(path, encoding)
        found = (unwrap(result).words for result in many(map("".join, gold)))
        yield path, Report(score_words(gold, found, known))


def needs_no_bundle(model: str) -> bool:
    """Return whether a side of `rnnserve diff` is jieba or a dictionary."""
    return model == "jieba" or _is_dictionary(model)


def open_segmenter(
    target: remote.Target | None,
    model: str | None,
    dictionaries: tuple[str, ...],
    encoding: str | None,
    synonyms: tuple[str, ...] = (),
    **flags: Any,
) -> Callable[[Iterable[str]], Iterable[Segmentation | Error]]:
    if target:
        many = partial(target.client.segment_many, model=model, on_error="yield")
        return partial(many, dictionaries=dictionaries, synonyms=synonyms, **flags)
    from rnnserve_models.segmenter import Dictionary, Synonyms
    from rnnserve_models.segmenter.pipeline import load_engine

    files = [Dictionary.read(path, encoding) for path in dictionaries]
    rules = [Synonyms.read(path, encoding) for path in synonyms]
    return partial(load_engine(model).segment_many, dictionaries=files, synonyms=rules, **flags)


def _corpus_lines(path: Path, column: str | None, encoding: str | None) -> Iterator[str]:
    if column is None:
        yield from read_lines(path, encoding)
        return
    from rnnserve_cli.tables.table import open_table

    with open_table(path, encoding, column) as table:
        yield from (text for block in table.blocks(shows_progress=False) for _, text in block)


def _text(separator: str, normalize: bool, result: Segmentation) -> str:
    if result.tags:
        tagged = zip(result.words, result.tags, strict=True)
        return separator.join([f"{word}/{tag}" for word, tag in tagged if not word.isspace()])
    words = result.words
    if result.tokens is not None:
        words = [
            t.text if t.kind == "text" and not normalize else t.normalized for t in result.tokens
        ]
    return separator.join([word for word in words if not word.isspace()])


def _fields(result: Segmentation) -> dict[str, Any]:
    fields: dict[str, Any] = {"words": result.words, "spans": result.spans}
    if result.probabilities is not None:
        fields["probabilities"] = [[round(p, 4) for p in tags] for tags in result.probabilities]
    if result.tags is not None:
        fields["tags"] = result.tags
    if result.tokens is not None:
        fields["tokens"] = [token._asdict() for token in result.tokens]
        fields["fingerprint"] = result.fingerprint
    return fields


def _changes(old: Segmentation, new: Segmentation) -> Iterator[Change]:
    """Yield both cuts of each stretch that differs, or else each token that only one side has."""
    if old.ends != new.ends:
        shared = set(old.ends) & set(new.ends)
        stretches = (_stretches(side, shared) for side in (old, new))
        yield from ((was, now) for was, now in zip(*stretches, strict=True) if was != now)
    elif old.tokens and new.tokens:
        yield from (((token.text,), ()) for token in sorted({*old.tokens} - {*new.tokens}))
        yield from (((), (token.text,)) for token in sorted({*new.tokens} - {*old.tokens}))


def _stretches(result: Segmentation, borders: set[int]) -> Iterator[tuple[str, ...]]:
    lasts = [number for number, end in enumerate(result.ends, start=1) if end in borders]
    return (tuple(result.words[first:last]) for first, last in pairwise([0, *lasts]))


def _is_dictionary(model: str) -> bool:
    return Path(model).is_file() and Path(model).suffix != ".onnx"


def _open_side(side: Side) -> Callable[[Iterable[str]], Iterable[Segmentation | Error]]:
    is_dictionary = not side.target and _is_dictionary(side.model)
    return open_segmenter(
        side.target,
        None if is_dictionary else side.model,
        (side.model, *side.dictionaries) if is_dictionary else side.dictionaries,
        side.encoding,
        join_names=side.join_names,
        mode=side.mode,
    )


TASK = Task(
    "segmenter",
    [segment, discover],
    [train, train_tags],
    evaluate,
    Comparison(_open_side, _changes, "lines are cut", fingerprint=attrgetter("fingerprint")),
    text_method="segment",
)
