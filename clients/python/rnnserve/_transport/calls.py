"""A call as a task describes it, for either client to send. Nothing here does I/O."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sized
from dataclasses import dataclass
from typing import Any, Generic, Literal, NamedTuple, Protocol, TypeVar

from google.protobuf.message import Message

from rnnserve.types.checks import at_position, check_choice, check_collection, check_text
from rnnserve.types.errors import Error, InvalidInputError, TooLargeError, from_message, unwrap

Result = TypeVar("Result")
OnError = Literal["raise", "yield"]

CHUNKS_IN_FLIGHT = 4
# A longer text travels alone, so that short ones need not wait for it.
_MAX_SHARED_CHARS = 1000


class Reply(Protocol):
    model_version: str


class Inputs(NamedTuple):
    """What an RPC's inputs are, and how many travel together."""

    field: str
    """The request's repeated field that holds them."""
    check: Callable[[object], Any]
    """Returns an input in the form that is sent, or raises `InvalidInputError`."""
    max_items: int
    max_size: int
    """The sum of their lengths."""


TEXTS = Inputs("texts", check_text, max_items=2000, max_size=64_000)
SENTENCES = Inputs("texts", check_text, max_items=128, max_size=4000)
"""For generative models, which take far longer over a text."""


@dataclass(slots=True)
class Call(Generic[Result]):
    """A call of an RPC that takes several inputs and gives a value or an error for each."""

    given: Any
    """The caller's input, unchecked. In a `*_many` method, all of them."""
    inputs: Inputs
    template: Any
    """A request that lacks only its inputs. Its type says which RPC to call."""
    read: Callable[[Any, Any, Any], Result]
    """Makes a result of a value, the reply that it came in, and its input."""
    timeout: float | None

    def of(self, given: Any) -> "Call[Result]":
        """Return the same call of another input."""
        return Call(given, self.inputs, self.template, self.read, self.timeout)

    def request(self, items: list[Any]) -> Message:
        request: Message = type(self.template)(**{self.inputs.field: items})
        request.MergeFrom(self.template)
        return request

    def kind(self, item: Any) -> Hashable | None:
        """Calls of one kind may share a message. This one travels alone if it has none."""
        # A generative model would make every text of a message wait for the longest.
        if self.inputs is not TEXTS or len(item) > _MAX_SHARED_CHARS:
            return None
        return self.template.DESCRIPTOR, self.template.SerializeToString(), self.timeout

    def result(self, item: Any, reply: Any, place: int = 0) -> Result:
        outcome = reply.results[place]
        if outcome.HasField("error"):
            raise from_message(outcome.error)
        return self.read(outcome.value, reply, item)

    def outcomes(self, items: list[Any], reply: Any) -> list[Result | Error]:
        read = self.read
        return [
            from_message(each.error) if each.HasField("error") else read(each.value, reply, item)
            for item, each in zip(items, reply.results, strict=True)
        ]


@dataclass(slots=True)
class WholeCall(Generic[Result]):
    """A call of an RPC that has one request and one result."""

    request: Message
    read: Callable[[Any], Result]
    timeout: float | None


@dataclass(slots=True)
class StreamCall(Generic[Result]):
    """A call of an RPC that sends a text in pieces. The last has the model's version."""

    request: Message
    read: Callable[[Any], Result]
    """Makes the whole result of the last piece."""
    timeout: float | None

    def unpack(self, piece: Any) -> Iterator[str | Result]:
        if piece.text:
            yield piece.text
        if piece.model_version:
            yield self.read(piece)


class Pin:
    """Keeps a call's chunks on the version that answered the first, while that one is served."""

    def __init__(self, call: Call[Any]) -> None:
        self._call = call
        self._model = self._asked = str(call.template.model)
        self.is_settled = "@" in self._asked
        """Until it is, chunks must go one at a time."""

    def request(self, items: list[Any]) -> Any:
        request: Any = self._call.request(items)
        request.model = self._model
        return request

    def settle(self, reply: Reply) -> None:
        if not self.is_settled:
            self._model, self.is_settled = f"{self._asked}@{reply.model_version}", True

    def release(self, request: Any) -> bool:
        """Return whether the pin may be why this request's model was not found."""
        self._model = self._asked
        return bool(request.model != self._asked)


class Chunk:
    """Consecutive items that travel in one request. Those that cannot be sent keep their place."""

    def __init__(self, inputs: Inputs, *items: object, start: int = 0) -> None:
        self.items: list[Any] = []
        self._inputs, self._start = inputs, start
        self._refused: dict[int, Error] = {}
        self._size = 0
        for item in items:
            self.add(item)

    def __len__(self) -> int:
        return len(self.items) + len(self._refused)

    def add(self, item: object) -> bool:
        """Take the item unless the chunk is full. One that is larger than a chunk travels alone."""
        _, check, max_items, max_size = self._inputs
        size = self._size + (len(item) if isinstance(item, (str, Sized)) else 0)
        count = len(self)
        if count and (size > max_size or count == max_items):
            return False
        try:
            self.items.append(check(item))
        except InvalidInputError as error:
            self._refused[count] = at_position(error, self._start + count)
        self._size = size
        return True

    def then(self, item: object) -> "Chunk":
        """Begin the chunk after this one."""
        return Chunk(self._inputs, item, start=self._start + len(self))

    def merge(self, outcomes: list[Result | Error]) -> list[Result | Error]:
        """Put the refused items' errors back among the outcomes of the texts that were sent."""
        for position, error in self._refused.items():
            outcomes.insert(position, error)
        return outcomes

    def blame(self, error: TooLargeError) -> list[Result | Error]:
        """Charge an oversized request to its text if it has just one; otherwise the call fails."""
        if len(self) > 1:
            raise error
        return [error]


def check_many(items: object, on_error: OnError) -> None:
    """Check the arguments that every `*_many` method takes."""
    check_collection(items, "the input")
    check_choice("on_error", on_error, ("raise", "yield"))


def deliver(outcomes: Iterable[Result | Error], on_error: OnError) -> Iterable[Result | Error]:
    return outcomes if on_error == "yield" else (unwrap(outcome) for outcome in outcomes)
