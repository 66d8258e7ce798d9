"""Each compiled kernel gives what its twin in NumPy or ONNX Runtime does."""

import random
import shutil
import subprocess
import sys
from array import array
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rnnserve import Client
from rnnserve.v1.segmenter_pb2 import SegmentResponse
from rnnserve_models import kernels
from rnnserve_models.answerer import Answerer
from rnnserve_models.entities import EntityFinder
from rnnserve_models.kernels.layers import linear
from rnnserve_models.runtime.bundle import BUNDLED, VOCABULARY
from rnnserve_models.segmenter import Dictionary, Segmenter
from rnnserve_models.segmenter.job import WINDOW_CHARS
from rnnserve_models.segmenter.padded_batch import PaddedBatch
from rnnserve_models.segmenter.rules import Rules
from rnnserve_models.segmenter.viterbi import best_word_ends
from rnnserve_models.sentiment import Classifier
from rnnserve_models.sentiment.encoding import START, Vocabulary
from rnnserve_models.text.ngrams import NgramTable
from rnnserve_models.translator import Translator
from rnnserve_server.tasks.segmenter.replies import ENDS_PATH
from tests.backends import no_kernels
from tests.corpora import reviews, sentences
from tests.harness import Server, run_cli
from tests.models.segmenter.test_viterbi import puzzles

pytestmark = pytest.mark.skipif(not kernels.native, reason="the kernels are not compiled")
needs_int8 = pytest.mark.skipif(
    not (kernels.native and kernels.native.RUNS_INT8), reason="this CPU lacks AVX2"
)

PIECES = [
    *"ab1９Ｚ.,，：:!？()（）。、“”'’-—…%@ \n\r\t\0\u200d\u0301\ufe0f\u20e3\u0600\u3000",
    *"#㎏é𠮷😀👩🇸🇬👍🏽한ᄀ圖書館",
    *("http://a.b/c?d=1", "www.", "x@y.com", "12,480", "7.25%", "don't", "王小明", "欧阳锋说"),
]


def mixed_texts(count):
    chance = random.Random(0)
    parts = PIECES + ["".join(words) for words in sentences(60)] + [t for t, _ in reviews(60)]
    texts = ["".join(chance.choices(parts, k=chance.randint(1, 12))) for _ in range(count)]
    return [*filter(str.strip, texts), "".join(texts)[: WINDOW_CHARS + 500]]


@pytest.fixture(scope="module")
def layout():
    return Segmenter.load().folding, Rules()


@settings(max_examples=300)
@given(st.lists(st.lists(st.sampled_from(PIECES) | st.text(), min_size=1).map("".join), min_size=1))
def test_padded_batches(layout, texts):
    ours = PaddedBatch(texts, *layout)
    with no_kernels():
        twin = PaddedBatch(texts, *layout)
    for name in "lengths", "folded", "gaps":
        np.testing.assert_array_equal(getattr(ours, name), getattr(twin, name), strict=True)


@settings(max_examples=300)
@given(puzzles())
def test_best_paths(puzzle):
    with no_kernels():
        expected = best_word_ends(*puzzle)
    np.testing.assert_array_equal(best_word_ends(*puzzle), expected, strict=True)


@pytest.mark.parametrize("size", [0, 1, 1000])
def test_tables(size):
    asked = np.random.default_rng(0).permutation(3000).astype(np.uint64).reshape(3, -1) << 48
    entries = np.arange(1, size + 1, dtype=np.uint64) << 48, np.arange(2 * size, dtype=np.int32)
    with no_kernels():
        expected = NgramTable(entries[0], entries[1].reshape(size, 2))[asked]
    found = NgramTable(entries[0], entries[1].reshape(size, 2))[asked]
    np.testing.assert_array_equal(found, expected, strict=True)
    assert found.sum() == entries[1].sum()


