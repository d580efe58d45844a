"""One call of a query: it allocates the results, and has each block cast into them."""

import warnings
from collections.abc import Callable
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core, _memory, _pacing
from ._arguments import Array
from ._hits import RECORD, WORDS, HitLists, Hits, Unsettled
from ._pacing import Box, Pace
from ._rays import Block, Rays

#: Up to this many rays get their normals at once. More wait until they are read, since they add a
#: third to the time.
MOST_RAYS_WITH_NORMALS = 2**16
#: What a hit of `all` takes, with the copies that a block holds of it.
BYTES_FOR_A_LISTED_HIT = 128
#: A block of sums stores no ray, and f32 can still count them all.
MOST_SUMMED_RAYS = 2**24
PACE = Pace()
#: The engine's `Sum`.
SUM = np.dtype([("hits", "u4"), ("weight", "f4")])


class Job(NamedTuple):
    cast: _core.Cast
    snapshot: _core.Snapshot
    rays: Rays
    progress: bool

    def _run(self, cast: Callable[[Block], None]) -> None:
        rays = self.rays
        _pacing.run(rays.shape, PACE, self.progress, lambda *place: cast(rays.block(*place)))
        warn(self.cast.doubts(), 5)

    @property
    def _needs_normals_now(self) -> bool:
        return self.rays.size <= MOST_RAYS_WITH_NORMALS or self.snapshot.has_round_shapes

    def values(self, out: Array | None = None) -> Array:
        """One value for each ray."""
        dtype, shape = np.dtype(self.cast.dtype), self.rays.shape
        if out is None:
            _memory.check_fits(self.rays.size, dtype.itemsize)
            out = np.zeros(shape, dtype)
        elif not (
            isinstance(out, np.ndarray)
            and (out.dtype, out.shape) == (dtype, shape)
            and out.flags.carray
        ):
            raise ValueError(f"`out` must be a writable, contiguous {dtype} array of shape {shape}")
        values = np.asarray(out).reshape(-1)
        self._run(lambda block: self.cast.values(block, values[block.place].view(np.uint8)))
        return out

    def hits(self) -> Hits:
        size, has_normals = self.rays.size, self._needs_normals_now
        _memory.check_fits(size, RECORD.itemsize + 4 * self.snapshot.rough_words + 36)
        words = np.empty((size, WORDS), np.uint32)
        rough = np.empty((size, self.snapshot.rough_words), np.uint32)
        normals = np.empty((size if has_normals else 0, 3), np.float32)
        self._run(
            lambda it: self.cast.hits(it, *(all[it.place] for all in (words, rough, normals)))
        )
        return Hits(
            self.rays.shape,
            words,
            Unsettled(self.snapshot, rough),
            normals if has_normals else None,
        )

    def lists(self) -> HitLists:
        size = self.rays.size
        _memory.check_fits(size, 9)
        offsets, truncated = np.zeros(size + 1, np.int64), np.zeros(size, np.bool_)
        lists = _core.Lists(self._needs_normals_now, _memory.limit() // BYTES_FOR_A_LISTED_HIT)
        self._run(lambda it: self.cast.lists(it, lists, offsets[1:][it.place], truncated[it.place]))
        words, rough, normals = lists.take()
        offsets.cumsum(out=offsets)
        is_cut = truncated.reshape(self.rays.shape)
        return HitLists(
            words.reshape(-1, WORDS), Unsettled(self.snapshot, rough), normals, offsets, is_cut
        )

    def sums(self, axis: int, weights: Array) -> NDArray[np.float64]:
        """The weight of the rays that hit, along `axis`. `weights` has the rays' shape."""
        rays = self.rays
        if rays.kind == "pixels":
            hits = self.values()
            return np.asarray(np.sum(_rounded(weights), axis, np.float64, where=hits))
        rays.move_to_end(axis)
        weights, (*shape, width) = np.moveaxis(weights, axis, -1), rays.shape
        _memory.check_fits(prod(shape), 12)
        totals, is_fan = np.zeros(prod(shape)), rays.fan_out_last_axis(weights)

        def cast(start: int, size: int, box: Box) -> None:
            block, own = rays.block(start, size, box), weights[box]
            rows = totals[start // width : (start + size - 1) // width + 1]
            if is_fan:
                sums, shared = np.zeros(len(rows), SUM), _rounded(own[(0,) * len(shape)])
                self.cast.values(block._replace(weights=shared), sums.view(np.uint8))
                rows += sums["weight"]
            else:
                hits = np.zeros(size, np.bool_)
                self.cast.values(block, hits.view(np.uint8))
                rows += (_rounded(own) * hits.reshape(own.shape)).sum(-1, np.float64).ravel()

        # Where a row is cut must not depend on the clock, or its rounding would.
        most = MOST_SUMMED_RAYS if is_fan else PACE.most
        _pacing.run(rays.shape, Pace(least=min(width, most), most=most), self.progress, cast)
        warn(self.cast.doubts(), 4)
        return totals.reshape(shape)


def warn(doubts: list[str], stacklevel: int) -> None:
    for doubt in doubts:
        warnings.warn(doubt, RuntimeWarning, stacklevel)


def _rounded(weights: Array) -> NDArray[Any]:
    with np.errstate(over="ignore"):
        rounded = weights.astype(np.float32, order="C")
    if not np.isfinite(rounded).all():
        raise ValueError("`weights` holds a value that is not a finite float32; replace it")
    return rounded
