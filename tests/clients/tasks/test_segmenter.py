"""One text in, one result or one error out."""

import pytest

from rnnserve import InvalidInputError, NotFoundError, TooLargeError
from rnnserve_models.segmenter import Segmenter
from tests.server.wire import SENTENCE, random_texts


def test_results_equal_the_in_process_ones(client):
    in_process = Segmenter.load()
    for text in random_texts(30):
        result = client.segment(text, user_words=["算机"])
        assert result == in_process.segment(text, user_words=["算机"])
        assert [text[start:end] for start, end in result.spans] == result.words


def test_a_loop_gets_the_result_of_each_calls_own_text_and_options(client):
    in_process, words = Segmenter.load(), []
    for number, text in enumerate(["我们主张和平", "他主张和解"] * 3):
        tags = number % 3 == 0
        assert client.segment(text, tags=tags) == in_process.segment(text, tags=tags)
        words[:] = ["张和"] * (number % 2)
        assert ("张和" in client.segment(text, user_words=words).words) == bool(words)


@pytest.mark.parametrize(
    ("unit", "span"), [("code_points", (2, 3)), ("utf16", (4, 5)), ("utf8", (8, 11))]
)
def test_offset_units(client, unit, span):
    result = client.segment("𠮷😀好", offset_unit=unit)
    assert (result.words[-1], result.spans[-1]) == ("好", span)


def test_probabilities_come_on_request(client):
    assert client.segment(SENTENCE).probabilities is None
    assert client.segment("", probabilities=True).probabilities == []
    first, second = client.segment("我们", probabilities=True).probabilities
    assert first.begin == max(first)
    assert second.end == max(second)


def test_models_and_dictionaries_are_chosen_by_name(client):
    assert "张和" in client.segment("我们主张和平", dictionaries=["names"]).words
    assert client.segment("好", model="jieba").model_version == "0.42.1"


@pytest.mark.parametrize(
    ("text", "options", "error", "complaint"),
    [
        ("好\ud83d", {}, InvalidInputError, r"lone surrogate, U\+D83D, at position 1"),
        ("好", {"user_words": ["\udc00"]}, InvalidInputError, "user_words has a lone surrogate"),
        (b"bytes", {}, InvalidInputError, "must be a str, not bytes"),
        ("好", {"user_words": "清华"}, InvalidInputError, "not one string"),
        ("好", {"offset_unit": "bytes"}, InvalidInputError, "use one of code_points"),
        ("好", {"user_words": ["长" * 101]}, InvalidInputError, "the limit is 100"),
        ("好", {"model": "nobody"}, NotFoundError, "the server has: .*segmenter"),
        ("好", {"dictionaries": ["nothing"]}, NotFoundError, "the server has: hints, names"),
    ],
    ids=ascii,
)
def test_a_mistake_is_explained(client, text, options, error, complaint):
    with pytest.raises(error, match=complaint):
        client.segment(text, **options)


@pytest.mark.parametrize(
    ("chars", "error", "flag"),
    [
        (1001, InvalidInputError, "--max-text-chars"),
        (200_000, TooLargeError, "--max-message-bytes"),
    ],
)
def test_a_limit_is_reported_with_the_flag_that_lifts_it(
    connect, strict_server, chars, error, flag
):
    with pytest.raises(error, match=flag):
        connect(strict_server.target).segment("好" * chars)
