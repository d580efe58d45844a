"""The directions of fans. The engine sorts them once, so they are kept for as long as can be."""

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arguments import Array

#: More are made anew for each block, which bounds their memory.
MOST_KEPT = 2**20
#: Fewer take no time to sort, and more are too large to hold on to unasked.
REMEMBERED = range(2**10, 2**18 + 1)
#: A robot may have so many sensors.
MOST_REMEMBERED = 4


class Directions:
    """Rows of floats that nobody changes, and what the engine has made of them."""

    def __init__(self, rows: Array) -> None:
        self.rows = rows
        self._plain: _core.Directions | None = None
        self._weighted: tuple[Array, _core.Directions] | None = None

    def native(self, weights: NDArray[np.float32] | None = None) -> _core.Directions:
        if weights is None:
            if self._plain is None:
                self._plain = _core.Directions(self.rows, None)
            return self._plain
        latest = self._weighted
        if latest is None or not np.array_equal(latest[0], weights):
            latest = self._weighted = weights, _core.Directions(self.rows, weights)
        return latest[1]

    def are(self, rows: Array) -> bool:
        """By their bits, since they may hold NaN."""
        bits = f"u{rows.itemsize}"
        return np.array_equal(self.rows.view(bits), rows.view(bits))


class Recent:
    """The directions of a scene's latest broadcast fans, by a sample of each."""

    def __init__(self) -> None:
        #: Threads share it, so it is replaced and never changed. None was seen only once.
        self._latest: dict[tuple[int, int, bytes], Directions | None] = {}

    def find(self, rows: Array, is_needed: bool) -> Directions | None:
        """Directions that are not needed are worth sorting only if they have come before."""
        if len(rows) not in REMEMBERED:
            return Directions(rows) if is_needed else None
        latest, key = self._latest, (len(rows), rows.itemsize, rows[:: len(rows) // 61].tobytes())
        found, is_familiar = latest.get(key), key in latest
        if found is not None and not found.are(rows):
            found, is_familiar = None, False
        if found is None and (is_needed or is_familiar):
            found = Directions(rows.copy())
        others = [it for it in latest.items() if it[0] != key]
        self._latest = dict([*others, (key, found)][-MOST_REMEMBERED:])
        return found
