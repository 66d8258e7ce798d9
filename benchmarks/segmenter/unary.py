"""One-sentence calls, against a server that does nothing but gRPC."""

import asyncio
import operator
import re
from collections.abc import Sequence
from functools import partial
from statistics import mean, median

import uvloop

from benchmarks import markdown
from benchmarks.load import IN_FLIGHT, Check, Load, unary_load
from benchmarks.run import Run
from benchmarks.segmenter import corpora
from benchmarks.servers import Server, echo_server, model_server
from benchmarks.timing import interleave
from rnnserve.v1.segmenter_pb2 import SegmentRequest, SegmentResponse

_METHOD = "/rnnserve.v1.SegmenterService/Segment"
_SENTENCE = re.compile(r"[^。！？]+[。！？]*")
_ECHO = "empty echo"
_SATURATED = 0.9
_HEADER = (
    "Server",
    "Calls a second",
    "Against echo",
    "Server CPU per call",
    "Server CPU use",
    "Generator CPU use",
)


def report(run: Run) -> str:
    sentences = [text for line in corpora.news_lines(run.data) for text in _SENTENCE.findall(line)]
    requests = [SegmentRequest(texts=[text]).SerializeToString() for text in sentences]
    with (
        model_server("segmenter", run.cores.server) as ours,
        echo_server(_METHOD, run.cores.server) as echo,
        asyncio.Runner(loop_factory=uvloop.new_event_loop) as runner,
    ):

        def trial(server: Server, check: Check) -> Load:
            return runner.run(unary_load(server, _METHOD, requests, check, run.seconds))

        trials = {
            "rnnserve": partial(trial, ours, _rejoins),
            _ECHO: partial(trial, echo, operator.eq),
        }
        loads = interleave(trials, run.rounds)

    echo_rate = median(load.calls_per_second for load in loads[_ECHO])
    return markdown.section(
        "One-sentence calls",
        f"Sentences of pku/test, {mean(map(len, sentences)):.0f} characters on average, "
        f"{IN_FLIGHT} in flight, for {run.seconds:g} s a round. Replies carry the words. "
        f"{markdown.spread_legend(run.rounds)}",
        markdown.table(_HEADER, (_row(name, loads[name], echo_rate) for name in loads)),
        *(_caveat(name, loads[name]) for name in loads),
    )


def _rejoins(request: bytes, reply: bytes) -> bool:
    results = SegmentResponse.FromString(reply).results
    rejoined = ["".join(result.value.words) for result in results]
    return rejoined == SegmentRequest.FromString(request).texts[:]


def _row(name: str, loads: Sequence[Load], echo_rate: float) -> list[str]:
    rates = [load.calls_per_second for load in loads]
    return [
        name,
        markdown.spread(rates, ",.0f"),
        f"{median(rates) / echo_rate:.0%}",
        f"{median(load.server_cpu_per_call for load in loads) * 1e6:.0f} µs",
        f"{median(load.server_cpu_use for load in loads):.0%}",
        f"{median(load.generator_cpu_use for load in loads):.0%}",
    ]


def _caveat(name: str, loads: Sequence[Load]) -> str:
    if median(load.server_cpu_use for load in loads) >= _SATURATED:
        return ""
    return (
        f"The {name} server used under {_SATURATED:.0%} of its core, so the generator or another "
        "process limited its rate. Compare the CPU time per call instead."
    )
