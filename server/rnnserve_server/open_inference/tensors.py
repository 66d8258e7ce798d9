"""BYTES tensors: checking a request's, and reading and writing their elements."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rnnserve import InvalidInputError

BYTES = "BYTES"
RESULT = "result"

_LENGTH = struct.Struct("<I")
_FRAMING = "each is a 4-byte little-endian length and then that many bytes"
# Triton's extensions that would change where the data is, or what it means.
_UNSUPPORTED = "shared_memory_region", "classification"


def check(request: Any, name: str) -> int:
    """Check all but the elements of a request whose input must be `name`. Return their number."""
    if (given := [tensor.name for tensor in request.inputs[:9]]) != [name]:
        raise InvalidInputError(f"the model takes one input, {name!r}, and got {given!r:.200}")
    if (wanted := [tensor.name for tensor in request.outputs[:9]]) not in ([], [RESULT]):
        raise InvalidInputError(f"the model has one output, {RESULT!r}, and not {wanted!r:.200}")
    tensor = request.inputs[0]
    if tensor.datatype != BYTES:
        raise InvalidInputError(f"{name!r} must be {BYTES}, and is {tensor.datatype!r:.50}")
    shape = tensor.shape[:9]
    if not shape or shape[0] < 0 or shape[1:] not in ([], [1]):
        raise InvalidInputError(f"the shape of {name!r} must be [n] or [n, 1], and is {shape}")
    for each in tensor, *request.outputs:
        for parameter in _UNSUPPORTED:
            if parameter in each.parameters:
                raise InvalidInputError(f"{each.name!r} sets {parameter}, which is not supported")
    return int(shape[0])


def elements(request: Any) -> Iterator[bytes]:
    """Yield the elements of a checked request's input, from either kind of contents."""
    tensor, raw = request.inputs[0], request.raw_input_contents
    typed = [field.name for field, _ in tensor.contents.ListFields()]
    if raw and typed:
        raise InvalidInputError("set raw_input_contents or the input's contents, but not both")
    if len(raw) > 1:
        raise InvalidInputError(f"raw_input_contents has {len(raw):,} entries, for one input")
    if typed not in ([], ["bytes_contents"]):
        raise InvalidInputError(f"{BYTES} go in bytes_contents alone, and not in {typed}")
    count, expected = 0, tensor.shape[0]
    for count, element in enumerate(_unframe(raw[0]) if raw else tensor.contents.bytes_contents, 1):
        if count > expected:
            break
        yield element
    if count != expected:
        raise InvalidInputError(
            f"{tensor.name!r} has the shape {tensor.shape[:]}, but "
            f"{'more' if count > expected else count} elements"
        )


@contextmanager
def element(raw: bytearray) -> Iterator[None]:
    """Frame what the block appends to `raw` as one element."""
    start = len(raw)
    raw += bytes(_LENGTH.size)
    yield
    _LENGTH.pack_into(raw, start, len(raw) - start - _LENGTH.size)


def _unframe(raw: bytes) -> Iterator[bytes]:
    end = 0
    while end < len(raw):
        place, start = end, end + _LENGTH.size
        end = start + int.from_bytes(raw[place:start], "little")
        if end > len(raw):
            raise InvalidInputError(
                f"the element at byte {place:,} runs past the end of raw_input_contents; {_FRAMING}"
            )
        yield raw[start:end]
