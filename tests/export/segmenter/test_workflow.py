"""From a corpus to a served model, through the real commands."""

import json
import signal
import subprocess

import pytest

from rnnserve import Client, InvalidInputError
from rnnserve_models.runtime.bundle import GRAPH, Bundle
from rnnserve_models.segmenter import Segmenter
from rnnserve_models.segmenter.training.corpus import read_corpus, read_partial
from tests.corpora import VERBS, sentences, write_corpus
from tests.harness import RNNSERVE, Server, run_cli, train

SMALL = ("--width", "8", "--epochs", "6", "--patience", "6", "--learning-rate", "0.02")


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("data") / "corpus.txt")


@pytest.fixture(scope="module")
def bundle(corpus, tmp_path_factory):
    out = tmp_path_factory.mktemp("bundles") / "mine"
    result = run_cli("train", "segmenter", corpus, "--out", out, *SMALL, "--credit", "<b>Us</b>")
    assert result.returncode == 0, result.stderr
    return out


def test_the_model_is_served_and_follows_its_corpus(bundle):
    unseen = sentences(50, seed=1)
    with Server("--models", bundle.parent) as server, Client(server.target) as client:
        results = client.segment_many(map("".join, unseen), model="mine")
        assert [result.words for result in results] == unseen


def test_the_card_has_the_curve_and_keeps_users_words_as_text(bundle):
    card = (bundle / "README.md").read_text(encoding="utf-8")
    assert "| 6 (kept) |" in card
    assert r"Credit: \<b\>Us\</b\>" in card
    assert str(bundle.parent.parent) not in card


def test_an_interrupted_run_resumes_to_the_same_weights(bundle, corpus, tmp_path):
    arguments = "train", "segmenter", corpus, "--out", tmp_path / "mine", *SMALL
    with subprocess.Popen([*RNNSERVE, *arguments], stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("Epoch 2/"))
        process.send_signal(signal.SIGKILL)
    resumed = run_cli(*arguments)
    assert "Resuming" in resumed.stderr
    assert "Epoch 1/" not in resumed.stderr
    assert Bundle.open(tmp_path / "mine").read(GRAPH) == Bundle.open(bundle).read(GRAPH)


def test_export_alone_repeats_the_last_step(bundle, tmp_path):
    result = run_cli("export", f"{bundle}.checkpoint", "--out", tmp_path / "again")
    assert result.returncode == 0, result.stderr
    first, second = (
        json.loads((p / "manifest.json").read_bytes()) for p in (bundle, tmp_path / "again")
    )
    assert (first["files"], first["scores"]) == (second["files"], second["scores"])


def test_a_folder_of_other_files_is_never_replaced(corpus, tmp_path):
    (notes := tmp_path / "notes.txt").touch()
    result = run_cli("train", "segmenter", corpus, "--out", tmp_path)
    assert result.returncode == 1
    assert "choose another --out" in result.stderr
    assert notes.exists()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("山水" * 30, "not cut into words"),
        ("我们/r 喜欢/v 音乐/n", "word/tag"),
        ("我们\0喜欢", "control character"),
    ],
)
def test_a_malformed_line_is_named(tmp_path, line, cause):
    (tmp_path / "bad.txt").write_text(f"我们 喜欢\n\n{line}\n", encoding="utf-8")
    with pytest.raises(InvalidInputError, match=f"bad.txt:3: .*{cause}"):
        read_corpus(tmp_path / "bad.txt")


def test_tags_are_added_without_changing_the_cuts_and_outlive_fine_tuning(bundle, corpus, tmp_path):
    def tag(word):
        return "verb" if word in VERBS else "other"

    lines = (" ".join(f"{word}/{tag(word)}" for word in words) for words in sentences(200))
    (tmp_path / "tagged.txt").write_text("\n".join(lines), encoding="utf-8")
    train("tags", tmp_path / "tagged.txt", "--from", bundle, "--out", tmp_path / "tagged", *SMALL)
    assert Bundle.open(tmp_path / "tagged").read(GRAPH) == Bundle.open(bundle).read(GRAPH)
    train("segmenter", corpus, "--from", tmp_path / "tagged", "--out", tmp_path / "tuned", *SMALL)
    for name in "tagged", "tuned":
        unseen = map("".join, sentences(20, seed=1))
        for result in Segmenter.load(tmp_path / name).segment_many(unseen, tags=True):
            assert result.tags == list(map(tag, result.words))


def test_partly_cut_text_teaches_the_cuts_that_it_knows(corpus, tmp_path):
    (tmp_path / "partial.txt").write_text("甲-乙|丙-丁-戊|己 庚\n" * 300, encoding="utf-8")
    train(
        "segmenter", corpus, "--partial", tmp_path / "partial.txt", "--out", tmp_path / "m", *SMALL
    )
    assert Segmenter.load(tmp_path / "m").segment("甲乙丙丁戊己庚").words[:2] == ["甲乙", "丙丁戊"]
    with pytest.raises(InvalidInputError, match=r"corpus\.txt:\d+: "):
        read_partial(corpus)


def test_fine_tuning_keeps_the_size_of_the_embedding(corpus, tmp_path):
    train("segmenter", corpus, "--out", tmp_path / "small", *SMALL, "--embedding-size", 8)
    tuning = "segmenter", corpus, "--from", tmp_path / "small", "--out", tmp_path / "tuned"
    train(*tuning, "--epochs", 1)
    manifest = Bundle.open(tmp_path / "tuned").manifest
    assert manifest.recipe["embedding_size"] == 8
    assert manifest.scores["f1"] > 98
    assert "its embedding_size is 8" in run_cli("train", *tuning, "--embedding-size", 16).stderr
