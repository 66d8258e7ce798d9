"""Writes the film reviews without most of those on the two films that make up 40% of them.

Usage: film_reviews.py REVIEWS OUT

One film was loved and the other loathed, so a classifier would learn to tell the film, not the
opinion. The reviews name no film. Naive Bayes finds each one's, from those that name its stars.
"""

import re
import sys
from collections import Counter
from itertools import compress, pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sentiment_data import lines

NAMES_BY_LABEL = {"1": re.compile("钢铁侠|唐尼"), "0": re.compile("晓明|杨幂|何以")}
DROPPED_SHARE = 0.85
MIN_COUNT, SMOOTHING = 25, 0.3
OVERLAP = 0.6  # Neighbouring bigrams say much the same, so each counts for less.
ROUNDS = 5  # With more, a film's class drifts to a style of writing.

Floats = NDArray[np.float64]


def chances_of_film(rows: list[str]) -> Floats:
    """Return each review's, by expectation-maximisation among those of its own label."""
    bigrams = [dict.fromkeys(pairwise(row[2:].lower())) for row in rows]
    counts = Counter(bigram for own in bigrams for bigram in own)
    ids = {each: n for n, each in enumerate(b for b, count in counts.items() if count >= MIN_COUNT)}
    holders, held = np.array(
        [(number, ids[each]) for number, own in enumerate(bigrams) for each in own if each in ids]
    ).T

    def log_likelihoods(members: Floats) -> Floats:
        seen = np.bincount(held, members[holders], len(ids)) + SMOOTHING
        by_text = np.bincount(holders, np.log(seen / seen.sum())[held], len(rows))
        return np.asarray(OVERLAP * by_text + np.log(members.sum()))

    chances = np.zeros(len(rows))
    for label, names in NAMES_BY_LABEL.items():
        labelled = np.array([row[0] == label for row in rows], float)
        own = labelled * [bool(names.search(row)) for row in rows]
        for _ in range(ROUNDS):
            odds = log_likelihoods(own) - log_likelihoods(labelled - own)
            own = labelled * np.exp(-np.logaddexp(0, -odds))
        chances += own
    return chances


def main(reviews: Path, out: Path) -> None:
    rows = lines(reviews)
    kept = np.random.default_rng(0).random(len(rows)) > DROPPED_SHARE * chances_of_film(rows)
    out.write_text("".join(f"{row}\n" for row in compress(rows, kept)), encoding="utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
