from contextlib import closing

import pytest

from rnnserve_cli.report.counts import Counts, Figures, Key
from rnnserve_cli.report.mentions import Finding, Quoted
from rnnserve_cli.report.terms import clause_terms


@pytest.mark.parametrize("held", [1, 3, 1000])
def test_counts_are_exact_however_often_they_move_to_disk(monkeypatch, held):
    monkeypatch.setattr("rnnserve_cli.report.counts._MAX_HELD_COUNTS", held)
    with closing(Counts()) as counts:
        for n in range(30):
            key = Key("a", f"2026-0{1 + n % 2}")
            counts.figures(key).reviews += 1
            leaks = ["leak"] * (n % 3 == 0)
            clauses = {"complaints": [Quoted(leaks, n % 9, f"leak {n}")]}
            counts.add_terms(key, {f"rare{n}", "often", *leaks}, clauses)
            counts.figures(Key(f"b{n % 2}", "")).reviews += 1
        counts.finish()
        first, *others = counts.subjects()
        assert (first.figures, len(others)) == (Figures(reviews=30), 2)
        assert counts.top_words(first, 3) == ["often", "leak", "rare0"]
        assert counts.findings(first, "complaints", 3) == [Finding("leak", 10, "leak 6")]
        assert [each.figures.reviews for each in counts.periods("a")] == [15, 15]


@pytest.mark.parametrize(
    ("negative", "reviews", "interval"),
    [(81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611)), (1, 29, (0.0061, 0.1718))],
)
def test_the_interval_is_wilsons(negative, reviews, interval):
    assert Figures(reviews, negative).interval == pytest.approx(interval, abs=1e-4)


def test_text_that_the_model_cannot_read_is_no_part_of_a_share():
    figures = Figures(reviews=40, negative=5, uncertain=20)
    assert (figures.share, figures.too_few) == (0.25, True)


def test_a_term_keeps_its_negation_and_a_bare_verdict_is_none():
    words = ["水果", "不", "太", "新鲜", "的", "快递", "慢", "失望"]
    assert clause_terms(words) == ["水果", "不新鲜", "快递", "慢"]
