"""From a spreadsheet to a served classifier, and from one model to the next."""

import csv
import json
import random
from itertools import product

import pytest

from rnnserve import Client, InvalidInputError
from rnnserve_models.runtime.bundle import VOCABULARY, Bundle
from rnnserve_models.segmenter import Segmenter
from rnnserve_models.sentiment import Classifier
from rnnserve_models.sentiment.training.lexicon import read_lexicon
from rnnserve_models.training.recipe import Cell
from rnnserve_models.vectors.table import read_vectors
from tests.corpora import reviews, sentences, write_corpus
from tests.harness import Server, run_cli, train

UNSEEN = dict(reviews(40, seed=1))


def write_table(path, rows):
    with path.open("w", encoding="gbk", newline="") as file:
        csv.writer(file, delimiter=";").writerows([("评论", "标签"), *rows])
    return path


def labels(bundle):
    return [result.label for result in Classifier.load(bundle).sentiment_many(UNSEEN)]


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return write_table(tmp_path_factory.mktemp("data") / "reviews.csv", reviews(200))


def test_two_commands_serve_a_users_own_labels(table, tmp_path):
    result = run_cli("train", "sentiment", table, "--out", tmp_path / "bundles/mine")
    assert result.returncode == 0, result.stderr
    card = (tmp_path / "bundles/mine/README.md").read_text(encoding="utf-8")
    assert "| True ↓, predicted → | Bad | Good | Question |" in card
    assert "Precision  Recall     F1" in result.stdout

    with Server("--models", tmp_path / "bundles") as server, Client(server.target) as client:
        results = client.sentiment_many(UNSEEN, model="mine")
        assert [result.label for result in results] == list(UNSEEN.values())
        with client.follow(model="mine") as stream:
            assert stream.send("我买书，请问几点").label == "Question"
        assert set(client.sentiment("很好").scores) == {"negative", "neutral", "positive"}


@pytest.mark.parametrize("direction", ["--forward", "--bidirectional"])
@pytest.mark.parametrize("cell", Cell)
def test_every_cell_learns_both_tasks(table, tmp_path, cell, direction):
    flags = "--cell", cell, direction, "--width", 8, "--epochs", 3, "--learning-rate", 0.02
    train("sentiment", table, "--out", tmp_path / "reader", *flags)
    assert labels(tmp_path / "reader") == list(UNSEEN.values())
    recipe = Bundle.open(tmp_path / "reader").manifest.recipe
    assert (recipe["cell"], recipe["bidirectional"]) == (cell, direction == "--bidirectional")

    train("segmenter", write_corpus(tmp_path / "corpus.txt"), "--out", tmp_path / "tagger", *flags)
    assert Bundle.open(tmp_path / "tagger").manifest.scores["f1"] > 98


def test_a_rare_label_is_still_learned(tmp_path):
    rows = [row for n, row in enumerate(reviews(900)) if row[1] != "Question" or n < 60]
    flags = "--out", tmp_path / "m", "--width", 8, "--epochs", 3
    train("sentiment", write_table(tmp_path / "skewed.csv", rows), *flags)
    assert labels(tmp_path / "m") == list(UNSEEN.values())


def test_auxiliary_rows_teach_the_network_and_add_no_evidence(table, tmp_path):
    made_up = write_table(tmp_path / "more.csv", [("书书书", "Question"), ("花花花", "Bad")] * 100)
    flags = "--width", 8, "--epochs", 3, "--learning-rate", 0.02
    train("sentiment", table, "--auxiliary", made_up, "--out", tmp_path / "with", *flags)
    train("sentiment", table, "--out", tmp_path / "without", *flags)
    results = Classifier.load(tmp_path / "with").sentiment_many(["书书书", "花花花"])
    assert [result.label for result in results] == ["Question", "Bad"]
    first, second = (Bundle.open(tmp_path / name).read(VOCABULARY) for name in ("with", "without"))
    assert first == second


