"""One-sentence calls, many in flight, against a server that does nothing but gRPC."""

from collections.abc import Sequence
from statistics import median

from benchmarks import markdown
from benchmarks.reach import Mark, Report
from benchmarks.run import Run
from benchmarks.serving import endpoints
from benchmarks.serving.endpoints import ECHO, OURS, Sample
from benchmarks.serving.h2load import Callers
from benchmarks.timing import interleave

_CALLERS = Callers(connections=1, streams=64)
_SATURATED = 0.9
_HEADER = ("Server", "Calls a second", "Against echo", "Server CPU per call", "Server CPU use")


def report(run: Run) -> Report:
    with endpoints.ours_and_echo(run) as field:
        trials = {name: endpoints.closed_loop(run, field[name], _CALLERS) for name in field}
        samples = interleave(trials, run.rounds)

    rates = {name: median(each.calls.per_second for each in samples[name]) for name in samples}
    what = f"One-sentence unary calls, {_CALLERS.in_flight} in flight"
    marks = [Mark(what, rates[OURS] / rates[ECHO], "{:.0%} of the echo server", floor=0.8)]
    text = markdown.section(
        "One-sentence calls",
        f"{_CALLERS.in_flight} in flight on one connection, for about {run.seconds:g} s a round. "
        f"{endpoints.METHOD} {markdown.spread_legend(run.rounds)}",
        markdown.table(_HEADER, (_row(name, samples[name], rates[ECHO]) for name in samples)),
        *(_caveat(name, samples[name]) for name in samples),
    )
    return Report(text, marks)


def _row(name: str, samples: Sequence[Sample], echo_rate: float) -> list[str]:
    rates = [each.calls.per_second for each in samples]
    return [
        name,
        markdown.spread(rates, ",.0f"),
        f"{median(rates) / echo_rate:.0%}",
        f"{median(each.cpu_per_call for each in samples) * 1e6:.0f} µs",
        f"{median(each.cpu_use for each in samples):.0%}",
    ]


def _caveat(name: str, samples: Sequence[Sample]) -> str:
    if median(each.cpu_use for each in samples) >= _SATURATED:
        return ""
    return (
        f"The {name} server used under {_SATURATED:.0%} of its core, so waiting or another "
        "process limited its rate. Compare the CPU time per call too."
    )
