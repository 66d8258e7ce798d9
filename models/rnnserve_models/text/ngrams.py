"""Short runs of characters as integers, and a table that looks up whole arrays of them."""

import numpy as np
from numpy.typing import NDArray

from rnnserve_models import kernels

Keys = NDArray[np.uint64]
CharIds = NDArray[np.uint16]

LENGTHS = (2, 3, 4)

_ID_BITS = 16
_MAX_LOAD = 0.45  # Two hash functions fail at a half.
_MAX_ROUNDS = 500


def ngram_keys(chars: CharIds) -> Keys:
    """Return (3, characters - 3): the 2-, 3- and 4-gram that starts at each position.

    A key is its characters' ids side by side. No id is 0, so no two n-grams share a key.
    """
    wide = chars.astype(np.uint64)
    count = len(chars) - 3
    keys = np.empty((len(LENGTHS), count), dtype=np.uint64)
    shorter = wide[:count]
    for row, length in enumerate(LENGTHS):
        last = wide[length - 1 : length - 1 + count]
        shorter = np.bitwise_or(shorter << _ID_BITS, last, out=keys[row])
    return keys


def key_lengths(keys: Keys) -> NDArray[np.intp]:
    return 2 + (keys >= 1 << 2 * _ID_BITS).astype(np.intp) + (keys >= 1 << 3 * _ID_BITS)


class NgramTable:
    """Takes distinct keys, and a row of one or two values for each."""

    def __init__(self, keys: Keys, values: NDArray[np.int32]) -> None:
        self.native = kernels.native.NgramTable(keys, values) if kernels.native else None
        self._look_up = self.native or _CuckooTable(keys, values)
        self._columns = values.shape[1]

    def __getitem__(self, keys: Keys) -> NDArray[np.int32]:
        """Return each key's values, or zeros."""
        return self._look_up(keys.ravel()).reshape(*keys.shape, self._columns)


class _CuckooTable:
    """A key is in one of two slots, so a look-up needs no loop.

    A binary search of the keys would miss the cache at every level.
    """

    def __init__(self, keys: Keys, values: NDArray[np.int32]) -> None:
        bits = int(len(keys) / _MAX_LOAD + 16).bit_length()
        self._shift = np.uint64(64 - bits)
        random = np.random.default_rng(0)
        occupants = None
        while occupants is None:
            self._multipliers = random.integers(1 << 64, size=2, dtype=np.uint64) | np.uint64(1)
            occupants = self._place(keys, 1 << bits)
        # Row 0 stands for every empty slot and every absent key.
        self._rows = occupants + 1
        self._keys = np.concatenate([np.zeros(1, dtype=np.uint64), keys])
        self._values = np.concatenate([np.zeros((1, values.shape[1]), dtype=np.int32), values])
        # A Bloom filter. Most n-grams of a text are no words, and it turns those away in one read.
        self._sieve = np.zeros(1 << bits, dtype=np.uint8)
        np.bitwise_or.at(self._sieve, *self._marks(keys))

    def __call__(self, keys: Keys) -> NDArray[np.int32]:
        places, marks = self._marks(keys)
        likely = np.flatnonzero(self._sieve.take(places) & marks != 0)
        asked = keys.take(likely)
        rows = self._rows.take(self._slots(asked, self._multipliers[:, None]))
        rows *= self._keys.take(rows) == asked
        found = np.zeros(len(keys), dtype=np.intp)
        found[likely] = np.maximum(rows[0], rows[1])
        values: NDArray[np.int32] = self._values.take(found, axis=0)
        return values

    def _marks(self, keys: Keys) -> tuple[NDArray[np.int64], NDArray[np.uint8]]:
        """Return each key's byte in the sieve, and its bit there."""
        bits = np.left_shift(1, keys.astype(np.uint8) & 7, dtype=np.uint8)
        return self._slots(keys, self._multipliers[0]), bits

    def _slots(self, keys: Keys, multipliers: Keys) -> NDArray[np.int64]:
        return (keys * multipliers >> self._shift).view(np.int64)

    def _place(self, keys: Keys, size: int) -> NDArray[np.int32] | None:
        """Return the index of the key in each slot, or None if these hash functions fail."""
        occupants = np.full(size, -1, dtype=np.int32)
        sides = np.zeros(len(keys), dtype=np.uint8)
        homeless = np.arange(len(keys), dtype=np.int32)
        for _ in range(_MAX_ROUNDS):
            slots = self._slots(keys[homeless], self._multipliers[sides[homeless]])
            evicted = occupants[slots]
            occupants[slots] = homeless
            won = occupants[slots] == homeless
            homeless = np.concatenate([homeless[~won], evicted[won & (evicted >= 0)]])
            if not homeless.size:
                return occupants
            sides[homeless] ^= 1
        return None
