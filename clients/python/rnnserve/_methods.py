"""Makes a method of each client from a function that describes a call.

The methods take that function's arguments, for type checkers and for `help` alike.
"""

from __future__ import annotations

import inspect
from collections.abc import AsyncIterable, AsyncIterator, Callable, Coroutine, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from inspect import Parameter
from typing import (
    TYPE_CHECKING,
    Any,
    Concatenate,
    Generic,
    Literal,
    ParamSpec,
    Protocol,
    TypeVar,
    overload,
)

from rnnserve._transport.calls import Call, OnError, Result, StreamCall, WholeCall
from rnnserve._transport.text_streams import AsyncTextStream, TextStream
from rnnserve.types.errors import Error

if TYPE_CHECKING:
    from rnnserve._client import AsyncClient, Client

P = ParamSpec("P")
Item = TypeVar("Item")
Blocking = TypeVar("Blocking")
Async = TypeVar("Async")
Items = TypeVar("Items", contravariant=True)
Results = TypeVar("Results", covariant=True)
Outcomes = TypeVar("Outcomes", covariant=True)

_SCALARS = frozenset({str, bool, int, float, type(None)})
_MANY_DOC = """Yield `{name}` of each input, in order, with only a few chunks of them in memory.

`timeout` applies to each chunk. With `on_error="yield"`, a bad input's error takes its place and
the rest go on; a fault of the whole call is raised either way.
"""


@dataclass
class Twins(Generic[Blocking, Async]):
    """A method of `Client`, and the same method of `AsyncClient`."""

    blocking: Blocking
    asynchronous: Async

    if TYPE_CHECKING:  # At run time, `Table` has put the right twin in this object's place.

        @overload
        def __get__(self, client: Client, owner: object) -> Blocking: ...
        @overload
        def __get__(self, client: AsyncClient, owner: object) -> Async: ...
        def __get__(self, client: object, owner: object) -> object: ...


class Table:
    """A class of `Twins`. A subclass that says whether it is asynchronous gets one of each."""

    def __init_subclass__(cls, asynchronous: bool | None = None) -> None:
        if asynchronous is not None:
            for name, twins in inspect.getmembers(cls, lambda member: isinstance(member, Twins)):
                method = twins.asynchronous if asynchronous else twins.blocking
                method.__name__, method.__qualname__ = name, f"{cls.__name__}.{name}"
                setattr(cls, name, method)


class ManyMethod(Protocol[Items, P, Results, Outcomes]):
    """The type of a `*_many` method, which yields errors only if it is asked to."""

    @overload
    def __call__(self, texts: Items, *args: P.args, **options: P.kwargs) -> Results: ...
    @overload
    def __call__(
        self, texts: Items, on_error: Literal["raise"], *args: P.args, **options: P.kwargs
    ) -> Results: ...
    @overload
    def __call__(
        self, texts: Items, on_error: OnError, *args: P.args, **options: P.kwargs
    ) -> Outcomes: ...
    @overload  # A ParamSpec cannot put `on_error` after an argument that is given by position.
    def __call__(
        self, texts: Items, language: str | None, /, *, on_error: OnError, **options: Any
    ) -> Outcomes: ...


def one(
    describe: Callable[P, Call[Result]],
) -> Twins[Callable[P, Result], Callable[P, Coroutine[Any, Any, Result]]]:
    """The methods that send one input."""
    call = _remembering(describe)

    def blocking(self: Client, *args: P.args, **options: P.kwargs) -> Result:
        return self._connection.one(call(*args, **options))

    async def asynchronous(self: AsyncClient, *args: P.args, **options: P.kwargs) -> Result:
        return await self._connection.one(call(*args, **options))

    return _twins(blocking, asynchronous, _parameters(describe), describe.__doc__)


