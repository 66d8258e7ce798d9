"""What rules settle: where clauses end, and which texts are empty or foreign."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rnnserve import InvalidInputError
from rnnserve_models.sentiment.clauses import MAX_CLAUSED_CHARS, clause_spans
from rnnserve_models.sentiment.screening import _PLACEHOLDER, Screen, is_empty, is_ordinary

texts = st.text(st.sampled_from("好但是可惜无ab1 ,.，。？\u3000\nの😀"))


@pytest.mark.parametrize(
    "clauses",
    [
        ["物流很快", "，", "但是屏幕碎了"],
        ["物流很快", "", "但是屏幕碎了"],
        ["不但是正品还便宜", "！！！", "有点可惜没有赠品"],
        ["花了1,299.5元", ", ", "在jd.com买的", "...", "iPhone 15很好"],
        ["质量好", " ", "发货快", "\n", "能退吗？", "", "不能"],
    ],
)
def test_a_text_is_divided_at_its_clauses(clauses):
    text = "".join(clauses)
    assert [text[start:end] for start, end in clause_spans(text)] == clauses[::2]


@given(texts)
def test_clauses_are_in_order_and_lose_no_letter(text):
    edges = [edge for span in clause_spans(text) for edge in span]
    assert edges == sorted(edges)
    kept = "".join(text[start:end] for start, end in clause_spans(text))
    assert [*filter(str.isalpha, kept)] == [*filter(str.isalpha, text)]


def test_too_long_a_text_for_clauses_is_refused():
    with pytest.raises(InvalidInputError, match="the limit for clauses is 200,000"):
        clause_spans("好" * (MAX_CLAUSED_CHARS + 1))


@pytest.mark.parametrize(
    "text",
    [
        *("此用户没有填写评价。", "此用戶沒有填寫評論!", "该用户未填写评价内容", "系统默认好评"),
        *("评价方未及时做出评价,系统默认好评!", "15天内买家未作出评价", "您没有填写内容，默认好评"),
        *("。。。", "111111", "?", "无", "N/A", "aaaaaa"),
    ],
)
def test_placeholders_and_junk_are_empty(text):
    assert is_empty(text)


@pytest.mark.parametrize(
    "text", ["好", "好好好好", "无语", "默认好评，其实很差", "👍", "ok", "5星"]
)
def test_the_shortest_reviews_are_not_empty(text):
    assert not is_empty(text)


@pytest.mark.parametrize(
    ("text", "foreign"),
    [
        ("Awful food and rude waiters at 海底捞", True),
        ("料理は最悪でした", True),
        ("맛있어요", True),
        ("Ужасно", True),
        ("iPhone15ProMax好", False),
        ("鲜の每日C很好喝", False),
    ],
)
def test_names_in_other_scripts_do_not_make_chinese_foreign(text, foreign):
    assert Screen().then(text).is_foreign == foreign


@given(texts, texts)
def test_a_screen_does_not_depend_on_where_the_pieces_were_cut(first, second):
    assert Screen().then(first).then(second) == Screen().then(first + second)


@given(texts | st.from_regex(_PLACEHOLDER, fullmatch=True))
def test_a_text_that_skips_the_screen_would_have_passed_it(text):
    screen = Screen().then(text)
    assert not (is_ordinary(text) and (screen.is_empty or screen.is_foreign))
