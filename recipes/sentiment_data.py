"""Writes the classifier's model-labelled training rows: what the labelled reviews have too few of.

Usage: sentiment_data.py DATA OUT

posts.tsv and prose.tsv are real text with no opinion. composed.tsv is facts and questions about
orders, and short reviews, negations, contrasts and feelings, many of them made of real clauses.
"""

import json
import lzma
import random
import re
import sys
import tomllib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

Row = tuple[str, str]
POLES = NEGATIVE, POSITIVE = "negative", "positive"
OPPOSITE = {NEGATIVE: POSITIVE, POSITIVE: NEGATIVE}
NEUTRAL = "neutral"

HERE = Path(__file__).parent
HELD_OUT = HERE.parent / "tests/models/sentiment/held_out.tsv"
GRAMMAR = {
    name: words.split()
    for name, words in tomllib.loads((HERE / "sentiment_grammar.toml").read_text()).items()
}
REVIEWS = "chnsenticorp", "shopping", "takeaway", "books", "movies"
# Text with no labels, and how many neutral sentences to take from each file.
PROSE = {
    "raw/chat.txt": 3500,
    "raw/requests.txt": 2500,
    "raw/headlines.txt": 2000,
    "entities/cluener/train.jsonl": 3000,
    "entities/msra/train.jsonl": 1000,
    "entities/ecommerce/train.jsonl": 1000,
    "segmentation/balanced/train.txt": 12000,
    "translation/tatoeba/train.tsv": 4000,
}
# These state facts even where they have a word such as 好 or 死, so their passages are taken whole.
REFERENCE = {
    "raw/recipes.txt": 1500,
    "raw/laws.txt": 1000,
    "raw/paper-titles.txt": 1000,
    "entities/wikipedia/train.jsonl": 3000,
    "entities/resume/train.jsonl": 500,
    "segmentation/wikipedia/raw-1.txt": 4000,
}

CLAUSE = re.compile(r"\w+")
SENTENCE = re.compile(r"[^。！？]{5,90}(?:[。！？]|$)")
PASSAGE = re.compile(r"[^。！？].{4,140}(?:[。！？]|$)")
DEGREE = "非常|特别|十分|相当|比较|有点|很|挺|太"
JUDGEMENT = re.compile(rf"(\w{{0,5}}?)[也都还]?(?:{DEGREE})([^\W的了]{{1,3}}?)[了的啊哦]?")
HEDGE = re.compile("[不没无未别非吗呢？?但却虽]|如果|以为|就是|一般")
PLAIN_OPINION = re.compile("[好差烂棒赞爱恨美丑哭笑惨！!]|喜欢|不错|可惜|精彩|优秀|经典|出色")

draw = random.Random(0)


def lines(path: Path) -> list[str]:
    return lzma.decompress(path.read_bytes()).decode().rstrip("\n").split("\n")


def expand(name: str, **lists: list[str]) -> str:
    if name == "n":
        return str(draw.randint(1, 9))
    phrase = draw.choice(lists.get(name) or GRAMMAR[name]).strip("_")
    return re.sub(r"\{(\w+)\}", lambda slot: expand(slot[1], **lists), phrase)


def one_sided(labels: Counter[str], least: int, share: float) -> str | None:
    label, count = labels.most_common(1)[0]
    return label if count >= max(least, share * labels.total()) else None


