"""TunnelService: unary calls, one after another, on a short-lived stream."""

import asyncio
from collections.abc import Mapping
from functools import cache
from typing import cast

import grpc
from google.protobuf.message import DecodeError

from rnnserve import InvalidInputError
from rnnserve.v1.tunnel_pb2 import TunnelRequest, TunnelResponse
from rnnserve_server.rpc.calls import Context, abort
from rnnserve_server.rpc.routes import Rpc
from rnnserve_server.rpc.servicer import Handlers

_LIFETIME_SECONDS = 0.5


class _SharedContext:
    """The context of each call in a tunnel. gRPC is asked only once for what they share."""

    def __init__(self, context: Context) -> None:
        self.invocation_metadata = cache(context.invocation_metadata)
        self.peer, self.auth_context = cache(context.peer), cache(context.auth_context)
        self.time_remaining, self.abort = context.time_remaining, context.abort
        self.set_trailing_metadata = context.set_trailing_metadata


class TunnelService:
    NAME = "rnnserve.v1.TunnelService"

    def __init__(self, rpcs: Mapping[str, Rpc]) -> None:
        self._rpcs = {path: rpc for path, rpc in rpcs.items() if not rpc.streams}

    def handlers(self) -> Handlers:
        return {"Tunnel": self._tunnel}

    async def _tunnel(self, _messages: object, context: Context) -> None:
        loop = asyncio.get_running_loop()
        end, shared = loop.time() + _LIFETIME_SECONDS, cast(Context, _SharedContext(context))
        while loop.time() < end:
            try:
                async with asyncio.timeout_at(end):
                    message = await context.read()
            except TimeoutError:
                return
            if message is grpc.aio.EOF:
                return
            try:
                call = TunnelRequest.FromString(message)
                rpc = self._rpcs[call.method]
            except (DecodeError, KeyError):
                fault = f"a TunnelRequest's method is one of {', '.join(self._rpcs)}"
                await abort(context, InvalidInputError(fault))
            response = await rpc.call(call.request, shared)
            await context.write(TunnelResponse(response=response).SerializeToString())
