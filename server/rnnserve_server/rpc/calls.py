"""A call's context: who sent it, and how it is told of a failure."""

import asyncio
from typing import Any, NoReturn

import grpc

from rnnserve import Error
from rnnserve.types import REQUEST_ID, trailers
from rnnserve_server.scheduling.call import UNNAMED, Call, request_id
from rnnserve_server.security.callers import Callers

Context = grpc.aio.ServicerContext[Any, Any]


def begin(context: Context) -> Call:
    """Give the call its ID, which its reply will carry."""
    metadata = dict(context.invocation_metadata() or ())
    call = Call(request_id(metadata), metadata=metadata)
    context.set_trailing_metadata(((REQUEST_ID, call.id),))
    return call


def identify(call: Call, context: Context, callers: Callers) -> None:
    """Each message of a stream is identified again, so that a withdrawn token ends it."""
    common_name = _common_name(context) if callers.certified else None
    call.caller = callers.identify(call.metadata.get("authorization", ""), common_name)
    call.lane = context.peer() if call.caller.name == UNNAMED else call.caller.name


async def abort(context: Context, error: Error) -> NoReturn:
    error.request_id = error.request_id or begin(context).id
    try:
        await context.abort(error.code, str(error), trailers(error))
    except grpc.aio.AbortError as aborted:
        asyncio.get_running_loop().call_soon(_untie, aborted)
        raise


def _untie(aborted: BaseException) -> None:
    """The context keeps it, and it the handler's frames: a cycle that would hold the request."""
    aborted.__traceback__ = aborted.__context__ = None


def _common_name(context: Context) -> str:
    """Return the certificate's common name, or else the first of its other names."""
    facts: Any = context.auth_context()
    names = facts.get("x509_common_name") or facts.get("x509_subject_alternative_name") or [b""]
    return str(names[0].decode(errors="replace"))
