"""Whether ten times the text takes ten times as long."""

import time
from functools import partial
from itertools import cycle, islice
from statistics import median

from benchmarks import markdown
from benchmarks.run import BenchmarkError, Run
from benchmarks.segmenter import corpora
from benchmarks.servers import model_server
from benchmarks.timing import interleave
from rnnserve import Client

_SIZES = (40_000, 400_000)


def report(run: Run) -> str:
    sources = {
        "山水 repeated, unpunctuated": "山水",
        "pku/test as one text": "\n".join(corpora.news_lines(run.data)),
    }
    with model_server("segmenter", run.cores.server) as server, Client(server.target) as client:
        trials = {
            (name, size): partial(_milliseconds, client, "".join(islice(cycle(source), size)))
            for name, source in sources.items()
            for size in _SIZES
        }
        times = interleave(trials, run.rounds)

    def row(name: str) -> list[str]:
        short, long = (times[name, size] for size in _SIZES)
        ratio = median(long) / median(short)
        return [name, markdown.spread(short, ".1f"), markdown.spread(long, ".1f"), f"{ratio:.1f}×"]

    header = ["Text", *(f"{size:,} characters, ms" for size in _SIZES), "Ratio"]
    return markdown.section(
        "Long texts",
        f"One `Client.segment` call over gRPC. {markdown.spread_legend(run.rounds)}",
        markdown.table(header, map(row, sources)),
    )


def _milliseconds(client: Client, text: str) -> float:
    started = time.perf_counter()
    words = client.segment(text).words
    elapsed = time.perf_counter() - started
    if "".join(words) != text:
        raise BenchmarkError(f"the words of a text of {len(text):,} characters do not rejoin to it")
    return elapsed * 1000
