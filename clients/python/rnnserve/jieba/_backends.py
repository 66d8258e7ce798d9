"""Where the words are cut: on a server, or in this process."""

import os
import threading
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from functools import lru_cache
from importlib.util import find_spec
from typing import Protocol

from rnnserve import Client, Keyword, NotFoundError, Segmentation, UnavailableError
from rnnserve._tasks import segmenter
from rnnserve._transport.calls import Call, Result
from rnnserve.jieba._words import Layer
from rnnserve.types import Ranking, SegmentFlags


class Backend(Protocol):
    def segment(self, text: str, layers: Sequence[Layer], flags: SegmentFlags) -> Segmentation: ...

    def keywords(self, text: str, layers: Sequence[Layer], ranking: Ranking) -> list[Keyword]: ...


class _Remote:
    def __init__(self, client: Client) -> None:
        self._one = client._connection.one
        self._model = _model()
        self._segmenting = lru_cache(maxsize=2)(self._describe)

    def segment(self, text: str, layers: Sequence[Layer], flags: SegmentFlags) -> Segmentation:
        return self._send(self._segmenting(flags, *layers).of(text), layers)

    def keywords(self, text: str, layers: Sequence[Layer], ranking: Ranking) -> list[Keyword]:
        call = segmenter.keywords(text, model=self._model, **vars(ranking))
        return self._send(_naming(call, layers), layers)

    def _describe(self, flags: SegmentFlags, *layers: Layer) -> Call[Segmentation]:
        return _naming(segmenter.segment("", model=self._model, **vars(flags)), layers)

    def _send(self, call: Call[Result], layers: Sequence[Layer]) -> Result:
        """While the server lacks one of the layers, send more of them, the smallest first."""
        for place in sorted(range(len(layers)), key=lambda each: len(layers[each].content)):
            try:
                return self._one(call)
            except NotFoundError:
                call = replace(call, template=deepcopy(call.template))
                call.template.options.own_dictionaries[place].content = layers[place].content
        return self._one(call)


def _naming(call: Call[Result], layers: Sequence[Layer]) -> Call[Result]:
    for layer in layers:
        call.template.options.own_dictionaries.add(sha256=layer.sha256)
    return call


_lock = threading.Lock()
_backend: Backend | None = None


def use(client: Client | None) -> None:
    """Call this client's server, as for TLS. With None, the environment decides again."""
    global _backend
    _backend = _Remote(client) if client else None


def backend() -> Backend:
    return _backend or _first_backend()


def _first_backend() -> Backend:
    global _backend
    with _lock:
        _backend = _backend or _from_environment()
        return _backend


def _from_environment() -> Backend:
    if target := os.environ.get("RNNSERVE_TARGET"):
        return _Remote(Client(target, token=os.environ.get("RNNSERVE_TOKEN") or None))
    if not find_spec("rnnserve_models"):
        raise UnavailableError(
            "rnnserve-client has no models; set RNNSERVE_TARGET to a server's HOST:PORT, "
            "or install rnnserve in its place"
        )
    from rnnserve.jieba._local import Local

    return Local(_model())


def _model() -> str | None:
    return os.environ.get("RNNSERVE_SEGMENTER") or None
