"""A client's connections, which calls take in turn, and the metadata that every call carries."""

import sys
from collections.abc import Callable
from functools import partialmethod
from importlib import import_module
from itertools import cycle
from types import ModuleType
from typing import Any

from rnnserve._errors import InvalidInputError
from rnnserve._security import Tls, channel_credentials, check_token

Metadata = tuple[tuple[str, str], ...]

_MAX_CONNECTIONS = 256
_OPTIONS = (
    ("grpc.max_receive_message_length", -1),
    # gRPC waits 1 s to 2 min before it reconnects, which would outlast our retries.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    # And it asks again for a name's addresses only after 30 s, by when every replica may be new.
    ("grpc.dns_min_time_between_resolutions_ms", 1000),
    # Otherwise channels to one target share one connection, and so one worker.
    ("grpc.use_local_subchannel_pool", 1),
)


class Channels:
    """To a stub, it is one channel."""

    def __init__(
        self, api: ModuleType, target: str, tls: Tls | bool, token: str | None, connections: int
    ) -> None:
        """`api` is `grpc` or `grpc.aio`."""
        if not 1 <= connections <= _MAX_CONNECTIONS:
            raise InvalidInputError(
                f"connections is {connections}; it must be from 1 to {_MAX_CONNECTIONS}"
            )
        self._metadata: Metadata = ()
        if token is not None:
            self._metadata = (("authorization", f"Bearer {check_token(token, 'token')}"),)
        options: list[tuple[str, Any]] = [*_OPTIONS]
        if not target.startswith("localhost:"):  # whose two addresses are one server
            options.append(("grpc.lb_policy_name", "round_robin"))
        if tls:
            tls = tls if isinstance(tls, Tls) else Tls()
            options += [("grpc.ssl_target_name_override", tls.server_name)] * bool(tls.server_name)
            credentials = channel_credentials(tls)
            self.all = [
                api.secure_channel(target, credentials, options) for _ in range(connections)
            ]
        else:
            self.all = [api.insecure_channel(target, options) for _ in range(connections)]

    def _route(self, kind: str, path: str, **codecs: Any) -> Callable[..., Any]:
        routes = cycle([getattr(channel, kind)(path, **codecs) for channel in self.all])
        return lambda *request, **options: next(routes)(
            *request, metadata=self._metadata + trace_context(), **options
        )

    unary_unary = partialmethod(_route, "unary_unary")
    unary_stream = partialmethod(_route, "unary_stream")
    stream_stream = partialmethod(_route, "stream_stream")


def trace_context() -> Metadata:
    """If the program traces, its trace goes along with each call."""
    if "opentelemetry.trace" not in sys.modules:
        return ()
    headers: dict[str, str] = {}
    import_module("opentelemetry.propagate").inject(headers)
    return tuple(headers.items())