@pytest.mark.parametrize("model", ["segmenter", "segmenter-open"])
def test_bundled_segmenters(model):
    assert Segmenter.load(model).backend == ("kernels", "")
    texts = mixed_texts(300)
    hints = Dictionary({"".join(words[:2]): 5 for words in sentences(60)}, forced=False)

    def results():
        segmenter = Segmenter.load(model)
        flags = {"tags": True, "join_names": True, "probabilities": True, "dictionaries": [hints]}
        asked = flags, {}, {"join_names": True}
        return [result for each in asked for result in segmenter.segment_many(texts, **each)]

    with no_kernels():
        expected = results()
    for ours, twin in zip(results(), expected, strict=True):
        assert (ours.words, ours.tags, ours.fingerprint) == (
            twin.words,
            twin.tags,
            twin.fingerprint,
        )
        np.testing.assert_allclose(ours.probabilities or 0, twin.probabilities or 0, atol=1e-4)


def test_the_bundled_classifier():
    assert Classifier.load().backend.name == "kernels"
    texts = mixed_texts(100)
    with no_kernels():
        expected = list(Classifier.load().read(texts))
    for ours, twin in zip(Classifier.load().read(texts), expected, strict=True):
        for field in "whole", "running", "vector":
            np.testing.assert_allclose(getattr(ours, field), getattr(twin, field), atol=5e-3)


def test_the_classifiers_features():
    packed = (BUNDLED / "sentiment" / VOCABULARY).read_bytes()
    texts = mixed_texts(100)[:-1]
    windows, lengths = [START + text for text in texts], list(map(len, texts))
    in_text = np.arange(max(lengths))[:, None] < lengths
    with no_kernels():
        expected = Vocabulary.from_bytes(packed).encode(windows)
    for ours, twin in zip(Vocabulary.from_bytes(packed).encode(windows), expected, strict=True):
        np.testing.assert_array_equal(ours[in_text], twin[in_text], strict=True)


def test_the_bundled_entity_finder():
    assert EntityFinder.load().backend.name == "kernels"
    texts = [f"{text}，王小明在杭州" for text in mixed_texts(100)]
    with no_kernels():
        expected = list(EntityFinder.load().entities_many(texts))
    for ours, twin in zip(EntityFinder.load().entities_many(texts), expected, strict=True):
        for a, b in zip(ours.entities, twin.entities, strict=True):
            assert a == (*b[:4], pytest.approx(b.confidence, abs=1e-3))


def test_unknown_characters_are_counted_alike():
    count, texts = Segmenter.load().count_unknown, ["", "𠮷田𪚥", *mixed_texts(100)]
    with no_kernels():
        expected = list(map(count, texts))
    assert list(map(count, texts)) == expected
    assert 0 < sum(expected) < sum(map(len, texts))


@needs_int8
def test_the_bundled_translator():
    texts = ["".join(words) for words in sentences(40)] + ["Zorblat paid 12,480 yuan.", "I see."]
    with no_kernels():
        twin = Translator.load()
    ours = Translator.load()
    assert (ours.backend.name, twin.backend.name) == ("kernels", "onnxruntime")
    results = (each.translate_many(texts, alignment=True) for each in (ours, twin))
    for a, b in zip(*results, strict=True):
        assert a.text == b.text
        np.testing.assert_allclose(a.alignment[0].weights, b.alignment[0].weights, atol=1e-3)


@needs_int8
def test_the_bundled_answerer():
    forms = "每盒有{}个苹果，{}盒一共有多少个？", "一本书有{}页，看了{}页，还剩多少页？"
    questions = [form.format(a, b) for form in forms for a, b in [(60, 4), (125, 37), (9, 2)]]
    with no_kernels():
        expected = list(Answerer.load().answer_many(questions))
    for ours, twin in zip(Answerer.load().answer_many(questions), expected, strict=True):
        assert ours.text == twin.text != ""
        assert ours.confidence == pytest.approx(twin.confidence, abs=1e-3)


