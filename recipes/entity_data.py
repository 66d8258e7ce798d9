"""Writes the corpora and word lists of the bundled entity model, labelled PER, LOC and ORG.

Usage: python recipes/entity_data.py DATA OUT
"""

import json
import random
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from pathlib import Path

from rnnserve_models.entities.corpus import Document, Span, read_corpus
from rnnserve_models.readers.textfile import read_lines

WEIBO = {"PER.NAM": "PER", "LOC.NAM": "LOC", "GPE.NAM": "LOC", "ORG.NAM": "ORG"}
CLUENER = {"name": "PER", "address": "LOC", "scene": "LOC", "position": "TITLE"}
CLUENER |= dict.fromkeys(("company", "government", "organization"), "ORG")
CLUENER |= dict.fromkeys(("book", "game", "movie"), "WORK")
RESUME = {"NAME": "PER", "ORG": "ORG", "LOC": "LOC", "CONT": "LOC", "TITLE": "TITLE"}

# People's Daily tags words, so a name of several words is known only by its first and its last.
_ORGANISATION = re.compile(
    "(?:公司|集团|银行|[分支总央]行|大学|学院|中学|小学|学校|医院|研究[所院会]|科学院|委员会|协会|"
    "学会|基金会|联合会|理事会|议会|国会|[省市县区地州]委|党委|纪委|[^内全大外北南东西中头局]部|"
    "[^结格布大全僵政]局|厅|署|法院|检察院|议院|办公室|中心|组织|联盟|[^排部军]队|[^会]社|厂|[^入]党|"
    "电视台|电台|[使领]馆|剧[院团]|乐团|代表团|交易所|军区|政协|人大|常委会|工会|中央|海关|派出所)$"
)
_SITE = re.compile(
    "(?:机场|大桥|广场|公园|车站|铁路|公路|大街|半岛|海峡|盆地|高原|平原|三角洲|水库|宾馆|饭店|"
    "博物馆|体育[馆场]|大会堂|自治[区州县]|特别行政区|开发区|特区|共和国|联邦|王国)$"
)
_NATIONAL = "国家 全国 中央 国际 世界 中华 中共 最高".split()
_MODIFIERS = {"n", "ns", "nt", "nz", "vn", "j", "b", "l", "nx"}
_NOT_IN_NAMES = set(
    "记者 总统 总理 主席 部长 省长 市长 书记 局长 政府 有关 驻 代表 领导 一些 各级 当地".split()
)
_SHORT_PLACES = set(
    "中美英法德日俄韩朝澳港台京津沪渝粤闽苏浙鲁豫鄂湘川滇黔陕甘藏疆皖赣冀晋辽琼桂欧亚非巴以伊印越泰意加华"
)
_LONG_SURNAMES = "欧阳 司马 上官 诸葛 司徒 皇甫 端木 令狐 夏侯 慕容".split()

# What CC-CEDICT's gloss says of a headword. The first that matches counts.
_GLOSSES = {
    "person": r"^[A-Z][^/]*\((?:c\. )?\d{3,4}(?: BC)?\s?-|\((?:given )?name\)|^surname ",
    "organisation": r"^[A-Z][^/]*(?:Universit|Compan|Corporation|Bank\b|Party\b|Ministry|Agency|"
    r"Institute|Airlines|Association|Group\b|Organi[sz]ation|Committee|Commission|Council|Inc\b|"
    r"compan|brand|manufacturer|corporation|team|club|chain|retailer|website|platform|maker)",
    "place": r"^[A-Z][^/]*(?i:county|city|district|province|town|capital|river|island|mountain|"
    r"prefecture|lake|state\b|region|country|republic|sea\b)",
    "proper": r"^[A-Z][a-z]",
    "common": "",
}
_SWAPPED = 0.15
_PLAIN_SENTENCES = 0.3
_RECIPE_LINES = 1200


def relabel(path: Path, labels: Mapping[str, str]) -> list[Document]:
    return [
        Document(text, [Span(s.start, s.end, labels[s.label]) for s in spans if s.label in labels])
        for text, spans in read_corpus(path)
    ]


def peoples_daily(path: Path) -> Iterator[Document]:
    for line in read_lines(path):
        for sentence in re.split(r"(?<=[。！？]/w) ", line):
            words, tags = zip(*(token.rsplit("/", 1) for token in sentence.split()), strict=True)
            yield sentence_names(words, tags)


def sentence_names(words: Sequence[str], tags: Sequence[str]) -> Document:
    starts = [0, *accumulate(map(len, words))]
    spans, first = [], 0
    while first < len(words):
        last, label = _name_at(words, tags, first)
        if label:
            spans.append(Span(starts[first], starts[last + 1], label))
        elif tags[first] == "j" and set(words[first]) <= _SHORT_PLACES:
            spans += (Span(at, at + 1, "LOC") for at in range(*starts[first : first + 2]))
        first = last + 1
    return Document("".join(words), spans)


