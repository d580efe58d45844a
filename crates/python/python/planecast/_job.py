"""One call of a query: it allocates the results, and has each block cast into them."""

import warnings
from collections.abc import Callable
from math import prod
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _memory, _pacing
from ._arguments import Array, Shape, integer, numbers
from ._hits import RECORD, WORDS, HitLists, Hits, Trails, Unsettled, View
from ._pacing import Box, Pace
from ._rays import Block, Rays

H = TypeVar("H", bound=Hits)
L = TypeVar("L", bound=HitLists)
#: Casts a block of a fan with so many origins, and gives a number for each.
Sums = Callable[[Block, int], Array]

MOST_HITS = 2**32 - 1
#: Up to this many stored rays get their normals at once. More wait until those are read.
MOST_RAYS_WITH_NORMALS = 2**16
#: What a hit of `all` takes, with the copies that a block holds of it.
BYTES_FOR_A_LISTED_HIT = 128
BYTES_FOR_A_VERIFIED_HIT = 448
#: In a block of a camera or a fan. More would gain nothing.
MOST_UNSTORED_RAYS = 2**22
#: A block of sums stores no ray, and f32 can still count them all.
MOST_SUMMED_RAYS = 2**24
#: In each block of a sum that runs across blocks.
RAYS_IN_A_SHARE = 2**18
PACE = Pace()
#: The engine's `Sum`.
SUM = np.dtype([("hits", "u4"), ("weight", "f4")])


