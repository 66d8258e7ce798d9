import io
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rnnserve import InvalidInputError
from rnnserve_models.segmenter import Dictionary
from rnnserve_models.segmenter.pipeline import load_engine
from tests.corpora import sentences

PIECES = [
    *["我们", "主张", "和平", "杭研", "蓝桥驿", "圖書館", "𠮷"],
    *["👍🏽", "C++", "3.5%", "，", " ", "\r\n"],
]


@pytest.fixture(scope="module")
def engine():
    return load_engine("jieba")


@pytest.fixture(scope="module")
def jieba(tmp_path_factory):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        from jieba import Tokenizer

    tokenizer = Tokenizer()
    tokenizer.tmp_dir = str(tmp_path_factory.mktemp("jieba"))
    tokenizer.initialize()
    return tokenizer


@given(st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8"), max_size=20).map("".join))
def test_it_cuts_as_jieba_does(engine, jieba, text):
    assert engine.segment(text).words == jieba.lcut(text)


def test_it_cuts_a_text_of_many_windows_as_jieba_does(engine, jieba):
    text = "".join(map("".join, sentences(900)))
    assert engine.segment(text).words == jieba.lcut(text)


def test_a_dictionary_acts_as_load_userdict_and_only_on_its_request(engine, jieba, tmp_path):
    entries = "蓝桥驿 3 ns\n量子纠缠理论\n张和 2\n"
    (path := tmp_path / "words.txt").write_text(entries, encoding="utf-8")
    text = "我们主张和平，在蓝桥驿研究量子纠缠理论"
    loaded = type(jieba)()
    loaded.FREQ, loaded.total, loaded.initialized = dict(jieba.FREQ), jieba.total, True
    loaded.load_userdict(io.StringIO(entries))

    assert engine.segment(text, dictionaries=[Dictionary.read(path)]).words == loaded.lcut(text)
    assert engine.segment(text).words == jieba.lcut(text) != loaded.lcut(text)


def test_user_words_are_whole(engine):
    words = engine.segment("blue fox主张和平", user_words=["Blue Fox", "张和"]).words
    assert words == ["blue fox", "主", "张和", "平"]


def test_it_refuses_to_give_probabilities(engine):
    with pytest.raises(InvalidInputError, match="jieba has no tag probabilities"):
        engine.segment("好", probabilities=True)
