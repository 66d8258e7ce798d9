"""A tiny made-up language, which a network learns in seconds."""

import random

TIMES = ["今天", "昨天", "周末", "早上", "每年", "星期三"]
PEOPLE = ["我", "他", "我们", "老师", "学生", "邻居", "工程师", "小朋友"]
PLACES = ["家", "学校", "公园", "车站", "图书馆", "博物馆", "人民广场"]
VERBS = ["看", "买", "画", "修理", "寻找", "喜欢", "研究"]
QUALITIES = ["新", "旧", "红色", "便宜", "漂亮"]
THINGS = ["书", "花", "地图", "风筝", "照片", "自行车", "计算机"]
VERDICTS = {"很好": "Good", "不差": "Good", "很差": "Bad", "不好": "Bad", "请问几点": "Question"}


def sentences(count, seed=0):
    """Return sentences as lists of words. The same seed gives the same ones."""
    pick = random.Random(seed).choice

    def clause():
        place = pick([[], ["在", pick(PLACES)]])
        quality = pick([[], [pick(QUALITIES), "的"]])
        return [pick(PEOPLE), *place, pick(VERBS), *quality, pick(THINGS)]

    return [[pick(TIMES), *clause(), *pick([[], ["，", *clause()]]), "。"] for _ in range(count)]


def reviews(count, seed=0):
    """Return (text, label) pairs. The verdict at the end decides the label."""
    pick = random.Random(seed).choice
    pairs = []
    for words in sentences(count, seed):
        verdict, label = pick(list(VERDICTS.items()))
        pairs.append((f"{''.join(words[1:-1])}，{verdict}", label))
    return pairs


def write_corpus(path, count=200, seed=0):
    """Write a sentence on each line, with spaces between its words, and return the path."""
    lines = [f"{' '.join(words)}\n" for words in sentences(count, seed)]
    path.write_text("".join(lines), encoding="utf-8")
    return path
