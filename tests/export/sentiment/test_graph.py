"""The classifier's graph, for every cell: it agrees with torch however a text is divided."""

import numpy as np
import pytest
import torch

from rnnserve_export.graph import FLOAT, INT32, Graph
from rnnserve_export.recurrent import read_sequences
from rnnserve_export.sentiment.graph import export_reader
from rnnserve_export.weights import read_weights
from rnnserve_models import kernels
from rnnserve_models.runtime.bundle import GRAPH, VOCABULARY, Bundle, checksum
from rnnserve_models.runtime.session import open_session
from rnnserve_models.sentiment import Classifier
from rnnserve_models.sentiment.encoding import START
from rnnserve_models.sentiment.job import WINDOW_CHARS
from rnnserve_models.sentiment.training.evidence import build_vocabulary
from rnnserve_models.sentiment.training.network import Reader
from rnnserve_models.training.recipe import Cell, Recipe
from tests.corpora import reviews
from tests.models.training.test_cells import ELMAN_OUTPUTS, ELMAN_STATES, INPUTS, worked_elman

TEXTS = [text for text, _ in reviews(400)]
KERNEL_SHAPES = (Cell.LSTM, 8), (Cell.LSTM, 24), (Cell.GRU, 8)  # The last is not theirs to run.


@pytest.fixture(scope="module")
def vocabulary():
    weights = np.eye(3, dtype=np.float32)[np.arange(len(TEXTS)) % 3]
    return build_vocabulary(["a", "b", "c"], TEXTS, weights)[0]


def as_classifier(folder, graph, vocabulary):
    files = {GRAPH: graph, VOCABULARY: vocabulary.to_bytes()}
    for name, content in files.items():
        (folder / name).write_bytes(content)
    sums = {name: checksum(content) for name, content in files.items()}
    manifest = Bundle.find("sentiment").manifest.model_copy(update={"files": sums})
    return Classifier(Bundle(folder, manifest))


@pytest.mark.parametrize("bidirectional", [False, True])
@pytest.mark.parametrize(("cell", "width"), [*((cell, 6) for cell in Cell), *KERNEL_SHAPES])
def test_windows_and_pieces_give_one_unbroken_reading(
    tmp_path, vocabulary, cell, width, bidirectional
):
    torch.manual_seed(0)
    recipe = Recipe(cell=cell, bidirectional=bidirectional, width=width, epochs=1, learning_rate=1)
    reader = Reader(recipe, vocabulary).eval().requires_grad_(False)
    for parameter in reader.parameters():
        parameter.normal_(std=0.3)
    reader.temperatures.copy_(torch.tensor([0.7, 1.6]))
    graph = export_reader(reader, vocabulary)
    read_weights(reader, graph)
    classifier = as_classifier(tmp_path, graph, vocabulary)

    texts = ["".join(TEXTS)[:size] for size in (1, 40, WINDOW_CHARS + 1, 2 * WINDOW_CHARS + 99)]
    for text, result in zip(texts, classifier.sentiment_many(texts), strict=True):
        features = map(torch.from_numpy, vocabulary.encode([START + text]))
        whole, running = (
            scores[0].exp() for scores in reader(*features, torch.tensor([len(text)]))
        )
        np.testing.assert_allclose(list(result.scores.values()), whole, atol=1e-4)
        stream = classifier.follow()
        last = [stream.send(piece) for piece in (text[:1], text[1:3], text[3:])][-1]
        np.testing.assert_allclose(list(last.scores.values()), running, atol=1e-4)


@pytest.mark.skipif(not kernels.native, reason="the kernels are not compiled")
def test_rounding_spares_a_model_of_the_most_labels(tmp_path):
    weights = np.eye(200, dtype=np.float32)[np.arange(len(TEXTS)) % 200]
    vocabulary = build_vocabulary(list(map(str, range(200))), TEXTS, weights)[0]
    torch.manual_seed(0)
    reader = Reader(Recipe(width=16, epochs=1, learning_rate=1), vocabulary).requires_grad_(False)
    for parameter in reader.parameters():
        parameter.normal_(std=0.4)
    reader.temperatures.fill_(1)
    graph = export_reader(reader, vocabulary)
    assert as_classifier(tmp_path, graph, vocabulary).backend.name == "kernels"


def test_elman_gives_the_worked_example_through_onnx_runtime():
    layer = worked_elman()
    graph = Graph(layer)
    inputs, lengths = graph.input("x", FLOAT, (2, 1, 3)), graph.input("lengths", INT32, (1,))
    states = read_sequences(graph, layer, inputs, lengths)
    graph.output("h", states, (2, 1, 4))
    graph.output("y", graph.op("Softmax", graph.linear(layer.output, states)), (2, 1, 2))

    feed = {"x": np.float32(INPUTS)[:, None], "lengths": np.int32([2])}
    h, y = open_session(graph.to_bytes(), "the example").run(None, feed)
    # Four decimals, and weights rounded to fp16.
    np.testing.assert_allclose(h[:, 0], ELMAN_STATES, atol=1e-4)
    np.testing.assert_allclose(y[:, 0], ELMAN_OUTPUTS, atol=1e-4)
