"""The loop that gives each input of a request its value or its own error."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from rnnserve import InvalidInputError
from rnnserve.types import to_message
from rnnserve_models.runtime.batching import Plan, Result, Work
from rnnserve_server.repository.registry import ServedModel

Input = TypeVar("Input")

INPUTS_BETWEEN_PAUSES = 64
"""Other callers wait while a plan runs, so it pauses this often among its inputs."""


def answer_each(
    blocks: Iterable[Sequence[Input]],
    begin: Callable[[Input], Work[Result]],
    results: Any,
    fill: Callable[[Any, Result], None],
    model: ServedModel[Any],
    prepare: Callable[[Any], Iterable[Sequence[Any]]] = lambda _work: (),
) -> Plan[Any, None]:
    """Add to a reply's `results` one for each input. `fill` writes a result into its `value`."""
    for block in blocks:
        accepted, texts = [], []
        for number, item in enumerate(block, start=1):
            result = results.add()
            try:
                accepted.append((begin(item), result))
                texts += [item] if isinstance(item, str) else []
            except InvalidInputError as error:
                result.error.CopyFrom(to_message(error))
                model.metrics.refused_inputs.inc()
            if not number % INPUTS_BETWEEN_PAUSES:
                yield ()
        for work, _ in accepted:
            yield from prepare(work)
        yield [job for work, _ in accepted for job in work.jobs]
        for number, (work, result) in enumerate(accepted, start=1):
            result.value.SetInParent()  # A value may have no field set.
            fill(result.value, work.result())
            if not number % INPUTS_BETWEEN_PAUSES:
                yield ()
        model.metrics.record_texts(texts, model.pipeline)
