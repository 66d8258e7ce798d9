import random

import pytest

from rnnserve import InvalidInputError
from rnnserve_models.segmenter import Dictionary
from rnnserve_models.segmenter.tags.corpus import TaggedSentence, read_tagged
from rnnserve_models.segmenter.training.scoring import tag_f1


def tagged(segmenter, text, **options):
    result = segmenter.segment(text, tags=True, **options)
    return " ".join(map("/".join, zip(result.words, result.tags, strict=True)))


def test_people_places_and_organisations_come_out_by_their_tags(segmenter):
    assert (
        tagged(segmenter, "王小明在上海访问新华社") == "王/nr 小明/nr 在/p 上海/ns 访问/v 新华社/nt"
    )


@pytest.mark.parametrize(
    "names", [["王小明"], ["欧阳修"], ["周恩来", "邓小平"], ["克林顿", "江泽民"], ["張愛玲"]]
)
def test_a_surname_joins_its_own_given_name(segmenter, names):
    assert (
        segmenter.segment(f"这是{''.join(names)}的书", join_names=True).words[-2 - len(names) : -2]
        == names
    )


def test_a_user_word_is_joined_to_nothing(segmenter):
    assert "小明" in segmenter.segment("王小明来了", join_names=True, user_words=["小明"]).words


def test_a_dictionarys_tag_overrules_the_model(segmenter):
    brands = Dictionary({"WIFI": None}, forced=True, tags={"WIFI": "brand"})
    assert tagged(segmenter, "ｗｉｆｉ\t好", dictionaries=[brands]) == "ｗｉｆｉ/brand \t/x 好/a"


def test_tags_do_not_depend_on_the_batch(segmenter):
    texts = ["好", "他们发展了经济", "", "经济的发展很快，" * 30, "𠮷😀", "发展"]
    together = [result.tags for result in segmenter.segment_many(texts, tags=True)]
    assert together == [segmenter.segment(text, tags=True).tags for text in texts]


def test_a_model_with_no_tags_says_so_and_leaves_names_alone(splitter):
    with pytest.raises(InvalidInputError, match="rnnserve train tags"):
        splitter.segment("好", tags=True)
    assert splitter.segment("王明", join_names=True) == splitter.segment("王明")


def test_a_corpus_may_have_slashes_brackets_and_capitals(tmp_path):
    path = tmp_path / "corpus.txt"
    path.write_text("[中央/n 电视台/N]nt  1/2/m //w [/w\n\n好\n", encoding="utf-8")
    with pytest.raises(InvalidInputError, match=r"corpus.txt:3: expected word/tag"):
        read_tagged(path)
    path.write_text(path.read_text(encoding="utf-8")[:-2], encoding="utf-8")
    assert read_tagged(path) == [(["中央", "电视台", "1/2", "/", "["], ["n", "n", "m", "w", "w"])]


def test_a_word_counts_only_with_its_tag():
    gold = TaggedSentence(["我", "爱", "北京"], ["r", "v", "ns"])
    found = TaggedSentence(["我", "爱", "北", "京"], ["r", "n", "ns", "ns"])
    assert tag_f1([gold], [found]) == round(200 / 7, 2)


def test_no_hanzi_is_punctuation_and_no_punctuation_is_a_word(segmenter):
    draw, chars = random.Random(0), [*map(chr, range(0x4E00, 0xA000, 7)), *"※→∶《》" * 200]
    texts = ["拼多多黄峥", *("".join(draw.choices(chars, k=8)) for _ in range(300))]
    for result in segmenter.segment_many(texts, tags=True):
        assert [tag == "w" for tag in result.tags] == [not word.isalpha() for word in result.words]


def test_a_name_that_holds_a_common_word_is_whole(segmenter):
    assert "林海洋" in segmenter.segment("教练让林海洋上场", join_names=True).words


def test_a_measure_word_needs_no_number(segmenter):
    assert "张/q" in tagged(segmenter, "帮我抽张纸巾")


def test_a_dish_that_begins_with_a_surname_is_a_noun(segmenter):
    assert "胡辣汤/n" in tagged(segmenter, "奶奶炖了一锅胡辣汤")
