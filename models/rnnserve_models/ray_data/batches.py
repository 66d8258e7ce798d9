"""Reads one column of a batch and adds others, in any of Ray's three batch formats."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd  # type: ignore[import-untyped]
import pyarrow as pa  # type: ignore[import-untyped]

from rnnserve import InvalidInputError

Batch = Any
"""An Arrow table, a pandas frame, or a mapping of NumPy arrays."""


class Kind(NamedTuple):
    """What a model reads."""

    name: str
    python: tuple[type, ...]
    arrow: pa.DataType
    """The type of a column whose own was lost, as NumPy loses that of one with only nulls."""


TEXT = Kind("text", (str,), pa.string())
IMAGE = Kind("image files' bytes or vectors", (bytes, list, np.ndarray), pa.binary())


def column_names(batch: Batch) -> list[str]:
    return list(batch.column_names if isinstance(batch, pa.Table) else batch)


def read_column(batch: Batch, name: str, kind: Kind) -> list[Any]:
    """Return each row's value, or the `InvalidInputError` of a row that has none."""
    if name not in (names := column_names(batch)):
        listing = ", ".join(map(repr, names))
        raise InvalidInputError(f"there is no column {name!r}; set column= to one of {listing}")
    values = _arrow_values(batch[name]) if isinstance(batch, pa.Table) else list(batch[name])
    for row, value in enumerate(values):
        if isinstance(value, (*kind.python, InvalidInputError)):
            continue
        if pd.isna(value) is not True:
            raise InvalidInputError(
                f"column {name!r} holds {type(value).__name__} values, and this model reads "
                f"{kind.name}; set column= to another, or convert this one"
            )
        values[row] = InvalidInputError(f"{name} is null")
    return values


def add_columns(batch: Batch, columns: Mapping[str, pa.Array], source: str, kind: Kind) -> Batch:
    """Return a new batch of the same format. The Arrow types of `columns` survive in each."""
    if isinstance(batch, pa.Table):
        for name, values in columns.items():
            batch = batch.append_column(name, values)
        return batch
    if batch[source].dtype == object and batch[source].ndim == 1 and pd.isna(batch[source]).all():
        columns = {source: pa.nulls(len(batch[source]), kind.arrow), **columns}
    if isinstance(batch, pd.DataFrame):
        return batch.assign(**{n: pd.arrays.ArrowExtensionArray(v) for n, v in columns.items()})
    return {**batch, **columns}


def _arrow_values(column: pa.ChunkedArray) -> list[Any]:
    try:
        return list(column.to_pylist())
    except UnicodeDecodeError:  # Parquet's readers do not check that strings are UTF-8.
        return list(map(_decoded, column))


def _decoded(cell: pa.Scalar) -> Any:
    try:
        return cell.as_py()
    except UnicodeDecodeError as error:
        return InvalidInputError(f"the text has invalid UTF-8 at byte {error.start}")
