"""How soon a server with the segmenter alone is ready, and how much memory it holds."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import NamedTuple

from benchmarks import markdown
from benchmarks.run import Run
from benchmarks.segmenter import contenders, corpora
from benchmarks.servers import model_server
from benchmarks.timing import chars_per_second, interleave
from rnnserve import Client


class _Life(NamedTuple):
    seconds_to_ready: float
    ready_megabytes: float
    loaded_megabytes: float


def report(run: Run) -> str:
    lines = corpora.news_lines(run.data)
    [lives] = interleave({"rnnserve": lambda: _live(run, lines)}, run.rounds).values()
    seconds, ready, loaded = zip(*lives, strict=True)
    rows = [
        ["Seconds from spawn to ready", markdown.spread(seconds, ".2f")],
        ["Resident MB when ready", markdown.spread(ready, ".0f")],
        [f"Resident MB after {run.seconds:g} s of bulk load", markdown.spread(loaded, ".0f")],
        # The server runs in this interpreter's environment.
        ["torch installed", "yes" if find_spec("torch") else "no"],
    ]
    return markdown.section(
        "Start-up and memory",
        "`rnnserve serve --only segmenter`, a new process each round, with its files in the "
        f"system's cache. {markdown.spread_legend(run.rounds)}",
        markdown.table(["Measure", "Result"], rows),
    )


def _live(run: Run, lines: Sequence[str]) -> _Life:
    with model_server("segmenter", run.cores.server) as server:
        ready_megabytes = server.resident_megabytes()
        with Client(server.target) as client:
            chars_per_second(contenders.ours("rnnserve", client).segment, lines, run.seconds)
        return _Life(server.seconds_to_ready, ready_megabytes, server.resident_megabytes())
