"""Evidence, class weights and scores, against values worked out by other means."""

import numpy as np
import pytest

from rnnserve_models.sentiment.encoding import START, Vocabulary
from rnnserve_models.sentiment.training.evidence import build_vocabulary
from rnnserve_models.sentiment.training.scoring import Assessment
from rnnserve_models.sentiment.training.trainer import Labelled, class_weights, find_domains

TEXTS = ["很好很好", "不好", "很好看", "不好看", "很差"]
WEIGHTS = np.eye(2, dtype=np.float32)[[1, 0, 1, 0, 0]]
COUNTED = np.s_[..., np.arange(12) % 3 < 2]  # Each n-gram's third column is the regression's.


@pytest.fixture(scope="module")
def built():
    return build_vocabulary(["bad", "good"], TEXTS, WEIGHTS)


def seen_by(own, built, weights=WEIGHTS):
    vocabulary, counts = built
    _, rows = vocabulary.look_up([START + TEXTS[own]])
    return counts.evidence_of_others(rows, np.array([own]), weights[[own]], noise=0)


@pytest.mark.parametrize("own", [0, 3, 4])
def test_a_training_text_sees_the_evidence_of_a_corpus_without_it(built, own):
    window = [START + TEXTS[own]]
    others = [index for index in range(len(TEXTS)) if index != own]
    without, _ = build_vocabulary(["bad", "good"], [TEXTS[i] for i in others], WEIGHTS[others])
    expected = without.encode(window).evidence
    np.testing.assert_array_equal(seen_by(own, built)[COUNTED], expected[COUNTED])


@pytest.mark.parametrize("own", range(len(TEXTS)))
def test_its_own_label_changes_nothing_that_a_training_text_sees(own):
    flipped = WEIGHTS.copy()
    flipped[own] = 1 - flipped[own]
    built, other = (
        build_vocabulary(["bad", "good"], TEXTS, each, [range(len(TEXTS))])
        for each in (WEIGHTS, flipped)
    )
    np.testing.assert_array_equal(seen_by(own, built), seen_by(own, other, flipped))


def test_an_auxiliary_text_sees_the_counts_that_serving_would(built):
    vocabulary, counts = built
    window, example = [START + "很好看"], np.array([len(TEXTS)])
    seen = counts.evidence_of_others(vocabulary.look_up(window)[1], example, WEIGHTS[:1], noise=0)
    np.testing.assert_array_equal(seen[COUNTED], vocabulary.encode(window).evidence[COUNTED])


def test_the_regression_credits_only_the_character_that_decides():
    texts = ["的好"] * 300 + ["的差"] * 90 + ["好"] * 10 + ["差"] * 220
    weights = np.eye(2, dtype=np.float32)[[int("好" in text) for text in texts]]
    vocabulary, _ = build_vocabulary(["bad", "good"], texts, weights)
    idle, telling = vocabulary.encode([START + "的", START + "好"]).evidence[0, :, :3].tolist()
    assert idle[0] < -16  # By the counts alone, 的 leans to good.
    assert telling[2] < 0
    assert abs(idle[2]) < abs(telling[2]) / 3


def test_each_domain_has_its_own_weight_for_a_word():
    texts = ["很长", "很短"] * 400  # A battery's life, and then a wait.
    weights = np.eye(3, dtype=np.float32)[[2, 0] * 200 + [0, 2] * 200]
    domains = range(400), range(400, 800)
    vocabulary, _ = build_vocabulary(["bad", "none", "good"], texts, weights, domains)
    *_, in_first, in_second = vocabulary.encode([START + "长"]).evidence.reshape(4, -1)[0]
    assert in_first < -16
    assert in_second > 16


def test_a_file_of_one_label_is_no_domain():
    sources = [Labelled([""] * len(own), np.array(own)) for own in ([0, 1], [1, 1, 1], [2, 0])]
    assert find_domains(sources) == [range(2), range(5, 7)]


def test_a_vocabulary_survives_being_stored(built):
    vocabulary, windows = built[0], [START + text for text in TEXTS]
    stored = Vocabulary.from_bytes(vocabulary.to_bytes())
    assert stored.labels == vocabulary.labels
    np.testing.assert_equal(stored.encode(windows), vocabulary.encode(windows))


def test_a_rare_label_weighs_as_much_as_a_common_one():
    weights = class_weights([Labelled([""] * 10, np.array([0] * 9 + [1]))], labels=3)
    assert weights.sum(axis=0).tolist() == pytest.approx([5, 5, 0])


def test_scores_have_their_textbook_values():
    probabilities = [[0.95, 0.05], [0.95, 0.05], [0.35, 0.65], [0.35, 0.65]]
    assessment = Assessment.of(["a", "b"], [0, 0, 0, 1], probabilities)
    assert assessment.confusion.tolist() == [[2, 1], [0, 1]]
    assert assessment.by_label() == [("a", 100, 66.67, 80, 3), ("b", 50, 100, 66.67, 1)]
    assert assessment.scores() == pytest.approx(
        {"accuracy": 75, "macro_f1": 73.335, "calibration_error": 0.1}, abs=0.006
    )
