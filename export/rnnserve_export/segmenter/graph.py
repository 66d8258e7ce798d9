"""The tagger as an ONNX graph."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from rnnserve_export.graph import INT32, Graph
from rnnserve_export.parity import Inputs, check_parity
from rnnserve_export.recurrent import read_sequences
from rnnserve_models.segmenter.decoding import TAGS
from rnnserve_models.segmenter.encoding import WORD_SLOTS, Features
from rnnserve_models.segmenter.network import Tagger


def export_tagger(tagger: Tagger) -> bytes:
    graph = tagger_graph(tagger)
    check_parity(tagger, graph, partial(random_features, tagger))
    return graph


def tagger_graph(tagger: Tagger) -> bytes:
    graph = Graph(tagger)
    chars = graph.input("chars", INT32, ("batch", "time"))
    bigrams = graph.input("bigrams", INT32, ("batch", "time", 2))
    words = graph.input("words", INT32, ("batch", "time", len(WORD_SLOTS)))
    lengths = graph.input("lengths", INT32, ("batch",))

    class_attributes = graph.constant(tagger.class_attributes.numpy())
    attributes = graph.op("Gather", graph.weight(tagger.attributes.weight), class_attributes)
    class_vectors = graph.op("ReduceSum", attributes, graph.ints(1), keepdims=0)

    # Ids are far smaller than their vectors, so time goes first before they are looked up.
    chars = graph.op("Transpose", chars)
    bigrams, words = (graph.op("Transpose", ids, perm=(1, 0, 2)) for ids in (bigrams, words))
    bigram_vectors = graph.op("Gather", graph.weight(tagger.bigrams.weight), bigrams)
    word_vectors = graph.op("Gather", class_vectors, words)
    context = graph.op("Concat", bigram_vectors, word_vectors, axis=2)
    inputs = graph.op(
        "Add",
        graph.op("Gather", graph.weight(tagger.chars.weight), chars),
        graph.linear(tagger.context, graph.op("Reshape", context, graph.ints(0, 0, -1))),
    )
    states = read_sequences(graph, tagger.recurrent, inputs, lengths)
    scores = graph.op("LogSoftmax", graph.linear(tagger.recurrent.output, states))
    graph.output(
        "scores", graph.op("Transpose", scores, perm=(1, 0, 2)), ("batch", "time", len(TAGS))
    )
    return graph.to_bytes()


def random_features(
    tagger: Tagger, lengths: NDArray[np.int32], random: np.random.Generator
) -> Inputs:
    def ids(count: int, *slots: int) -> NDArray[np.int32]:
        return random.integers(count, size=(len(lengths), lengths.max(), *slots), dtype=np.int32)

    return Features(
        ids(tagger.chars.num_embeddings),
        ids(tagger.bigrams.num_embeddings, 2),
        ids(len(tagger.class_attributes), len(WORD_SLOTS)),
        lengths,
    )._asdict()
