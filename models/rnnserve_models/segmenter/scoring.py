"""Word precision, recall and F1, as the SIGHAN bakeoffs define them."""

from collections.abc import Container, Iterable
from itertools import accumulate, pairwise

from rnnserve_models.report import percent
from rnnserve_models.segmenter.corpus import Sentence
from rnnserve_models.segmenter.engine import Engine


def score_words(
    gold: Iterable[Sentence], predicted: Iterable[Sentence], known: Container[str] | None = None
) -> dict[str, float]:
    """Return percentages. A word is right if it starts and ends where a gold word does.

    With `known`, the training words, there is also the recall of the gold words outside it.
    """
    right = expected = found = unknown = unknown_right = 0
    for gold_words, predicted_words in zip(gold, predicted, strict=True):
        spans = set(_spans(predicted_words))
        found += len(spans)
        expected += len(gold_words)
        for word, span in zip(gold_words, _spans(gold_words), strict=True):
            right += span in spans
            if known is not None and word not in known:
                unknown += 1
                unknown_right += span in spans
    scores = {
        "f1": percent(2 * right, found + expected),
        "precision": percent(right, found),
        "recall": percent(right, expected),
    }
    if unknown:
        scores["oov_recall"] = percent(unknown_right, unknown)
    return scores


def score_engine(
    engine: Engine, gold: list[Sentence], known: Container[str] | None = None
) -> dict[str, float]:
    results = engine.segment_many(map("".join, gold))
    return score_words(gold, (result.words for result in results), known)


def _spans(words: Sentence) -> Iterable[tuple[int, int]]:
    return pairwise(accumulate(map(len, words), initial=0))
