"""The bundled classifier, in-process."""

import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rnnserve import InvalidInputError
from rnnserve_models.sentiment.job import WINDOW_CHARS

PRAISE, COMPLAINT = "房间干净，服务很周到，下次还会来。", "质量太差了，用了一天就坏，非常失望。"
# Kind, label and text. The recipe leaves out every made-up row that shares a clause with these.
HELD_OUT = Path(__file__).with_name("held_out.tsv").read_text(encoding="utf-8").splitlines()[1:]
texts = st.text(st.sampled_from(f"{PRAISE}{COMPLAINT} 𠮷Ａ😀\n") | st.characters(codec="utf-8"))


def test_plain_reviews_get_their_labels(classifier):
    results = list(classifier.sentiment_many([PRAISE, COMPLAINT]))
    assert [result.label for result in results] == ["positive", "negative"]
    for result in results:
        assert result.scores[result.label] > 0.9
        assert sum(result.scores.values()) == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize(
    ("kind", "most_wrong"),
    [
        ("demo", 0),
        ("fact", 0),
        ("short", 0),
        ("denial", 0),
        ("complaint", 0),
        ("sadness", 0),
        ("contrast", 1),
        ("negation", 0),
    ],
)
def test_each_kind_of_sentence_is_read_no_worse_than_today(classifier, kind, most_wrong):
    rows = [row.split("\t") for row in HELD_OUT if row.startswith(f"{kind}\t")]
    wrong = [text for _, label, text in rows if classifier.sentiment(text).label != label]
    assert len(wrong) <= most_wrong < len(rows), wrong


def test_a_fact_never_gets_a_sure_opinion(classifier):
    facts = [row.split("\t")[-1] for row in HELD_OUT if row.startswith("fact\t")]
    labels = {result.label for result in classifier.sentiment_many(facts, min_confidence=0.8)}
    assert {"neutral"} <= labels <= {"neutral", "uncertain"}


@pytest.mark.parametrize("text", ["此用户没有填写评价。", "。。。", "111111"])
def test_placeholders_and_junk_are_neutral(classifier, text):
    assert classifier.sentiment(text).label == "neutral"


@pytest.mark.parametrize("text", ["Awful food and rude waiters.", "It is not good at all."])
def test_another_language_is_uncertain(classifier, text):
    assert classifier.sentiment(text).label == classifier.follow().send(text).label == "uncertain"


def test_both_scripts_and_widths_get_the_same_scores(classifier):
    plain = classifier.sentiment("这间饭店的wifi不错,环境也干净").scores
    assert classifier.sentiment("這間飯店的ＷｉＦｉ不錯，環境也乾淨").scores == plain


def test_a_label_below_the_confidence_is_uncertain(classifier):
    sure = classifier.sentiment("还行")
    best = max(sure.scores.values())
    assert classifier.sentiment("还行", min_confidence=best).label == sure.label
    doubted = classifier.sentiment("还行", min_confidence=best + 1e-6)
    assert (doubted.label, doubted.scores) == ("uncertain", sure.scores)


@pytest.mark.parametrize("confidence", [-0.1, 80, float("nan")])
def test_a_confidence_is_a_probability(classifier, confidence):
    with pytest.raises(InvalidInputError, match="from 0 to 1"):
        classifier.sentiment("还行", min_confidence=confidence)


@pytest.mark.parametrize("text", ["", " \n\u3000"])
def test_empty_text_is_refused(classifier, text):
    with pytest.raises(InvalidInputError, match="empty"):
        classifier.sentiment(text)


def test_neighbours_of_any_length_change_no_score(classifier):
    alone = classifier.sentiment("还行").scores
    review, draw = COMPLAINT * 20, random.Random(0)
    crowds = [
        [review[: draw.randint(1, 300)] for _ in range(draw.randint(1, 9))] for _ in range(50)
    ]
    for neighbours in [[review[:300]], *crowds]:
        job = classifier.job("还行")
        batch = [job, *map(classifier.job, neighbours)]
        draw.shuffle(batch)
        classifier.step(batch)
        assert job.outputs.whole == pytest.approx(list(alone.values()), abs=1e-5)


@pytest.mark.parametrize("place", [0, WINDOW_CHARS - 4, 2 * WINDOW_CHARS + 500, 5 * WINDOW_CHARS])
def test_every_part_of_a_long_text_is_read(classifier, place):
    filler = "一" * (5 * WINDOW_CHARS)
    praised, damned = (filler[:place] + view * 3 + filler[place:] for view in (PRAISE, COMPLAINT))
    high, low = (
        result.scores["positive"] for result in classifier.sentiment_many([praised, damned])
    )
    assert high > low + 0.1


@given(st.lists(texts, min_size=1, max_size=6))
def test_follow_does_not_depend_on_where_the_pieces_were_cut(classifier, pieces):
    stream = classifier.follow()
    last = [stream.send(piece) for piece in pieces][-1]
    whole = classifier.follow().send("".join(pieces))
    assert last.scores == pytest.approx(whole.scores, abs=1e-5)


def test_follow_changes_its_mind_and_begins_with_none(classifier):
    with classifier.follow() as stream:
        labels = [stream.send(piece).label for piece in (" ", "包装很漂亮，", "但是" + COMPLAINT)]
    assert labels == ["uncertain", "positive", "negative"]


def test_a_piece_costs_its_own_length_however_long_the_stream(classifier):
    job = classifier.job(PRAISE)
    classifier.step([job])
    for _ in range(200):
        job = job.then(PRAISE)
        assert job.tokens == len(PRAISE)
        classifier.step([job])
        assert job.tokens == 0


def test_vectors_are_nearer_within_an_opinion_than_across(classifier):
    results = classifier.embed_many([PRAISE, "菜很好吃，非常满意", COMPLAINT])
    praise, more_praise, complaint = (np.array(result.vector) for result in results)
    assert np.linalg.norm(praise - more_praise) < np.linalg.norm(praise - complaint)
