"""Builds a vocabulary: the characters and n-grams, and which labels each n-gram goes with."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rnnserve_models.sentiment.encoding import (
    CONTEXT_CHARS,
    EVIDENCE_STEP,
    FIRST_CHARACTER,
    NGRAM_LENGTHS,
    SPACE,
    START,
    UNKNOWN,
    Evidence,
    Ids,
    Vocabulary,
    keys_by_end,
)
from rnnserve_models.sentiment.training.lexicon import Lexicon
from rnnserve_models.sentiment.training.regression import Floats, fit_folds, fold_of
from rnnserve_models.text.folding import CODE_POINTS, SPACES, CodePoints, Folding, to_code_points
from rnnserve_models.text.ngrams import CharIds, Keys

_MAX_CHARACTERS = 8000
_MAX_NGRAMS = 2_000_000
_MAX_CELLS = 32_000_000  # n-grams times the labels of all regressions
_SMOOTHING = 1.5
_FULL_FAMILIARITY = 6  # as the logarithm of a count of texts


@dataclass(frozen=True)
class NgramCounts:
    """The training texts that have each n-gram, by the n-gram's row."""

    texts: NDArray[np.int64]
    weights: Floats  # (rows, labels)
    fitted: Evidence  # (FOLDS, rows, columns): the regressions' log-odds, without each fold
    listed: Evidence  # (rows, 0 or 1): a lexicon's score
    min_texts: int
    counted: int
    """The number of texts. An example with a higher index is auxiliary."""

    def evidence(self) -> Evidence:
        fitted = np.rint(self.fitted.mean(axis=0, dtype=np.float32)).astype(np.int8)
        return np.hstack([self._summarise(self.texts, self.weights, fitted), self.listed])

    def evidence_of_others(
        self, rows: Ids, examples: NDArray[np.int64], own_weights: Floats, noise: Floats
    ) -> Evidence:
        """Return a batch's evidence as if each text in it had never been counted.

        Otherwise a rare n-gram would give away the label, and the network would trust it too much.
        `noise`, in standard errors, blurs the counts, whose exact values can give it away as well.
        """
        # rows: (time, batch, 4); own_weights: (batch, labels); noise: (time, batch, 4, labels)
        is_counted = (examples < self.counted)[:, None]
        others = np.maximum(
            self.weights.take(rows, axis=0) - (own_weights * is_counted)[:, None], 0
        )
        others = np.maximum(others + noise * np.sqrt(others), 0)
        fitted = self.fitted[fold_of(examples)[:, None], rows]
        evidence = self._summarise(self.texts.take(rows) - is_counted, others, fitted)
        return np.concatenate([evidence, self.listed[rows]], axis=-1).reshape(*rows.shape[:2], -1)

    def _summarise(self, texts: NDArray[np.int64], weights: Floats, fitted: Evidence) -> Evidence:
        """Return the log-odds by the counts, how familiar the n-gram is, and the fitted ones."""
        familiarity = np.log1p(np.maximum(texts, 0))[..., None] / _FULL_FAMILIARITY
        parts = _log_odds(np.log(weights + _SMOOTHING)), _in_steps(familiarity), fitted
        summary: Evidence = np.concatenate(parts, axis=-1) * (texts >= self.min_texts)[..., None]
        return summary


def _log_odds(scores: Floats) -> Evidence:
    """They sum to zero over the labels, so the last is left out."""
    return _in_steps(2 * (scores[..., :-1] - scores.mean(axis=-1, keepdims=True)))


def _in_steps(values: NDArray[np.floating[Any]]) -> Evidence:
    steps: Evidence = np.rint(values / EVIDENCE_STEP).clip(-127, 127).astype(np.int8)
    return steps


