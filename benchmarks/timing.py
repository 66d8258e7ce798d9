"""Fair timing on a noisy machine: contenders take turns, and loads have an end."""

import gc
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import cycle, islice
from typing import TypeVar

Key = TypeVar("Key")
Sample = TypeVar("Sample")
Item = TypeVar("Item")

_MAX_ITEMS = 2_000_000


def interleave(
    trials: Mapping[Key, Callable[[], Sample]], rounds: int, *, warm_up: bool = True
) -> dict[Key, list[Sample]]:
    """Return a sample of each trial from each round, after one round that only warms them up.

    The order rotates, so that a slow spell of the machine falls on every trial alike.
    """
    if warm_up:
        for trial in trials.values():
            trial()
    # Otherwise each contender's collections would walk the others' dictionaries.
    gc.collect()
    gc.freeze()

    samples: dict[Key, list[Sample]] = {key: [] for key in trials}
    order = deque(trials)
    for _ in range(rounds):
        for key in order:
            samples[key].append(trials[key]())
        order.rotate()
    return samples


def cycle_for(items: Iterable[Item], seconds: float) -> Iterator[Item]:
    """Yield the items round and round, until the time is up or a cap on their count is met."""
    deadline = time.perf_counter() + seconds
    for item in islice(cycle(items), _MAX_ITEMS):
        yield item
        if time.perf_counter() >= deadline:
            return


def chars_per_second(
    answer: Callable[[Iterable[str]], Iterable[object]], lines: Iterable[str], seconds: float
) -> float:
    """Feed it lines for `seconds`. The clock runs until the last of them has been answered."""
    chars = 0

    def counted(line: str) -> str:
        nonlocal chars
        chars += len(line)
        return line

    started = time.perf_counter()
    for _ in answer(map(counted, cycle_for(lines, seconds))):
        pass
    return chars / (time.perf_counter() - started)