def _name_at(words: Sequence[str], tags: Sequence[str], first: int) -> tuple[int, str | None]:
    """Return the last word and the label of the name that begins here."""
    word, tag = words[first], tags[first]
    if tag == "nr":
        is_surname = len(word) == 1 or word in _LONG_SURNAMES
        return first + (is_surname and "nr" in tags[first + 1 : first + 2]), "PER"
    name = first, {"ns": "LOC", "nt": "ORG"}.get(tag)
    if tag == "j" and len(word) > 2 and _ORGANISATION.search(word):
        name = first, "ORG"
    if tag in ("ns", "nt", "nz") or word in _NATIONAL:
        for last in range(first + 1, min(first + 8, len(words))):
            if words[last] in _NOT_IN_NAMES:
                break
            if tags[last] not in _MODIFIERS and not words[last].startswith("第"):
                break
            if _ORGANISATION.search("名" + words[last]):
                name = last, "ORG"
            elif _SITE.search(words[last]) and last - first < 3 and tags[last] != "ns":
                name = last, "LOC"
    return name


def swap_in(document: Document, names: Mapping[str, list[str]], share: float) -> Document:
    """The news of one month in 1998 has few of today's names."""
    text, spans, done = "", [], 0
    for start, end, label in document.spans:
        swapped = end - start > 1 and random.random() < share
        name = random.choice(names[label]) if swapped else document.text[start:end]
        text += document.text[done:start] + name
        spans.append(Span(len(text) - len(name), len(text), label))
        done = end
    return Document(text + document.text[done:], spans)


def made_up_people(news: Iterable[Document], words: list[str], count: int) -> Iterator[str]:
    """Surnames with other given names or with common words, and familiar forms such as 小李."""
    found = {text[s.start : s.end] for text, spans in news for s in spans if s.label == "PER"}
    people = sorted(name for name in found if len(name) in (2, 3))
    initials = Counter(name[0] for name in people)
    people = [name for name in people if initials[name[0]] >= 25]
    for _ in range(count):
        surname, given = random.choice(people)[0], random.choice(people)[1:]
        familiar = f"小{surname} 老{surname} 阿{given[-1]} 小{given[-1]} {given[-1] * 2}".split()
        forms = surname + given, surname + random.choice(words), random.choice(familiar)
        yield random.choices(forms, (7, 1, 2))[0]


def main(data: Path, out: Path) -> None:
    random.seed(0)
    out.mkdir(parents=True, exist_ok=True)
    corpora, lists = data / "entities", data / "entities/lists"

    def write(name: str, lines: Iterable[str]) -> None:
        (out / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")

    def write_corpus(name: str, documents: Iterable[Document]) -> None:
        records = ({"text": text, "entities": spans} for text, spans in documents)
        write(f"{name}.jsonl", (json.dumps(each, ensure_ascii=False) for each in records))

    kinds: dict[str, list[str]] = {kind: [] for kind in _GLOSSES}
    for line in read_lines(next((data / "translation/cc-cedict").glob("*.xz"))):
        word, gloss = line.split("\t")
        if len(word) > 1 and word.isalpha():
            kinds[next(k for k, sign in _GLOSSES.items() if re.search(sign, gloss))].append(word)
    write("cc-cedict.txt", (f"{word} 1 {kind}" for kind in kinds for word in kinds[kind]))
    terms = (line.split("\t") for line in read_lines(data / "segmentation/thuocl/words.tsv.xz"))
    domains = {"diming": "place", "lishimingren": "person"}
    write("thuocl.txt", (f"{w} 1 {domains.get(d, 'term')}" for w, _, d in terms if w.isalpha()))
    places = [line.split("\t")[0] for line in read_lines(lists / "places.tsv.xz")]
    write("places.txt", filter(str.isalpha, places))
    companies = list(filter(str.isalpha, read_lines(lists / "company-short-names.txt.xz")))
    write("companies.txt", companies)

    japanese = list(filter(str.isalpha, read_lines(lists / "persons-japanese.txt.xz")))
    names = {
        "PER": kinds["person"] + random.sample(japanese, 600),
        "LOC": kinds["place"] + random.sample(places, 2000),
        "ORG": kinds["organisation"] + random.sample([c for c in companies if len(c) > 3], 600),
    }
    # MSRA's news is from the same newspaper.
    scored = {each.text[:20] for each in read_corpus(corpora / "msra/dev.jsonl.xz")}
    news = [
        swap_in(each, names, _SWAPPED)
        for each in peoples_daily(data / "segmentation/people-daily/train.pos.txt.xz")
        if each.text[:20] not in scored and (each.spans or random.random() < _PLAIN_SENTENCES)
    ]
    write_corpus("people-daily", news)
    write_corpus("cluener", relabel(corpora / "cluener/train.jsonl.xz", CLUENER))
    write_corpus("resume", relabel(corpora / "resume/train.jsonl.xz", RESUME))
    write_corpus("weibo-dev", relabel(corpora / "weibo/dev.jsonl.xz", WEIBO))
    # Recipes have hardly a name, and many foods that look like one.
    steps = [line for line in read_lines(next(data.glob("raw/recipes*"))) if len(line) < 60]
    plain = [Document(line, []) for line in random.sample(steps, _RECIPE_LINES)]
    posts = relabel(corpora / "weibo/train.jsonl.xz", WEIBO)
    write_corpus("weibo", posts)
    write_corpus("everyday", posts + plain)

    names["PER"] += made_up_people(news, [word for word in kinds["common"] if len(word) == 2], 3000)
    write_corpus("variants", (swap_in(each, names, 0.6) for each in 2 * posts if each.spans))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
