"""Keeps the conversion of a large message, to or from another protocol, off the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Result = TypeVar("Result")

_INLINE_BYTES = 1 << 11
_HUGE_BYTES = 1 << 20


class Converter:
    def __init__(self) -> None:
        # One thread each, since more would only contend for the GIL. They start when first needed.
        self._large = ThreadPoolExecutor(1, "convert-large")
        self._huge = ThreadPoolExecutor(1, "convert-huge")

    async def run(self, convert: Callable[[], Result], size: int) -> Result:
        if size <= _INLINE_BYTES:
            return convert()
        lane = self._huge if size > _HUGE_BYTES else self._large
        return await asyncio.get_running_loop().run_in_executor(lane, convert)