def many(
    describe: Callable[Concatenate[Item, P], Call[Result]],
) -> Twins[
    ManyMethod[Iterable[Item], P, Iterator[Result], Iterator[Result | Error]],
    ManyMethod[
        Iterable[Item] | AsyncIterable[Item],
        P,
        AsyncIterator[Result],
        AsyncIterator[Result | Error],
    ],
]:
    """The methods that send any number of inputs: `texts`, where `describe` takes a `text`."""
    first, *rest = _parameters(describe)
    plural = Parameter(f"{first.name}s", first.kind, annotation="Iterable")
    choice = Parameter("on_error", Parameter.KEYWORD_ONLY, default="raise", annotation=OnError)

    def method() -> Callable[..., Any]:
        def send(self: Any, *args: Any, on_error: OnError = "raise", **options: Any) -> Any:
            if plural.name in options:
                options[first.name] = options.pop(plural.name)
            return self._connection.many(describe(*args, **options), on_error)

        return send

    parameters = sorted([plural, *rest, choice], key=lambda parameter: parameter.kind)
    return _twins(method(), method(), parameters, _MANY_DOC.format(name=describe.__name__))


def whole(
    describe: Callable[P, WholeCall[Result]],
) -> Twins[Callable[P, Result], Callable[P, Coroutine[Any, Any, Result]]]:
    """The methods whose request succeeds or fails as a whole."""

    def blocking(self: Client, *args: P.args, **options: P.kwargs) -> Result:
        call = describe(*args, **options)
        return call.read(self._connection.send(call.request, call.timeout))

    async def asynchronous(self: AsyncClient, *args: P.args, **options: P.kwargs) -> Result:
        call = describe(*args, **options)
        return call.read(await self._connection.send(call.request, call.timeout))

    return _twins(blocking, asynchronous, _parameters(describe), describe.__doc__)


def stream(
    describe: Callable[P, StreamCall[Result]],
) -> Twins[Callable[P, TextStream[Result]], Callable[P, AsyncTextStream[Result]]]:
    """The methods that return a text piece by piece."""

    def blocking(self: Client, *args: P.args, **options: P.kwargs) -> Any:
        return self._connection.stream(describe(*args, **options))

    def asynchronous(self: AsyncClient, *args: P.args, **options: P.kwargs) -> Any:
        return self._connection.stream(describe(*args, **options))

    return _twins(blocking, asynchronous, _parameters(describe), describe.__doc__)


def conversation(
    blocking_type: Callable[Concatenate[Any, P], Blocking],
    async_type: Callable[Concatenate[Any, P], Async],
) -> Twins[Callable[P, Blocking], Callable[P, Async]]:
    """The methods that open a stream of these types, which take a connection and the options."""

    def blocking(self: Client, *args: P.args, **options: P.kwargs) -> Blocking:
        return blocking_type(self._connection, *args, **options)

    def asynchronous(self: AsyncClient, *args: P.args, **options: P.kwargs) -> Async:
        return async_type(self._connection, *args, **options)

    return _twins(blocking, asynchronous, _parameters(blocking_type)[1:], blocking_type.__doc__)


def _remembering(describe: Callable[P, Call[Result]]) -> Callable[P, Call[Result]]:
    """A loop repeats its options, and making a request of them is half of the client's work."""
    blank: Callable[..., Call[Result]] = lru_cache(maxsize=16, typed=True)(describe)

    def call(*args: P.args, **options: P.kwargs) -> Call[Result]:
        if len(args) == 1 and _SCALARS.issuperset(map(type, options.values())):
            return blank(None, **options).of(args[0])
        return describe(*args, **options)

    return call


def _parameters(function: Callable[..., Any]) -> list[Parameter]:
    return list(inspect.signature(function).parameters.values())


def _twins(
    blocking: Any, asynchronous: Any, parameters: list[Parameter], doc: str | None
) -> Twins[Any, Any]:
    signature = inspect.Signature([Parameter("self", Parameter.POSITIONAL_OR_KEYWORD), *parameters])
    for method in blocking, asynchronous:
        method.__signature__, method.__doc__ = signature, doc
    return Twins(blocking, asynchronous)