@needs_int8
@pytest.mark.parametrize(("rows", "outputs"), [(1, 5), (7, 16), (13, 43)])
def test_an_int8_product_is_near_the_exact_one_and_a_rows_own(rows, outputs):
    chance = np.random.default_rng(0)
    weights = chance.integers(-127, 128, (outputs, 256), dtype=np.int8)
    scales, bias = chance.random((2, outputs), dtype=np.float32)
    sizes = 10 ** chance.uniform(-3, 3, (rows, 1))
    inputs = np.float32(chance.normal(size=(rows, 256)) * sizes)
    matrix = kernels.native.Int8Matrix(weights, scales, bias)
    found, exact = matrix(inputs), np.float64(inputs) @ weights.T * scales + bias
    assert (abs(found - exact) < 2 * sizes).all()  # The sums are about 1,000 times as large.
    np.testing.assert_array_equal(found, [matrix(row[None])[0] for row in inputs])


def test_a_server_without_them_says_so_and_gives_the_same_words(client):
    texts = mixed_texts(20)
    with (
        Server("--only=segmenter", variables={"RNNSERVE_KERNELS": "off"}) as plain,
        Client(plain.target) as other,
    ):
        assert list(other.segment_many(texts)) == list(client.segment_many(texts))
        reason = "RNNSERVE_KERNELS is off"
        [model] = other.models().models
        assert (model.backend, model.backend_reason) == ("onnxruntime", reason)
        assert [line["reason"] for line in plain.logs("running without kernels")] == [reason]
        assert plain.metric("rnnserve_model_backend", backend="onnxruntime", reason=reason) == 1
        listing = run_cli("models", "--target", plain.target).stdout
        assert f"backend: onnxruntime ({reason})" in listing
    backends = {model.name: model.backend for model in client.models().models}
    assert (
        backends.items()
        >= {"segmenter": "kernels", "captioner": "onnxruntime", "jieba": "jieba"}.items()
    )


def test_arrays_are_checked_before_they_are_read():
    tagger = Segmenter.load()._tag
    chars, ngrams = np.ones((1, 3), np.int32), np.zeros((1, 3, 4), np.int32)
    assert tagger((chars, ngrams, np.int32([3]))).shape == (1, 3, 4)
    for features in (-chars, ngrams, [3]), (chars, ngrams + 10**8, [3]), (chars, ngrams, [4]):
        with pytest.raises(IndexError):
            tagger(features)
    with pytest.raises(ValueError, match="shape"):
        tagger((chars, ngrams[:, :2], [3]))
    with pytest.raises(ValueError, match="shape"):
        kernels.native.Lstm(linear(np.zeros((8, 32))), linear(np.zeros((8, 24))))


def test_a_system_that_cannot_load_them_gets_the_graphs_and_the_reason(tmp_path):
    package = Path(kernels.__file__).parents[1]
    shutil.copytree(package, tmp_path / package.name, ignore=shutil.ignore_patterns("bundled"))
    (tmp_path / package.name / "kernels" / Path(kernels.native.__file__).name).write_text("alien")
    script = (
        "from rnnserve_models.segmenter import Segmenter\n"
        f"model = Segmenter.load({str(package / 'bundled/segmenter-open')!r})\n"
        "print(*model.segment('我们喜欢音乐').words, model.backend)"
    )
    said = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, encoding="utf-8")
    assert said.startswith("我们 喜欢 音乐 onnxruntime (the kernels do not load on this system: ")


@given(st.lists(st.lists(st.integers(0, 300) | st.integers(0, 2**32 - 1), max_size=200)))
def test_packed_entries_are_what_protobuf_reads(rows):
    wire = kernels.native.packed_entries(ENDS_PATH, [array("I", ends) for ends in rows])
    expected = [{"value": {"ends": ends}} for ends in rows]
    assert SegmentResponse.FromString(wire) == SegmentResponse(results=expected)