class Reviews:
    """The clauses and the qualities that reviews of one label use again and again."""

    def __init__(self, data: Path) -> None:
        clauses: dict[str, Counter[str]] = defaultdict(Counter)
        for name in REVIEWS:
            for line in lines(data / f"sentiment/{name}/train.tsv.xz"):
                for clause in dict.fromkeys(CLAUSE.findall(line[2:])):
                    if len(clause) <= 14 and not clause.isascii():
                        clauses[clause][POLES[int(line[0])]] += 1

        judgements = [
            m for c in clauses if (m := JUDGEMENT.fullmatch(c)) and not HEDGE.search(m[1])
        ]
        qualities: dict[str, Counter[str]] = defaultdict(Counter)
        for match in judgements:
            qualities[match[2]] += clauses[match[0]]
        self.poles = {
            q: pole for q, seen in qualities.items() if (pole := one_sided(seen, 14, 0.8))
        }
        self.subjects = defaultdict(list)
        for match in judgements:
            if match[2] in self.poles and not HEDGE.search(match[2]):
                self.subjects[match[2]].append(match[1] if len(match[1]) > 1 else "")
        self.qualities = {
            pole: [
                quality
                for quality, subjects in self.subjects.items()
                if self.poles[quality] == pole
                for _ in range(round(len(subjects) ** 0.5))
            ]
            for pole in POLES
        }
        words = [word for word in self.poles if len(word) > 1]
        feelings = (w for name in ("sad", "glad", "grieving", "rejoicing") for w in GRAMMAR[name])
        self.opinion = re.compile("|".join([PLAIN_OPINION.pattern, *words, *feelings]))

        self.clauses: dict[str, list[str]] = {pole: [] for pole in POLES}
        for clause, seen in clauses.items():
            # A fact, such as "it came today", can lean one way by chance. It takes more sightings.
            judges = self.opinion.search(clause) or re.search(f"{DEGREE}|[不没]", clause)
            if pole := one_sided(seen, 4 if judges else 12, 0.85 if judges else 0.95):
                self.clauses[pole] += [clause] * round(seen.total() ** 0.3)

    def clause(self, pole: str) -> str:
        return draw.choice(self.clauses[pole]) if draw.random() < 0.7 else self.judgement(pole)

    def several(self, pole: str) -> str:
        return "，".join(self.clause(pole) for _ in range(draw.randint(1, 3)))

    def judgement(self, pole: str, negated: bool = False) -> str:
        """A real subject and quality in another form, or a flaw or merit that is there or not."""
        plain = OPPOSITE[pole] if negated else pole
        quality = draw.choice(self.qualities[plain])
        subject = draw.choice(["", *draw.choices(self.subjects[quality], k=2)])
        if draw.random() < 0.15:
            thing = expand("merit" if plain == POSITIVE else "flaw")
            return expand("lacks" if negated else "has").format(thing)
        return subject + expand("reversed" if negated else "kept").format(quality)

    def slots(self, pole: str) -> dict[str, list[str]]:
        quality = draw.choice(self.qualities[pole])
        return {"subject": self.subjects[quality], "quality": [quality], "bad": [quality]}


def pieces(data: Path, name: str, form: re.Pattern[str]) -> list[str]:
    texts = lines(data / f"{name}.xz")
    if name.endswith("jsonl"):
        texts = [json.loads(text)["text"] for text in texts]
    plain = (text.split("\t")[0].replace(" ", "") for text in texts)
    found = list(dict.fromkeys(s for text in plain for s in form.findall(text)))
    draw.shuffle(found)
    return found


def neutral_prose(data: Path, prose: dict[str, list[str]], reviews: Reviews) -> Iterator[Row]:
    for name, count in REFERENCE.items():
        yield from ((NEUTRAL, text) for text in pieces(data, name, PASSAGE)[:count])
    for name, count in PROSE.items():
        for text in [s for s in prose[name][: 4 * count] if not reviews.opinion.search(s)][:count]:
            yield NEUTRAL, text


def felt_prose(prose: dict[str, list[str]], reviews: Reviews) -> Iterator[Row]:
    """Opinions on the neutral text's own topics, so that no topic stands for a label."""
    words = {NEGATIVE: ("sad", "grieving"), POSITIVE: ("glad", "rejoicing")}
    cues = {}
    for pole, names in words.items():
        qualities = "|".join(q for q in reviews.subjects if reviews.poles[q] == pole and len(q) > 1)
        feelings = "|".join(w for name in names for w in GRAMMAR[name] if w not in ("满足", "笑了"))
        cues[pole] = re.compile(f"(?:{DEGREE})(?:{qualities})|{feelings}")
    for text in (text for texts in prose.values() for text in texts if len(text) <= 45):
        poles = [pole for pole, cue in cues.items() if cue.search(text)]
        if len(poles) == 1 and not HEDGE.search(text.replace("非常", "")):
            yield poles[0], text