def build_vocabulary(
    labels: list[str], texts: Sequence[str], weights: Floats, domains: Sequence[range] = ()
) -> tuple[Vocabulary, NgramCounts]:
    """`weights` is (texts, labels), with each text's weight under its own label.

    Each of `domains` is a run of texts, which gets a regression of its own.
    """
    folding = Folding.for_training()
    folded = folding.fold(to_code_points("".join(START + text for text in texts)))
    char_ids = _char_ids(folded)
    sizes = [CONTEXT_CHARS + len(text) for text in texts]
    owners = np.repeat(np.arange(len(texts), dtype=np.int32), sizes)[CONTEXT_CHARS:]

    pairs = [_distinct_pairs(keys, owners) for keys in keys_by_end(char_ids.take(folded))]
    counted = [np.unique(keys, return_counts=True) for keys, _ in pairs]
    ngrams, counts = map(np.concatenate, zip(*counted, strict=True))
    # The rarest go, as far as the table's size demands.
    own_labels = [weights[domain].any(axis=0) for domain in domains]
    room = min(_MAX_NGRAMS, _MAX_CELLS // (len(labels) + int(np.sum(own_labels))))
    min_texts = int(np.sort(counts)[-room]) + 1 if len(counts) > room else 1
    kept = counts >= min_texts
    holders = np.concatenate([holders for _, holders in pairs])[np.repeat(kept, counts)]
    ngrams, counts = ngrams[kept], counts[kept]
    starts = counts.cumsum() - counts
    by_label = np.stack([np.add.reduceat(column[holders], starts) for column in weights.T], axis=1)
    rows = np.arange(1, len(ngrams) + 1, dtype=np.int32).repeat(counts)
    fits = [_fit(holders, rows, weights, len(ngrams))]
    for domain, has_label in zip(domains, own_labels, strict=True):
        own = (holders >= domain.start) & (holders < domain.stop)
        fits.append(_fit(holders[own], rows[own], weights[:, has_label], len(ngrams)))
    fitted = np.concatenate(fits, axis=-1)

    unlisted = np.zeros((len(ngrams) + 1, 0), np.int8)
    totals = NgramCounts(
        _after_zeros(counts), _after_zeros(by_label), fitted, unlisted, min_texts, len(texts)
    )
    return Vocabulary(labels, folding, char_ids, ngrams, totals.evidence()), totals


def _fit(holders: Ids, rows: Ids, weights: Floats, ngrams: int) -> Evidence:
    return np.stack(list(map(_log_odds, fit_folds(holders, rows, weights, ngrams + 1))))


def with_lexicon(
    vocabulary: Vocabulary, counts: NgramCounts, lexicon: Lexicon
) -> tuple[Vocabulary, NgramCounts]:
    """Add each word's score to its evidence, and a row for each word that no text has."""
    spelled = "".join(word.rjust(len(NGRAM_LENGTHS)) for word in lexicon)
    ids = vocabulary.char_ids.take(vocabulary.folding.fold(to_code_points(spelled)))
    known = (ids.reshape(len(lexicon), -1) != UNKNOWN).all(axis=1)
    by_length = keys_by_end(ids)[:, :: len(NGRAM_LENGTHS)]
    keys = by_length[[len(word) - 1 for word in lexicon], range(len(lexicon))][known]
    ngrams = np.union1d(vocabulary.ngrams, keys)
    old_rows = np.zeros(len(ngrams) + 1, np.intp)
    old_rows[ngrams.searchsorted(vocabulary.ngrams) + 1] = range(1, len(vocabulary.ngrams) + 1)
    scores, listed = np.array(list(lexicon.values())), np.zeros((len(old_rows), 1), np.int8)
    listed[ngrams.searchsorted(keys) + 1, 0] = _in_steps(
        scores[known] / np.sqrt(np.mean(scores**2))
    )
    counts = replace(
        counts,
        texts=counts.texts[old_rows],
        weights=counts.weights[old_rows],
        fitted=counts.fitted[:, old_rows],
        listed=listed,
    )
    return replace(vocabulary, ngrams=ngrams, evidence=counts.evidence()), counts


def _char_ids(folded: CodePoints) -> CharIds:
    counts = np.bincount(folded, minlength=CODE_POINTS)
    counts[to_code_points(SPACES)] = 0
    commonest = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), _MAX_CHARACTERS)]
    table = np.full(CODE_POINTS, UNKNOWN, dtype=np.uint16)
    table[to_code_points(SPACES)] = SPACE
    table[commonest] = np.arange(len(commonest)) + FIRST_CHARACTER
    return table


def _distinct_pairs(keys: Keys, owners: Ids) -> tuple[Keys, Ids]:
    """Return each n-gram with each text that has it, once, in the n-grams' order."""
    order = np.argsort(keys, kind="stable")
    keys, owners = keys[order], owners[order]
    is_first = np.concatenate([[True], (keys[1:] != keys[:-1]) | (owners[1:] != owners[:-1])])
    return keys[is_first], owners[is_first]


def _after_zeros(rows: NDArray[Any]) -> NDArray[Any]:
    """Put in row 0, which stands for every unknown n-gram."""
    return np.concatenate([np.zeros_like(rows[:1]), rows])
