"""proto3's JSON mapping, in steps short enough for other threads to run between them."""

import json
import json.scanner
from typing import Any

from google.protobuf import json_format
from google.protobuf.message import Message

from rnnserve import InvalidInputError

# json's C code keeps the GIL until it is done, so a larger document goes through its Python twin.
_ONE_STEP_BYTES = 1 << 16
_MAX_CAUSE_CHARS = 500  # protobuf quotes a wrong value whole
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False)


def load(document: bytes | bytearray, what: str) -> Any:
    """Parse JSON. `what` is its name in an error."""
    decoder: Any = json.JSONDecoder(object_pairs_hook=_without_repeats)
    if len(document) > _ONE_STEP_BYTES:
        decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    try:
        return decoder.decode(document.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InvalidInputError(
            f"{what} is not UTF-8, at byte {error.start:,}; send it as UTF-8, uncompressed"
        ) from None
    except RecursionError:
        raise InvalidInputError(f"{what} is nested too deeply") from None
    except ValueError as error:
        raise InvalidInputError(f"{what} is not valid JSON: {_brief(error)}") from None


def fill(message: Message, fields: object) -> None:
    """Set a message's fields from parsed JSON."""
    name = message.DESCRIPTOR.name
    if not isinstance(fields, dict):
        raise InvalidInputError(f"a {name} is a JSON object, in braces")
    try:
        json_format.ParseDict(fields, message)
    except Exception as error:  # A value of the wrong type can raise nearly anything.
        raise InvalidInputError(f"not a valid {name}: {_brief(error)}") from None


def dump(message: Message, size: int) -> bytes:
    """Return UTF-8, with nothing escaped that need not be. `size` is the message's, in bytes."""
    fields = json_format.MessageToDict(message)
    if size <= _ONE_STEP_BYTES:
        return _ENCODER.encode(fields).encode()
    document = bytearray()
    for piece in _ENCODER.iterencode(fields):
        document += piece.encode()
    return bytes(document)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = {}
    for name, value in pairs:
        if name in fields:
            raise ValueError(f"the key {name!r} is repeated")
        fields[name] = value
    return fields


def _brief(error: Exception) -> str:
    cause = " ".join(str(error)[:_MAX_CAUSE_CHARS].split()).rstrip(".")
    return cause.encode(errors="backslashreplace").decode()  # It may quote a lone surrogate.
