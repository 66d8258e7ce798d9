"""Characters a second: rnnserve over gRPC, against libraries called in-process."""

from functools import partial

from benchmarks import markdown
from benchmarks.run import Run
from benchmarks.segmenter import contenders, corpora
from benchmarks.servers import model_server
from benchmarks.timing import chars_per_second, interleave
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
        trials = {
            each.name: partial(chars_per_second, each.segment, lines, run.seconds) for each in field
        }
        rates = interleave(trials, run.rounds)

    return markdown.section(
        "Bulk segmentation",
        f"The lines of pku/test, for {run.seconds:g} s a round, to lists of words. The peers run "
        f"in-process. {markdown.spread_legend(run.rounds)}",
        markdown.rate_table("Segmenter", rates, jieba.name),
    )
