"""A serving process's event loop, and the signals that end it."""

import asyncio
import signal
import sys
from collections.abc import Callable, Coroutine
from typing import Any

from rnnserve_server.process.memory import share_one_heap
from rnnserve_server.telemetry.logs import configure_logs


def run(main: Callable[[asyncio.Event], Coroutine[Any, Any, None]]) -> None:
    """`main` gets an event that SIGTERM and SIGINT set."""

    async def with_signals() -> None:
        stopping, loop = asyncio.Event(), asyncio.get_running_loop()
        for number in signal.SIGINT, signal.SIGTERM:
            # Not `loop.add_signal_handler`, which Windows lacks.
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(stopping.set))
        await main(stopping)

    share_one_heap()
    configure_logs()
    if sys.platform == "win32":
        asyncio.run(with_signals())
    else:
        import uvloop

        uvloop.run(with_signals())