def test_a_prior_multiplies_its_labels_odds(table, tmp_path):
    flags = table, "--out", tmp_path / "m", "--width", 4, "--epochs", 1
    odds = []
    for factor in 1, 0.25:
        train("sentiment", *flags, "--prior", "Good", factor)
        scores = Classifier.load(tmp_path / "m").sentiment("我看书").scores
        odds.append(scores["Good"] / scores["Bad"])
    assert odds[1] == pytest.approx(odds[0] / 4, rel=0.02)
    with pytest.raises(InvalidInputError, match="one of the labels: Bad, Good, Question"):
        train("sentiment", *flags, "--prior", "Fine", 2)


def test_fine_tuning_takes_new_labels_and_inherits_the_terms(table, tmp_path):
    train("sentiment", table, "--from", "sentiment", "--out", tmp_path / "m", "--epochs", 4)
    assert labels(tmp_path / "m") == list(UNSEEN.values())
    assert Bundle.find("sentiment").manifest.terms in Bundle.open(tmp_path / "m").manifest.terms


def test_fine_tuning_keeps_what_the_model_knew(tmp_path):
    names = {"Good": "POSITIVE", "Bad": "negative"}
    rows = [(text, names[label]) for text, label in reviews(60) if label in names]
    flags = "--from", "sentiment", "--out", tmp_path / "m", "--epochs", 1
    train("sentiment", write_table(tmp_path / "few.csv", rows), *flags)
    results = Classifier.load(tmp_path / "m").sentiment_many(["非常满意，推荐", "垃圾，太失望了"])
    assert [result.label for result in results] == ["positive", "negative"]


def test_a_fine_tuned_segmenter_takes_the_new_standard(tmp_path):
    lines = [" ".join(words).replace(" 的 ", "的 ") for words in sentences(100)]
    (tmp_path / "corpus.txt").write_text("\n".join(lines), encoding="utf-8")
    flags = "--from", "segmenter", "--out", tmp_path / "m", "--epochs", 2
    train("segmenter", tmp_path / "corpus.txt", *flags)
    words = Segmenter.load(tmp_path / "m").segment("政府研究红色的风筝。").words
    assert words == ["政府", "研究", "红色的", "风筝", "。"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--from", "segmenter"), "for the task segmenter, not sentiment"),
        (("--from", "sentiment", "--cell", "elman"), "keeps the model's shape"),
    ],
)
def test_a_base_that_cannot_be_used_is_refused(table, tmp_path, flags, cause):
    with pytest.raises(InvalidInputError, match=cause):
        train("sentiment", table, "--out", tmp_path / "m", *flags)


def test_other_columns_of_the_same_file_are_another_run(table, tmp_path):
    flags = table, "--out", tmp_path / "m", "--width", 4, "--epochs", 1
    train("sentiment", *flags)
    train("sentiment", *flags, "--rename-label", "question=Good")
    assert Classifier.load(tmp_path / "m").labels == ["Bad", "Good"]


def test_another_encoding_of_the_same_file_is_another_run(tmp_path):
    rows = [f"{text},{label}\n" for text, label in reviews(100)]
    (tmp_path / "t.csv").write_text("".join(rows), encoding="gbk")
    flags = tmp_path / "t.csv", "--out", tmp_path / "m", "--width", 8, "--epochs", 3
    train("sentiment", *flags, "--encoding", "latin-1")
    train("sentiment", *flags, "--encoding", "gbk")
    assert Classifier.load(tmp_path / "m").sentiment("我看书，请问几点").label == "Question"


def test_vectors_put_characters_of_one_use_together_and_start_a_model(table, tmp_path):
    (tmp_path / "raw.txt").write_text("\n".join(map("".join, sentences(600))), encoding="utf-8")
    out = tmp_path / "bundles/chars"
    train("vectors", tmp_path / "raw.txt", "--out", out, "--width", 12)
    vectors = {char: v / (v @ v) ** 0.5 for char, v in read_vectors(out / "vectors.txt").items()}
    assert max(set(vectors) - {"看"}, key=lambda char: vectors[char] @ vectors["看"]) in "买画"

    flags = (
        "--vectors",
        out,
        "--encoding",
        "gbk",
        "--width",
        8,
        "--epochs",
        1,
        "--learning-rate",
        1e-6,
    )
    train("sentiment", table, "--out", tmp_path / "bundles/with", *flags)
    train("sentiment", table, "--out", tmp_path / "bundles/without", *flags[2:])
    with Server("--models", out.parent) as server, Client(server.target) as client:
        assert "chars" not in [model.name for model in client.models().models]
        first, second = (client.embed("我看书", model=name).vector for name in ("with", "without"))
    assert first != pytest.approx(second, abs=0.01)


