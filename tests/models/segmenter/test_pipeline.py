"""The bundled segmenter, on the kinds of text that users send."""

from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import numpy as np
import pytest

from rnnserve import InvalidInputError
from rnnserve_models.segmenter.job import WINDOW_CHARS
from rnnserve_models.segmenter.pipeline import TaggingEngine
from tests.corpora import sentences

FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}


def test_plain_chinese_is_cut_into_its_words(segmenter):
    result = segmenter.segment("我们今天去学校。")
    assert result.words == ["我们", "今天", "去", "学校", "。"]
    assert result.spans == [(0, 2), (2, 4), (4, 5), (5, 7), (7, 8)]
    assert result.model_version == segmenter.version
    assert result.probabilities is None


def test_empty_text_gives_no_words(segmenter):
    result = segmenter.segment("", probabilities=True)
    assert (result.words, result.spans, result.probabilities) == ([], [], [])


@pytest.mark.parametrize(
    "text", ["他住在𠮷田村", "重5㎏…", "㍿ﬁ½①İß", "\ufeff好\uffff\U0010ffff", "好\0\x01\x1c\x85坏"]
)
def test_rare_characters_come_back_as_they_were(segmenter, text):
    result = segmenter.segment(text)
    assert "".join(result.words) == text
    assert [text[start:end] for start, end in result.spans] == result.words


def test_spans_count_code_points(segmenter):
    assert segmenter.segment("𠮷😀好").spans == [(0, 1), (1, 2), (2, 3)]


@pytest.mark.parametrize(
    "text", ["房号1208,WiFi免费", "销量12,480台,增长7.25%", "3D打印(PLA)真棒!", "做A/B测试"]
)
def test_full_width_text_is_cut_as_its_half_width_twin(segmenter, text):
    assert segmenter.segment(text.translate(FULL_WIDTH)).ends == segmenter.segment(text).ends


@pytest.mark.parametrize(
    ("traditional", "simplified"),
    [
        ("圖書館週末開放", "图书馆周末开放"),
        ("他看著窗外說：「頭髮乾了。」", "他看着窗外说：“头发干了。”"),
        ("臺灣的經濟發展很快", "台湾的经济发展很快"),
    ],
)
def test_both_scripts_get_the_same_cuts(segmenter, traditional, simplified):
    result = segmenter.segment(traditional)
    assert result.ends == segmenter.segment(simplified).ends
    assert "".join(result.words) == traditional


def test_probabilities_explain_the_words(segmenter):
    first, second, third = segmenter.segment("我们的", probabilities=True).probabilities
    assert min(first.begin, second.end, third.single) > 0.5
    assert [sum(first), sum(second), sum(third)] == pytest.approx([1, 1, 1], abs=1e-5)


def test_a_long_text_has_probabilities_for_each_character(segmenter):
    text = "我们去学校。" * 1500
    likeliest = np.argmax(segmenter.segment(text, probabilities=True).probabilities, axis=1)
    assert likeliest.tolist() == [0, 2, 3, 0, 2, 3] * 1500


def test_unpunctuated_text_is_read_once_in_bounded_windows(vocabulary):
    lengths = []

    def tag(features):
        lengths.extend(features.lengths.tolist())
        return np.zeros((*features.chars.shape, 4), dtype=np.float32) + np.float32([0, -9, 0, -9])

    words = TaggingEngine(vocabulary, tag).segment("山水" * 200_000).words
    assert words == ["山水"] * 200_000
    assert max(lengths) <= WINDOW_CHARS
    assert sum(lengths) < 1.1 * 400_000


def test_unpunctuated_text_is_not_truncated(segmenter):
    text = "山水" * 200_000
    assert "".join(segmenter.segment(text).words) == text


@pytest.mark.parametrize(("first", "rest"), [("a", "a"), ("7", "7"), (" ", " "), ("e", "\u0301")])
def test_a_token_longer_than_a_window_stays_whole(splitter, first, rest):
    token = first + rest * 3 * WINDOW_CHARS
    assert splitter.segment(f"看{token}吧").words == ["看", token, "吧"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"text": "好\ud83d"}, "lone surrogate, U\\+D83D, at position 1"),
        ({"text": "好".encode()}, "must be a str, not bytes"),
        ({"text": None}, "must be a str, not NoneType"),
        ({"text": "好", "user_words": "蓝桥驿"}, "not one string"),
        ({"text": "好", "user_words": ["\udc00"]}, "lone surrogate"),
    ],
)
def test_bad_arguments_are_named(segmenter, arguments, cause):
    with pytest.raises(InvalidInputError, match=cause):
        segmenter.segment(**arguments)


def test_segment_many_refuses_one_string(segmenter):
    with pytest.raises(InvalidInputError, match="not one string"):
        list(segmenter.segment_many("我们"))


def test_segment_many_streams_an_endless_iterable_in_order(segmenter):
    results = islice(segmenter.segment_many(map(str, count())), 5000)
    assert [result.words for result in results] == [[str(number)] for number in range(5000)]


def test_threads_may_share_a_segmenter(segmenter):
    def cut(text):
        return segmenter.segment(text, user_words=[text[1:4]])

    texts = list(map("".join, sentences(200)))
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(cut, texts)) == list(map(cut, texts))


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("在京东买的洗发水是假的", "京东"),
        ("这家店很靠谱", "靠谱"),
        ("出门别忘了带充电宝", "充电宝"),
        ("戴森V12吸尘器", "戴森"),
        ("哈弗h6雨刮臂", "哈弗"),
        ("买了一件T恤", "T恤"),
    ],
)
def test_brands_and_todays_words_are_whole(segmenter, text, word):
    assert word in segmenter.segment(text).words


def test_the_sentence_decides_between_words_that_overlap(segmenter):
    assert segmenter.segment("他把手举得很高").words[1:4] == ["把", "手", "举"]
    assert "把手" in segmenter.segment("门的把手坏了").words
