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


class Job(NamedTuple):
    cast: _core.Cast
    snapshot: _core.Snapshot
    rays: Rays
    verify: bool
    progress: bool

    def _run(self, cast: Callable[[Block], None]) -> None:
        rays = self.rays
        _pacing.run(rays.shape, PACE, self.progress, lambda *place: cast(rays.block(*place)))
        warn_of_doubt(self.cast, 5)

    @property
    def _needs_normals_now(self) -> bool:
        is_small = self.rays.size <= MOST_RAYS_WITH_NORMALS
        return is_small or self.verify or self.snapshot.has_round_shapes

    def values(self, query: Callable[[_core.Cast, Block, Array], None], dtype: type) -> Array:
        """One value for each ray."""
        _memory.check_fits(self.rays.size, np.dtype(dtype).itemsize)
        values: Array = np.zeros(self.rays.size, dtype)
        self._run(lambda block: query(self.cast, block, values[block.place]))
        return values.reshape(self.rays.shape)

    def nearest(self, has_double_points: bool) -> Hits:
        size, has_normals = self.rays.size, self._needs_normals_now
        _memory.check_fits(size, RECORD.itemsize + 12 * (2 + has_double_points + has_normals))
        words = np.empty((size, WORDS), np.uint32)
        points = np.empty((size, 3), np.float32)
        normals = np.empty((size, 3), np.float32) if has_normals else None

        def cast(block: Block) -> None:
            at = block.place
            self.cast.nearest(
                block, words[at], points[at], None if normals is None else normals[at]
            )

        self._run(cast)
        unsettled = Unsettled(self.snapshot, points, has_double_points)
        return Hits(
            self.rays.shape, words, unsettled, self.snapshot if normals is None else normals
        )

    def all(self, has_double_points: bool) -> HitLists:
        size = self.rays.size
        _memory.check_fits(size, 9)
        offsets, truncated = np.zeros(size + 1, np.int64), np.zeros(size, np.bool_)
        most_hits = _memory.limit() // BYTES_FOR_A_LISTED_HIT
        lists = _core.Lists(self._needs_normals_now, most_hits)
        self._run(lambda it: self.cast.all(it, lists, offsets[1:][it.place], truncated[it.place]))
        words, points, normals = lists.take()
        return HitLists(
            words.reshape(-1, WORDS),
            Unsettled(self.snapshot, points, has_double_points),
            self.snapshot if normals is None else normals,
            offsets,
            truncated.reshape(self.rays.shape),
        )

    def sums(self, axis: int, weights: Array) -> NDArray[np.float64]:
        """The weight of the rays that hit, along `axis`. `weights` has the rays' shape."""
        rays = self.rays
        if rays.kind == "pixels":
            hits = self.values(_core.Cast.any, np.bool_)
            return np.asarray(np.sum(_rounded(weights), axis, np.float64, where=hits))
        rays.move_to_end(axis)
        weights, (*shape, width) = np.moveaxis(weights, axis, -1), rays.shape
        _memory.check_fits(prod(shape), 12)
        totals, is_fan = np.zeros(prod(shape)), rays.fan_out_last_axis(weights)

        def cast(start: int, size: int, box: Box) -> None:
            block, own = rays.block(start, size, box), weights[box]
            rows = totals[start // width : (start + size - 1) // width + 1]
            if is_fan:
                self.cast.sum(block._replace(weights=_rounded(own[(0,) * len(shape)])), rows)
            else:
                hits = np.zeros(size, np.bool_)
                self.cast.any(block, hits)
                rows += (_rounded(own) * hits.reshape(own.shape)).sum(-1, np.float64).ravel()

        # Where a row is cut must not depend on the clock, or its rounding would.
        most = MOST_SUMMED_RAYS if is_fan else PACE.most
        _pacing.run(rays.shape, Pace(least=min(width, most), most=most), self.progress, cast)
        warn_of_doubt(self.cast, 4)
        return totals.reshape(shape)


def warn_of_doubt(cast: _core.Cast, stacklevel: int) -> None:
    if (report := cast.doubt()) is not None:
        warnings.warn(
            f"most rays were borderline or undecidable, so `verify` proved little ({report}). "
            "They run along edges or surfaces, or lie far from the scene's origin. "
            "If they are far, pass them as float64, and give the scene an `origin` near them",
            RuntimeWarning,
            stacklevel,
        )


def _rounded(weights: Array) -> NDArray[Any]:
    with np.errstate(over="ignore"):
        rounded = weights.astype(np.float32, order="C")
    if not np.isfinite(rounded).all():
        raise ValueError("`weights` holds a value that is not a finite float32; replace it")
    return rounded