def test_evaluate_scores_a_table_with_renamed_labels(tmp_path):
    table = write_table(tmp_path / "t.csv", [("非常满意", 1), ("太失望了", 0), ("太棒了", 0)])
    refused = run_cli("evaluate", "sentiment", table)
    assert "t.csv:2: the label '1' is not one of the model's" in refused.stderr
    renames = "--rename-label", "1=positive", "--rename-label", "0=negative"
    scores = json.loads(run_cli("evaluate", "sentiment", table, *renames, "--json").stdout)
    assert scores["accuracy"] == 66.67


def test_a_word_is_read_by_its_texts_domain(tmp_path):
    goods, waits = ["电池", "续航", "寿命", "保修"], ["排队", "等位", "配送", "堵车"]
    files, expected = [], {}
    for name, subjects, long_is in ("goods", goods, "Good"), ("waits", waits, "Bad"):
        own = {"长": long_is, "短": {"Good": "Bad", "Bad": "Good"}[long_is]}
        texts = product(subjects, ["很", "太", "真", "挺", "超", "较", "更"], own)
        rows = [(f"{subject}时间{degree}{word}", own[word]) for subject, degree, word in texts]
        files.append(write_table(tmp_path / f"{name}.csv", rows * 4))
        expected |= {f"{subjects[0]}时间特{word}": label for word, label in own.items()}
    flags = "--domains", "--width", 16, "--learning-rate", 0.02, "--out", tmp_path / "m"
    train("sentiment", *files, *flags)
    results = Classifier.load(tmp_path / "m").sentiment_many(expected)
    assert [result.label for result in results] == list(expected.values())


def test_one_file_has_no_domains(table, tmp_path):
    result = run_cli("train", "sentiment", table, "--domains", "--out", tmp_path / "m")
    assert result.returncode
    assert "--domains needs two files or more" in result.stderr


def test_a_lexicon_gives_a_label_to_words_that_no_text_has(tmp_path):
    draw = random.Random(0)
    pairs = list(map("".join, product("甲乙丙丁戊己庚辛壬癸子丑寅卯辰巳午未申酉", repeat=2)))
    scores = {word: draw.choice([-3, 3]) for word in pairs}
    draw.shuffle(pairs)
    rows = [(f"真是{word}", "Good" if scores[word] > 0 else "Bad") for word in pairs]
    lexicon = tmp_path / "lexicon.csv"
    lexicon.write_text("词语,分数\n" + "".join(f"{w},{s}\n" for w, s in scores.items()), "utf-8")
    flags = "--lexicon", lexicon, "--width", 8, "--learning-rate", 0.02, "--out", tmp_path / "m"
    train("sentiment", write_table(tmp_path / "seen.csv", rows[40:]), *flags)
    results = Classifier.load(tmp_path / "m").sentiment_many(text for text, _ in rows[:40])
    assert [result.label for result in results] == [label for _, label in rows[:40]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("好\t1\n差\tbad\n", r"lexicon.tsv:2: the score 'bad' is no number"),
        ("好\t1\n差\tnan\n", r"lexicon.tsv:2: the score .* is no number"),
        ("好\t1,200\n", "lexicon.tsv:1: the score 1,200 reads two ways"),
        ("好\t0\n", "no short word with a score"),
    ],
)
def test_a_lexicons_fault_is_named(tmp_path, content, cause):
    (tmp_path / "lexicon.tsv").write_text(content, "utf-8")
    with pytest.raises(InvalidInputError, match=cause):
        read_lexicon(tmp_path / "lexicon.tsv")


def test_a_lexicons_scores_are_read_as_people_write_them(tmp_path):
    (tmp_path / "lexicon.csv").write_text("好;0,125\n差;−3\n棒;２．５\n好得不得了;9\n", "utf-8")
    assert read_lexicon(tmp_path / "lexicon.csv") == {"好": 0.125, "差": -3, "棒": 2.5}
