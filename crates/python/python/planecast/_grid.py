"""Points that are made from their numbers."""

from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _memory
from ._arguments import finite, numbers


class Grid:
    """The centres of the cells of the box from `low` to `high`, which has `shape` cells.

    It stands in for points, and gives results of its `shape`: cell [i, j, k] is the ith along x.
    Its points are never stored. For a slice, give an axis one cell and one value in both corners.

    >>> import planecast as pc
    >>> scene = pc.Scene()
    >>> ball = scene.add_sphere(1.0)
    >>> scene.distance(pc.Grid([-3, -1, -1], [3, 1, 1], (3, 1, 1)), signed=True).ravel()
    array([ 1., -1.,  1.], dtype=float32)
    """

    def __init__(self, low: ArrayLike, high: ArrayLike, shape: ArrayLike) -> None:
        self._low, self._high = finite("low", low, 3), finite("high", high, 3)
        if isinstance(shape, (tuple, list)) and any(isinstance(n, int) and n >> 63 for n in shape):
            raise ValueError(f"`shape` is {shape!r:.60}; use from 1 to 4194304 cells on each axis")
        counts = numbers("shape", shape, whole=True)
        if counts.shape != (3,) or counts.min() < 1:
            raise ValueError(f"`shape` is {counts.tolist()}; use (nx, ny, nz), each 1 or more")
        self._shape: tuple[int, int, int] = tuple(counts.tolist())
        self._native()

    def _native(self) -> _core.Grid:
        return _core.Grid(self._low.tolist(), self._high.tolist(), self._shape)

    @property
    def low(self) -> NDArray[np.float64]:
        """The least corner of its box."""
        return self._low.copy()

    @property
    def high(self) -> NDArray[np.float64]:
        """The greatest corner of its box."""
        return self._high.copy()

    @property
    def shape(self) -> tuple[int, int, int]:
        """The number of cells along x, y and z."""
        return self._shape

    @property
    def spacing(self) -> NDArray[np.float64]:
        """The size of a cell."""
        return np.asarray((self._high - self._low) / np.array(self._shape), np.float64)

    def points(self) -> NDArray[Any]:
        """Makes all the centres, as float64 along a last axis of 3."""
        _memory.check_fits(prod(self._shape), 24)
        sides = zip(self._low, self._high, self._shape, strict=True)
        axes = [low + (np.arange(n) + 0.5) * (high - low) / n for low, high, n in sides]
        return np.stack(np.meshgrid(*axes, indexing="ij", copy=False), axis=-1)

    def __repr__(self) -> str:
        return f"planecast.Grid({self._low.tolist()}, {self._high.tolist()}, {self._shape})"
