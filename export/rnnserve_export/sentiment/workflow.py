"""The steps of `rnnserve train sentiment`, and of `rnnserve export` after it."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import torch

from rnnserve import InvalidInputError
from rnnserve_export.bundling import write_bundle
from rnnserve_export.config import TrainingConfig, hold_out
from rnnserve_export.sentiment.graph import export_reader
from rnnserve_export.weights import read_weights
from rnnserve_models.runtime.bundle import GRAPH, VOCABULARY, Bundle
from rnnserve_models.sentiment import Classifier
from rnnserve_models.sentiment.encoding import Vocabulary
from rnnserve_models.sentiment.screening import Screen
from rnnserve_models.sentiment.training.dataset import (
    Example,
    TableFormat,
    find_labels,
    label_indices,
    read_examples,
)
from rnnserve_models.sentiment.training.evidence import build_vocabulary, with_lexicon
from rnnserve_models.sentiment.training.lexicon import read_lexicon
from rnnserve_models.sentiment.training.network import Reader
from rnnserve_models.sentiment.training.scoring import assess
from rnnserve_models.sentiment.training.trainer import (
    Labelled,
    ReaderLesson,
    calibrate,
    class_weights,
    find_domains,
)
from rnnserve_models.training.checkpoint import Checkpoint
from rnnserve_models.training.loop import Tuning, find_device, fit
from rnnserve_models.training.recipe import Recipe
from rnnserve_models.training.report import Report

DEFAULTS = Recipe(width=48, epochs=8, learning_rate=0.004)

_FINE_TUNING = DEFAULTS.model_copy(update={"learning_rate": 0.002})
_TUNING = Tuning(weight_decay=0.05)
_MIN_LEARNED_SHARE = 0.02  # of the texts, for a language other than Chinese


def train(
    config: TrainingConfig,
    table: TableFormat,
    auxiliary: Sequence[Path],
    priors: Mapping[str, float],
    word_list: Path | None,
    by_domain: bool,
) -> Checkpoint:
    device = find_device(config.device)
    base = config.base
    if base and (word_list or by_domain):
        flag = "--lexicon" if word_list else "--domains"
        raise InvalidInputError(f"--from keeps the model's evidence, so leave {flag} out")
    lexicon = read_lexicon(word_list, config.encoding) if word_list else None
    recipe = config.recipe(_FINE_TUNING if base else DEFAULTS)
    vocabulary = base.parse(VOCABULARY, Vocabulary.from_bytes) if base else None
    known_labels = vocabulary.labels if vocabulary else []
    labels, main, dev = _read_split(config, table, known_labels, recipe.seed)
    if not set(priors) <= set(labels):
        raise InvalidInputError(f"--prior must name one of the labels: {', '.join(labels)}")
    others = [read_examples(path, table, config.encoding, labels) for path in auxiliary]
    sources = main + _labelled(others, labels)
    domains = find_domains(main) if by_domain else []
    if by_domain and len(domains) < 2:
        raise InvalidInputError("--domains needs two files or more, each with several labels")

    texts = [text for source in main for text in source.texts]
    foreign = sum(Screen().then(text).is_foreign for text in texts) / len(texts)

    torch.manual_seed(recipe.seed)
    if base and vocabulary:
        reader = _relabelled(base, recipe, vocabulary, labels)
        vocabulary, counts = replace(vocabulary, labels=labels), None
    else:
        weights = class_weights(main, len(labels))
        vocabulary, counts = build_vocabulary(labels, texts, weights, domains)
        if lexicon:
            vocabulary, counts = with_lexicon(vocabulary, counts, lexicon)
        reader = Reader(recipe, vocabulary, len(domains))
        config.apply_vectors(reader.chars, vocabulary.char_ids)
    vocabulary = replace(vocabulary, chinese_only=foreign < _MIN_LEARNED_SHARE)

    reading = asdict(table) | {"priors": priors, "domains": by_domain}
    more_data = {"auxiliary": auxiliary, "lexicon": [word_list] if word_list else []}
    checkpoint = config.begin(Classifier.TASK, recipe, reading, **more_data)
    checkpoint.write(VOCABULARY, vocabulary.to_bytes())
    checkpoint.write_dev([(s.texts, s.labels.tolist()) for s in dev])
    lesson = ReaderLesson(reader, vocabulary, counts, sources, domains, dev, device)
    fit(lesson, checkpoint, _TUNING)
    return checkpoint


def export(checkpoint: Checkpoint, out: Path) -> Report:
    packed = checkpoint.read(VOCABULARY)
    vocabulary = Vocabulary.from_bytes(packed)
    reader = Reader(checkpoint.run.recipe, vocabulary)
    best = checkpoint.trained().best
    reader.load_state_dict({name: best[name] for name in reader.state_dict()})
    dev = [Labelled(texts, np.array(labels)) for texts, labels in checkpoint.read_dev()]
    calibrate(reader, vocabulary, dev)
    priors = checkpoint.run.reading.get("priors", {})
    reader.scale_odds(torch.tensor([float(priors.get(label, 1)) for label in vocabulary.labels]))

    def evaluate(bundle: Bundle) -> Report:
        texts = [text for source in dev for text in source.texts]
        gold = np.concatenate([source.labels for source in dev])
        return assess(Classifier(bundle), texts, gold)

    return write_bundle(
        out, checkpoint, {GRAPH: export_reader(reader, vocabulary), VOCABULARY: packed}, evaluate
    )


def _read_split(
    config: TrainingConfig, table: TableFormat, known_labels: Sequence[str], seed: int
) -> tuple[list[str], list[Labelled], list[Labelled]]:
    main, dev = (
        [read_examples(path, table, config.encoding, known_labels) for path in paths]
        for paths in (config.data, config.dev)
    )
    examples = [example for source in main for example in source]
    labels = find_labels(examples, known_labels)
    if not dev:
        held = _dev_texts(examples, labels, seed)
        dev = [[example for example in examples if example.text in held]]
        main = [[example for example in source if example.text not in held] for source in main]
    return labels, _labelled(main, labels), _labelled(dev, labels)


def _labelled(sources: list[list[Example]], labels: list[str]) -> list[Labelled]:
    return [
        Labelled([example.text for example in source], np.array(label_indices(source, labels)))
        for source in sources
        if source
    ]


def _dev_texts(examples: list[Example], labels: list[str], seed: int) -> set[str]:
    """Draw a share of each label's texts. All copies of a text go to the same side."""
    texts: list[dict[str, None]] = [{} for _ in labels]
    for example, label in zip(examples, label_indices(examples, labels), strict=True):
        texts[label][example.text] = None
    held = {text for own in texts if len(own) > 1 for text in hold_out(list(own), seed)[1]}
    if not held or held >= {example.text for example in examples}:
        raise InvalidInputError("the data has too few different texts to hold some out for dev")
    return held


def _relabelled(base: Bundle, recipe: Recipe, vocabulary: Vocabulary, labels: list[str]) -> Reader:
    """Return the base's network, with new output layers if the labels are not its own."""
    original = Reader(recipe, vocabulary)
    read_weights(original, base.read(GRAPH))
    if labels == vocabulary.labels:
        return original
    print(
        f"The base's labels are {', '.join(vocabulary.labels)}, so a new output layer is learned "
        f"for {', '.join(labels)}. If they mean the same, map them with --rename-label.",
        file=sys.stderr,
    )
    reader = Reader(recipe, replace(vocabulary, labels=labels))
    outputs = ("recurrent.output.", "highlights.", "running.", "temperatures")
    shared = {
        name: weight
        for name, weight in original.state_dict().items()
        if not name.startswith(outputs) and ".feedback." not in name
    }
    reader.load_state_dict(shared, strict=False)
    return reader
