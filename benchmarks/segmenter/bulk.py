"""Characters a second: rnnserve over gRPC, against libraries called in-process."""

import time
from collections.abc import Sequence
from functools import partial
from statistics import median

from benchmarks import markdown
from benchmarks.run import Run
from benchmarks.segmenter import contenders, corpora
from benchmarks.segmenter.contenders import Contender
from benchmarks.servers import model_server
from benchmarks.timing import cycle_for, interleave
from rnnserve import Client
from rnnserve_models.segmenter import Segmenter


def report(run: Run) -> str:
    lines = corpora.news_lines(run.data)
    jieba = contenders.jieba()
    with model_server("segmenter", run.cores.server) as server, Client(server.target) as client:
        field = [
            contenders.ours("rnnserve over gRPC", client),
            contenders.ours("rnnserve in-process", Segmenter.load()),
            jieba,
            contenders.rjieba(),
            contenders.thulac(),
        ]
        trials = {each.name: partial(chars_per_second, each, lines, run.seconds) for each in field}
        rates = interleave(trials, run.rounds)

    baseline = median(rates[jieba.name])
    rows = (
        [name, markdown.spread(samples, ",.0f"), f"{median(samples) / baseline:.2f}×"]
        for name, samples in rates.items()
    )
    return markdown.section(
        "Bulk segmentation",
        f"The lines of pku/test, for {run.seconds:g} s a round, to lists of words. The peers run "
        f"in-process. {markdown.spread_legend(run.rounds)}",
        markdown.table(["Segmenter", "Characters a second", "Against jieba"], rows),
    )


def chars_per_second(contender: Contender, lines: Sequence[str], seconds: float) -> float:
    """Feed it lines for `seconds`. The clock runs until the last of them has been answered."""
    chars = 0

    def counted(line: str) -> str:
        nonlocal chars
        chars += len(line)
        return line

    started = time.perf_counter()
    for _ in contender.segment(map(counted, cycle_for(lines, seconds))):
        pass
    return chars / (time.perf_counter() - started)
