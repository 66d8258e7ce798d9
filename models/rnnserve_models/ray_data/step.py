"""What every callable does: a result or an error for each row, in columns of fixed types."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import pyarrow as pa  # type: ignore[import-untyped]

from rnnserve import InvalidInputError
from rnnserve_models.ray_data.batches import (
    TEXT,
    Batch,
    Kind,
    add_columns,
    column_names,
    read_column,
)

Many = Callable[[Sequence[Any]], Iterable[Any]]
"""A pipeline's `*_many` method, with its options."""


class Output(NamedTuple):
    type: pa.DataType
    read: Callable[[Any], object]
    """Picks the column's value from a result."""

    def column(self, outcomes: Iterable[Any]) -> pa.Array:
        values = [None if isinstance(o, InvalidInputError) else self.read(o) for o in outcomes]
        return pa.array(values, self.type)


class Step:
    def __init__(
        self, column: str, into: str, many: Many, outputs: Mapping[str, Output], kind: Kind = TEXT
    ) -> None:
        """The keys of `outputs` are what follows `into` in the columns' names."""
        list(many([]))  # A bad option raises now, or every row would be blamed for it.
        self._column, self._many, self._kind = column, many, kind
        self._outputs = {into + suffix: output for suffix, output in outputs.items()}
        self._error = f"{into}_error"

    def __call__(self, batch: Batch) -> Batch:
        """Return the batch with the results' columns, and the errors' column, at its right."""
        if taken := {*self._outputs, self._error}.intersection(column_names(batch)):
            raise InvalidInputError(
                f"there is already a column {min(taken)!r}; set into= to another name"
            )
        outcomes = self._run(read_column(batch, self._column, self._kind))
        columns = {name: output.column(outcomes) for name, output in self._outputs.items()}
        errors = [str(each) if isinstance(each, InvalidInputError) else None for each in outcomes]
        columns[self._error] = pa.array(errors, pa.string())
        return add_columns(batch, columns, self._column, self._kind)

    def _run(self, values: list[Any]) -> list[Any]:
        """Replace each value that is not an error by its outcome."""
        ordinary: list[int] = []
        # Blanks are common and some models refuse them, which would break up the others' batch.
        blank: list[int] = []
        for row, value in enumerate(values):
            if not isinstance(value, InvalidInputError):
                (blank if isinstance(value, str) and not value.strip() else ordinary).append(row)
        for rows in ordinary, blank:
            outcomes = _outcomes(self._many, [values[row] for row in rows])
            for row, outcome in zip(rows, outcomes, strict=True):
                values[row] = outcome
        return values


def _outcomes(many: Many, items: Sequence[Any]) -> Iterator[Any]:
    """Yield each item's result or refusal. A refusal names no item, so halving finds it."""
    done = 0
    try:
        for result in many(items):
            done += 1
            yield result
    except InvalidInputError as error:
        if len(items) - done == 1:
            yield error
        else:
            middle = (done + len(items)) // 2
            yield from _outcomes(many, items[done:middle])
            yield from _outcomes(many, items[middle:])
