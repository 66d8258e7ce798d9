"""The segmenter's two networks, in ONNX Runtime and in the kernels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from rnnserve_models import kernels
from rnnserve_models.kernels.layers import linear, named_linear, recurrent
from rnnserve_models.runtime.backends import LSTM_OPERATORS, Backends
from rnnserve_models.runtime.bundle import GRAPH
from rnnserve_models.runtime.graphs import Floats, Graphs, Weights
from rnnserve_models.segmenter.encoding import Features, Ids, Vocabulary
from rnnserve_models.segmenter.rules import Rules, judge_runs
from rnnserve_models.segmenter.tags.encoding import (
    TAGS_GRAPH,
    TAGS_VOCABULARY,
    TagVocabulary,
    WordFeatures,
    in_rows,
    is_word,
    word_facts,
)
from rnnserve_models.segmenter.viterbi import TAGS, Scores
from rnnserve_models.text.ngrams import LENGTHS

Ends = Sequence[Sequence[int]]
"""Where the words of each row end."""
Tag = Callable[[Features], Scores]
"""Returns (batch, time, tags)."""
TagWords = Callable[[Features, Ends], Floats]
"""Returns (words, tags), for the words of all rows in turn."""

_PROBE_LENGTHS = np.array([200, 1, 2, 37], np.int32)


@dataclass(frozen=True)
class KernelTag:
    kernel: "kernels.native.Tagger"

    def __call__(self, features: Features) -> Scores:
        return self.kernel(*features)


@dataclass(frozen=True)
class KernelTagWords:
    kernel: "kernels.native.WordTagger"

    def __call__(self, features: Features, ends: Ends) -> Floats:
        return self.kernel(features.chars, features.ngrams, ends)


@dataclass
class TaggerBackends(Backends[Tag]):
    vocabulary: Vocabulary

    operators = LSTM_OPERATORS | {
        "Flatten",
        "Gemm",
        "Pad",
        "ReduceSum",
        "Reshape",
        "Shape",
        "Slice",
    }

    def in_onnx_runtime(self, graphs: Graphs) -> Tag:
        session = graphs.session(GRAPH)
        return lambda features: session.run(None, features._asdict())[0]

    def in_kernels(self, weights: Weights) -> Tag:
        classes = weights["attributes.weight"][self.vocabulary.class_attributes[1:]].sum(axis=1)
        ngrams = np.concatenate([weights["bigrams.weight"], classes])
        # (outputs, slots * size, taps) -> (slots, size, distance * outputs), nearest tap first
        context = weights["context.weight"][:, :, ::-1].transpose(1, 2, 0)
        slots = list(map(linear, context.reshape(-1, ngrams.shape[1], context[0].size)))
        layers = recurrent(weights), named_linear(weights, "recurrent.output")
        return KernelTag(kernels.native.Tagger(weights["chars.weight"], ngrams, slots, *layers))

    def probe(self, runner: Tag, random: np.random.Generator) -> Floats:
        scores = runner(random_features(self.vocabulary, _PROBE_LENGTHS, random))
        return scores[is_word(_PROBE_LENGTHS)].reshape(_PROBE_LENGTHS.sum(), len(TAGS))


@dataclass
class WordTaggerBackends(Backends[TagWords]):
    characters: Vocabulary
    words: TagVocabulary

    operators = LSTM_OPERATORS | {"ReduceSum"}
    vocabulary_file = TAGS_VOCABULARY

    def encode(self, features: Features, ends: Ends) -> WordFeatures:
        ids = self.words.ids(word_facts(self.characters, features, ends))
        return in_rows(ids, list(map(len, ends)))

    def in_onnx_runtime(self, graphs: Graphs) -> TagWords:
        session = graphs.session(TAGS_GRAPH)

        def run(features: Features, ends: Ends) -> Floats:
            words = self.encode(features, ends)
            scores: Floats = session.run(None, words._asdict())[0][is_word(words.lengths)]
            return scores

        return run

    def in_kernels(self, weights: Weights) -> TagWords:
        assert self.words.table.native
        kernel = kernels.native.WordTagger(
            self.words.table.native,
            self.characters.class_attributes,
            len(self.characters.bigrams),
            weights["facts.weight"],
            recurrent(weights),
            named_linear(weights, "recurrent.output"),
            named_linear(weights, "own"),
        )
        return KernelTagWords(kernel)

    def probe(self, runner: TagWords, random: np.random.Generator) -> Floats:
        features, ends = random_words(self.characters, _PROBE_LENGTHS, random)
        return runner(features, ends).reshape(sum(map(len, ends)), len(self.words.tags))


def random_features(vocabulary: Vocabulary, lengths: Ids, random: np.random.Generator) -> Features:
    def ids(highest: int, *slots: int) -> Ids:
        found = random.integers(highest + 1, size=(len(lengths), lengths.max(), *slots))
        found.flat[0] = highest
        return found.astype(np.int32)

    bigrams = len(vocabulary.bigrams)
    classes = ids(len(vocabulary.class_attributes) - 1, len(LENGTHS))
    ngrams = np.concatenate([ids(bigrams, 1), (bigrams + classes) * (classes > 0)], axis=2)
    return Features(ids(int(vocabulary.char_ids.max())), ngrams, lengths)


def random_words(
    vocabulary: Vocabulary, lengths: Ids, random: np.random.Generator
) -> tuple[Features, Ends]:
    """Each row has padding after it, as a `PaddedBatch`'s has."""
    cuts = (np.flatnonzero(random.random(length - 1) < 0.5) + 1 for length in lengths)
    ends = [[*own.tolist(), int(length)] for own, length in zip(cuts, lengths, strict=True)]
    return random_features(vocabulary, lengths + 1, random)._replace(lengths=lengths), ends


def open_cutter(tag: Tag, vocabulary: Vocabulary, rules: Rules) -> "kernels.native.Cutter | None":
    """Return what takes texts to the ends of their words in one call, if the tagger is a kernel."""
    if not (isinstance(tag, KernelTag) and (table := vocabulary.ngram_table.native)):
        return None
    layout = kernels.native.Layout(vocabulary.folding.table, rules.kinds)
    return kernels.native.Cutter(layout, judge_runs, vocabulary.char_ids, table, tag.kernel)