class Job(NamedTuple):
    cast: _core.Cast
    snapshot: _core.Snapshot
    rays: Rays
    progress: bool
    verify: bool
    threads: int | None

    def _pace(self, most: int = MOST_UNSTORED_RAYS) -> Pace:
        """A check is slow, and a bar should move soon, so with those the blocks start small."""
        pace = PACE if self.verify else self.rays.quick(PACE, most)
        if self.cast.sorts_points and not self.verify:
            # The more are sorted together, the closer their neighbours are.
            pace = pace._replace(first=max(pace.first, PACE.most))
        return self.rays.whole(pace._replace(first=PACE.first) if self.progress else pace)

    def _run(self, pace: Pace, cast: Callable[[Block], None]) -> None:
        rays = self.rays
        _pacing.run(rays.shape, pace, self.progress, lambda *place: cast(rays.block(*place)))
        warn(self.cast.doubts(), 5)

    @property
    def _needs_normals_now(self) -> bool:
        return self.rays.size <= MOST_RAYS_WITH_NORMALS or self.snapshot.has_round_normals

    @property
    def _view(self) -> View | None:
        camera = self.rays.camera
        return None if camera is None else (camera, self.rays.screen_points(), self.threads)

    def values(self, out: Array | None = None) -> Array:
        """One value for each ray."""
        dtype, shape = np.dtype(self.cast.dtype), self.rays.shape
        if out is None:
            _memory.check_fits(self.rays.size, dtype.itemsize)
            out = np.empty(shape, dtype)
        elif not (
            isinstance(out, np.ndarray)
            and (out.dtype, out.shape) == (dtype, shape)
            and out.flags.carray
        ):
            raise ValueError(f"`out` must be a writable, contiguous {dtype} array of shape {shape}")
        values = np.asarray(out).reshape(-1)
        self._run(self._pace(), lambda it: self.cast.values(it, values[it.place].view(np.uint8)))
        return out

    def hits(self, kind: type[H]) -> H:
        size, has_normals = self.rays.size, self._needs_normals_now
        _memory.check_fits(size, RECORD.itemsize + 4 * self.snapshot.rough_words + 36)
        words = np.empty((size, WORDS), np.uint32)
        if self.rays.are_traced:
            trails: Trails = []
            trace = self.cast.traced_hits
            self._run(
                self._pace(), lambda it: trails.append((it.place, trace(it, words[it.place])))
            )
            return kind(self.rays.shape, words, Unsettled(self.snapshot, trails), None, self._view)
        rough = np.empty((size, self.snapshot.rough_words), np.uint32)
        normals = np.empty((size if has_normals else 0, 3), np.float32)
        self._run(
            self._pace(),
            lambda it: self.cast.hits(it, *(all[it.place] for all in (words, rough, normals))),
        )
        unsettled = Unsettled(self.snapshot, rough)
        return kind(self.rays.shape, words, unsettled, normals if has_normals else None, self._view)

    def lists(self, kind: type[L]) -> L:
        size = self.rays.size
        _memory.check_fits(size, 9)
        offsets, truncated = np.zeros(size + 1, np.int64), np.zeros(size, np.bool_)
        each = BYTES_FOR_A_VERIFIED_HIT if self.verify else BYTES_FOR_A_LISTED_HIT
        room = max(_core.memory_left() - offsets.nbytes, 0)
        lists = _core.Lists(self._needs_normals_now, room // each)
        # A ray may have any number of hits, so even a camera's blocks start small.
        self._run(
            self.rays.whole(PACE),
            lambda it: self.cast.lists(it, lists, offsets[1:][it.place], truncated[it.place]),
        )
        words, rough, normals = lists.take()
        offsets.cumsum(out=offsets)
        is_cut, unsettled = truncated.reshape(self.rays.shape), Unsettled(self.snapshot, rough)
        return kind(words.reshape(-1, WORDS), unsettled, normals, offsets, is_cut, self._view)

    def sums(self, sum_axis: int, weights: ArrayLike | None) -> Array:
        """The number of the rays along an axis that hit, or their weight."""
        shape = self.rays.shape
        if not shape:
            raise ValueError("`sum_axis` is given, but one ray has no axes; pass an array of rays")
        axis = integer("sum_axis", sum_axis, -len(shape), len(shape) - 1) % len(shape)
        if weights is None and shape[axis] > MOST_HITS:
            raise ValueError(f"`sum_axis` has more than {MOST_HITS} rays; split them")
        spread = None if weights is None else _spread(numbers("weights", weights), shape, axis)
        kept = (*shape[:axis], *shape[axis + 1 :])
        _memory.check_fits(prod(kept), 12)
        totals = np.zeros(kept, np.uint32 if spread is None else np.float64)
        if self.rays.fan_along(axis, *([] if spread is None else [spread])):
            along = None if spread is None else np.moveaxis(spread, axis, -1)[(0,) * len(kept)]
            self._sum_in_the_engine(along, totals.reshape(-1), self._hits_or_weights(along))
        else:
            self._sum_here(axis, spread, np.expand_dims(totals, axis))
        warn(self.cast.doubts(), 4)
        return totals if spread is None else totals.astype(np.float32)

    def exposures(self, weights: Array | None) -> NDArray[np.float32]:
        """One for each origin of a fan, whose directions and `weights` have one axis."""

        def of_block(block: Block, origins: int) -> Array:
            exposures = np.empty(origins, np.float32)
            self.cast.values(block, exposures.view(np.uint8))
            return exposures

        _memory.check_fits(prod(self.rays.shape[:-1]), 12)
        totals = np.zeros(self.rays.shape[:-1])
        self._sum_in_the_engine(weights, totals.reshape(-1), of_block)
        warn(self.cast.doubts(), 4)
        return totals.astype(np.float32)

    def _hits_or_weights(self, weights: Array | None) -> Sums:
        def of_block(block: Block, origins: int) -> Array:
            sums = np.zeros(origins, SUM)
            self.cast.sums(block, sums.view(np.uint8))
            return sums["hits" if weights is None else "weight"]

        return of_block

    def _sum_in_the_engine(self, weights: Array | None, totals: Array, of_block: Sums) -> None:
        """For a fan whose directions and `weights` lie along the last axis."""
        rays, width = self.rays, self.rays.shape[-1]
        rounded = None if weights is None else _rounded(weights)

        def cast(start: int, size: int, box: Box) -> None:
            rows = totals[start // width : (start + size - 1) // width + 1]
            own = None if rounded is None else rounded[start % width :][:size]
            rows += of_block(rays.block(start, size, box, own), len(rows))

        # Where a row is cut must not depend on the clock, or its rounding would.
        pace = self._pace(MOST_SUMMED_RAYS)._replace(least=min(width, MOST_SUMMED_RAYS))
        _pacing.run(rays.shape, pace, self.progress, cast)

    def _sum_here(self, axis: int, weights: Array | None, totals: Array) -> None:
        """The rays keep their order, which the engine may profit by. `totals` has all axes."""
        rays, pace = self.rays, self._pace(PACE.most)

        def cast(start: int, size: int, box: Box) -> None:
            hits = np.empty(np.broadcast_to(False, rays.shape)[box].shape, np.bool_)
            self.cast.values(rays.block(start, size, box), hits.reshape(-1).view(np.uint8))
            terms = hits if weights is None else _rounded(weights[box]) * hits
            place = tuple(slice(None) if at == axis else it for at, it in enumerate(box))
            totals[place] += terms.sum(axis, totals.dtype, keepdims=True)

        if weights is not None:
            # Again, the clock must not decide how terms are grouped.
            share = max(pace.least, RAYS_IN_A_SHARE)
            pace = Pace(share, share, share)
        _pacing.run(rays.shape, pace, self.progress, cast)


def warn(doubts: list[str], stacklevel: int) -> None:
    for doubt in doubts:
        warnings.warn(doubt, RuntimeWarning, stacklevel)


def _spread(weights: Array, shape: Shape, axis: int) -> Array:
    """Weights with one axis lie along `axis`, and others broadcast to the rays."""
    ones = (1,) * (len(shape) - 1 - axis) if weights.ndim == 1 else ()
    try:
        return np.broadcast_to(weights.reshape(weights.shape + ones), shape)
    except ValueError:
        problem = f"has shape {weights.shape}; use ({shape[axis]},), or the rays' {shape}"
        raise ValueError(f"`weights` {problem}") from None


def _rounded(weights: Array) -> NDArray[Any]:
    _memory.check_copy(weights, 5)
    with np.errstate(over="ignore"):
        rounded = weights.astype(np.float32, order="C")
    if not np.isfinite(rounded).all():
        raise ValueError("`weights` holds a value that is not a finite float32; replace it")
    return rounded
