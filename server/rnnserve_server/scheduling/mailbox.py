"""Passes a thread's results to the event loop."""

import asyncio
import socket
from collections import deque
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

Item = TypeVar("Item")


class Mailbox(asyncio.Protocol, Generic[Item]):
    """uvloop's `call_soon_threadsafe` wakes the loop with the GIL held, and a socket does not.

    On a shared core, that saves two switches between threads before each reply.
    """

    def __init__(self, deliver: Callable[[list[Item]], None]) -> None:
        self._deliver, self._items = deliver, deque[Item]()
        ours, self._theirs = socket.socketpair()
        loop = asyncio.get_running_loop()
        self._opening = loop.create_task(loop.create_connection(lambda: self, sock=ours))

    def post(self, items: Iterable[Item]) -> None:
        self._items += items
        self._theirs.send(b"\0")

    def close(self) -> None:
        """The loop closes its own end once it has delivered what was posted."""
        self._theirs.close()

    def data_received(self, _wake_ups: bytes) -> None:
        self._deliver([self._items.popleft() for _ in range(len(self._items))])