def opinion(reviews: Reviews, pole: str) -> str:
    """Each shape occurs with both labels, so that none gives its label away."""
    negative, other = pole == NEGATIVE, OPPOSITE[pole]

    def after_praise() -> str:
        if negative:
            return f"{reviews.several(POSITIVE)}，{expand('but')}{expand('fault')}"
        gripe = expand("gripe", **reviews.slots(NEGATIVE))
        ending = draw.choice([draw.choice(["就是", "只是"]) + gripe, reviews.judgement(pole, True)])
        return f"{reviews.clause(pole)}，{reviews.several(pole)}，{ending}"

    def feeling() -> str:
        if negative and draw.random() < 0.15:
            return expand("who") + expand("loss")
        mood, act = ("sad", "grieving") if negative else ("glad", "rejoicing")
        return expand("feeling", mood=GRAMMAR[mood], act=GRAMMAR[act])

    def beside_a_fact() -> str:
        parts = [expand("fact"), reviews.clause(pole)]
        return "，".join(parts if draw.random() < 0.7 else reversed(parts))

    def of_an_aspect() -> str:
        more, less = ("less", "more") if negative else ("more", "less")
        if draw.random() < 0.5:
            clause = expand("aspect") + expand("in_respect") + expand(f"{pole}_verdict")
        else:
            scale = draw.choice(GRAMMAR["scales"])
            side, way = draw.choice([("wanted", more), ("unwanted", less)])
            grade = draw.choice(GRAMMAR[f"{scale}_{way}"])
            clause = expand(f"{scale}_{side}") + expand(f"{pole}_extent").format(grade)
        return expand("link") + expand("owner") + clause

    shapes: dict[Callable[[], str], int] = {
        lambda: reviews.clause(pole): 22,
        lambda: draw.choice(reviews.qualities[pole]): 14,
        lambda: reviews.judgement(pole): 6,
        lambda: reviews.judgement(pole, negated=True): 20,
        lambda: f"{reviews.clause(pole)}，{reviews.judgement(pole, draw.random() < 0.5)}": 5,
        lambda: f"{reviews.judgement(other)}，{expand(f'{pole}_turn')}{reviews.several(pole)}": 5,
        lambda: f"{reviews.judgement(other)}，{expand(f'{pole}_turn')}{reviews.judgement(pole)}": 4,
        lambda: f"{expand('emphasis')}，{reviews.judgement(pole, draw.random() < 0.3)}": 4,
        lambda: expand("fault") if negative else reviews.several(pole): 5,
        of_an_aspect: 28,
        after_praise: 18,
        feeling: 8,
        beside_a_fact: 9,
    }
    return draw.choices(list(shapes), list(shapes.values()))[0]()


class HeldOut:
    """The texts that share a clause with the tests' sentences, which no model may learn from."""

    def __init__(self) -> None:
        texts = (line.split("\t")[-1] for line in HELD_OUT.read_text().splitlines())
        self._clauses = {clause for text in texts for clause in CLAUSE.findall(text)}
        self._long = re.compile("|".join(each for each in sorted(self._clauses) if len(each) >= 5))

    def __contains__(self, text: str) -> bool:
        return not self._clauses.isdisjoint(CLAUSE.findall(text)) or bool(self._long.search(text))


def write(path: Path, rows: Iterable[Row]) -> None:
    """Vary the last mark, so that it stands for no label."""
    held = HeldOut()
    with path.open("w") as file:
        print("label\ttext", file=file)
        for label, text in rows:
            if CLAUSE.search(text) and text not in held:
                asks = label == NEUTRAL and re.search("[吗？几哪]|怎么|多[少久]|什么", text[-8:])
                mark = draw.choice(["", "？", "？"] if asks else ["", "。"])
                print(label, text.replace('"', "").rstrip("。！？") + mark, sep="\t", file=file)


def main(data: Path, out: Path) -> None:
    reviews = Reviews(data)
    prose = {name: pieces(data, name, SENTENCE) for name in PROSE}
    posts = lines(data / "sentiment/neutral/train.txt.xz")
    write(out / "posts.tsv", ((NEUTRAL, text) for text in posts))
    write(out / "prose.tsv", neutral_prose(data, prose, reviews))
    orders = (expand("neutral", **reviews.slots(draw.choice(POLES))) for _ in range(16_000))
    rows = [(NEUTRAL, text) for text in dict.fromkeys(orders)]
    rows += [(pole, opinion(reviews, pole)) for pole in POLES * 26_000]
    write(out / "composed.tsv", [*rows, *felt_prose(prose, reviews)])
    dev = lines(data / "sentiment/neutral/dev.txt.xz")
    (out / "neutral-dev.tsv").write_text(
        "label\ttext\n" + "".join(f"{NEUTRAL}\t{text}\n" for text in dev)
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
