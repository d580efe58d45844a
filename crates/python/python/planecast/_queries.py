"""The questions that a scene answers about rays."""

import weakref
from collections import deque
from contextlib import suppress
from functools import cached_property, partial
from math import inf
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arguments import ALL_LAYERS, Backend, exactly, flag, integer, vectors
from ._directions import Recent
from ._filters import NO_RADIUS, Limits
from ._hits import HitLists, Hits, Unsettled
from ._job import MOST_HITS, H, Job
from ._pacing import interruptibly
from ._rays import Origins, Rays, Source

#: Copying this many shapes takes about as long as settling one hit.
SHAPES_FOR_A_HIT = 4


class Queries:
    """The part of `Scene` that casts rays."""

    _native: _core.Scene
    _backend: Backend
    _threads: int | None

    @cached_property
    def _recent(self) -> Recent:
        return Recent()

    @cached_property
    def _borrowers(self) -> deque[weakref.ref[Hits]]:
        """The latest hits, which keep the scene as it was."""
        return deque(maxlen=16)

    def _lend(self, hits: H) -> H:
        self._borrowers.append(weakref.ref(hits))
        return hits

    @property
    def _to_edit(self) -> _core.Scene:
        """An edit copies a scene that hits still keep, so those are settled if that is quicker."""
        with suppress(IndexError):
            while self._borrowers:
                hits = self._borrowers.pop()()
                if hits is not None and hits.hit.size * SHAPES_FOR_A_HIT < len(self._native):
                    hits._settle()
        return self._native

    def _job(
        self,
        name: str,
        source: Source,
        limits: tuple[Any, ...],
        verify: bool,
        progress: bool,
        **own: object,
    ) -> Job:
        """The question with this name in the engine, and its `own` settings."""
        shared, per_ray = Limits(*limits).split(self._native)
        # Verifying first builds trees of its own.
        contact = "closest" if source.is_points else "sphere" if shared.get("radius") else "ray"
        take = partial(self._native.snapshot, flag("verify", verify), source.is_single, contact)
        snapshot = interruptibly(take) if verify else take()
        settings = [(key, str(value)) for key, value in (shared | own).items() if value is not None]
        cast = _core.Cast(snapshot, self._backend, name, settings)
        rays = Rays(source, per_ray, recent=self._recent)
        return Job(cast, snapshot, rays, progress, verify, self._threads)

    def _one(self, name: str, source: Source, limits: tuple[Any, ...], *switches: object) -> Any:
        """A short way for one plain ray, since a `Job` takes several times as long to set up."""
        is_plain = limits[5] is None and limits[6] is NO_RADIUS and source.kind == "zip"
        if (
            not is_plain
            or self._backend == "gpu"
            or source.fan
            or switches.count(False) < len(switches)
        ):
            return None
        rays = source.vectors
        return self._native.cast_one(name, rays["origins"], rays["directions"], limits[:5])

    def nearest(
        self,
        origins: Origins,
        directions: ArrayLike | None = None,
        t_min: ArrayLike = 0.0,
        t_max: ArrayLike = inf,
        mask: ArrayLike = ALL_LAYERS,
        ignore: ArrayLike | None = None,
        cull_back: bool = False,
        verify: bool = False,
        *,
        radius: ArrayLike = NO_RADIUS,
        touching: bool = False,
        progress: bool = False,
    ) -> Hits:
        """Each ray's first hit.

        Args:
            origins: Points of shape (..., 3), or a `Fan`, a `Camera` or `Camera.points`.
            directions: Vectors of shape (..., 3), used as given. `t` counts their lengths.
            t_min: Hits before this are passed over.
            t_max: So are hits beyond this.
            mask: Only shapes whose `layers` share a bit with it are hit.
            ignore: The id of the one shape that a ray passes through. −1 or 0xFFFFFFFF is none.
            cull_back: Whether back faces are passed through.
            verify: Whether to solve each ray again in float64, and raise `VerificationError` if
                its answer is outside the error bound. It warns if most rays could not be decided.
            radius: Casts a sphere along each ray. `t` is then its centre's travel, `point` the
                contact, and `normal` runs from there to the centre. One that starts in overlap hits
                at 0, and one that rests on a surface and moves along it or away does not hit it.
            touching: Whether a ray hits the surface that it starts on, as for a contact test.
            progress: Whether to show a bar, if tqdm is installed.

        The first six and `radius` broadcast, so `origins[:, None]` gives each origin every
        direction, and those rays never exist all at once. A ray that is not finite, or has no
        direction, hits nothing. Nor does one whose own range, from an array of `t_min` or `t_max`,
        is empty or NaN.

        >>> import planecast as pc
        >>> scene = pc.Scene()
        >>> crate = scene.add_box([2, 2, 2])
        >>> hits = scene.nearest([0, 0, 5], [0, 0, -2])
        >>> float(hits.t), hits.point.tolist(), hits.normal.tolist()
        (2.0, [0.0, 0.0, 1.0], [0.0, 0.0, 1.0])
        """
        source = Source.of(origins, directions)
        limits = t_min, t_max, mask, cull_back, touching, ignore, radius
        if one := self._one("nearest", source, limits, verify, progress):
            shape, words, rough, normals, snapshot = one
            return self._lend(Hits(shape, words, Unsettled(snapshot, rough), normals))
        return self._lend(self._job("nearest", source, limits, verify, progress).hits(Hits))

    def ranges(
        self,
        origins: Origins,
        directions: ArrayLike | None = None,
        miss: float = inf,
        out: NDArray[np.float32] | None = None,
        *,
        radius: ArrayLike = NO_RADIUS,
        t_min: ArrayLike = 0.0,
        t_max: ArrayLike = inf,
        mask: ArrayLike = ALL_LAYERS,
        ignore: ArrayLike | None = None,
        cull_back: bool = False,
        touching: bool = False,
        verify: bool = False,
        progress: bool = False,
    ) -> NDArray[np.float32]:
        """Only the `t` of each ray's first hit, as contiguous float32. A ray with none gets `miss`.

        `out` is an array in the rays' shape to write into, and is returned. The other arguments
        are those of `nearest`.

        >>> import planecast as pc
        >>> scene = pc.Scene()
        >>> ball = scene.add_sphere(1.0)
        >>> scene.ranges([0, 0, 5], [[0, 0, -1], [0, 0, 1]], miss=0)
        array([4., 0.], dtype=float32)
        """
        source, filler = Source.of(origins, directions), exactly("miss", miss)
        limits = t_min, t_max, mask, cull_back, touching, ignore, radius
        if out is not None and any(np.may_share_memory(out, it) for it in source.vectors.values()):
            raise ValueError("`out` overlaps the rays; pass an array of its own")
        ranges: NDArray[np.float32] | None
        ranges = self._one("range", source, limits, verify, progress, out is not None)
        if ranges is None:
            ranges = self._job("range", source, limits, verify, progress).values(out)
        if filler != inf:
            _core.replace_misses(np.asarray(ranges).reshape(-1), float(filler))
        return ranges

    def any(
        self,
        origins: Origins,
        directions: ArrayLike | None = None,
        sum_axis: int | None = None,
        weights: ArrayLike | None = None,
        *,
        radius: ArrayLike = NO_RADIUS,
        t_min: ArrayLike = 0.0,
        t_max: ArrayLike = inf,
        mask: ArrayLike = ALL_LAYERS,
        ignore: ArrayLike | None = None,
        cull_back: bool = False,
        touching: bool = False,
        verify: bool = False,
        progress: bool = False,
    ) -> NDArray[Any]:
        """Whether each ray hits anything, as bool. It is the fastest query.

        With `sum_axis`, an axis of that result, it gives the number of rays along it that hit, as
        uint32, and keeps no ray's own answer. With `weights` too it gives the sum of their weights,
        as float32. Weights with one axis lie along `sum_axis`, and others broadcast to the rays.
        The other arguments are those of `nearest`.

        >>> import numpy as np, planecast as pc
        >>> scene = pc.Scene()
        >>> ground = scene.add_plane([0, 0, 1, 0])
        >>> sensors, sun = np.array([[0, 0, 1], [0, 0, -1]]), [[0, 0, 1], [0, 1, 1]]
        >>> scene.any(sensors[:, None], sun, sum_axis=1, weights=[2.5, 0.5])
        array([0., 3.], dtype=float32)
        """
        _check_sum(sum_axis, weights)
        source = Source.of(origins, directions)
        limits = t_min, t_max, mask, cull_back, touching, ignore, radius
        one: NDArray[Any] | None = self._one(
            "any", source, limits, verify, progress, sum_axis is not None
        )
        if one is not None:
            return one
        job = self._job("any", source, limits, verify, progress)
        return job.values() if sum_axis is None else job.sums(sum_axis, weights)

    def count(
        self,
        origins: Origins,
        directions: ArrayLike | None = None,
        *,
        per_shape: bool = False,
        t_min: ArrayLike = 0.0,
        t_max: ArrayLike = inf,
        mask: ArrayLike = ALL_LAYERS,
        ignore: ArrayLike | None = None,
        cull_back: bool = False,
        touching: bool = False,
        verify: bool = False,
        progress: bool = False,
    ) -> NDArray[np.uint32]:
        """How many hits `all` would list for each ray. A shared edge or vertex counts once."""
        source, per_shape = Source.of(origins, directions), flag("per_shape", per_shape)
        limits = t_min, t_max, mask, cull_back, touching, ignore, NO_RADIUS
        one: NDArray[Any] | None = self._one("count", source, limits, verify, progress, per_shape)
        if one is not None:
            return one
        return self._job("count", source, limits, verify, progress, per_shape=per_shape).values()

    def all(
        self,
        origins: Origins,
        directions: ArrayLike | None = None,
        max_hits: int | None = None,
        per_shape: bool = False,
        *,
        t_min: ArrayLike = 0.0,
        t_max: ArrayLike = inf,
        mask: ArrayLike = ALL_LAYERS,
        ignore: ArrayLike | None = None,
        cull_back: bool = False,
        touching: bool = False,
        verify: bool = False,
        progress: bool = False,
    ) -> HitLists:
        """Every hit of each ray, nearest first, those on coincident faces included.

        `max_hits` keeps only so many for each ray, and `per_shape` only each shape's first. The
        other arguments are those of `nearest`.

        >>> import planecast as pc
        >>> scene = pc.Scene()
        >>> ball = scene.add_sphere(1.0)
        >>> hits = scene.all([[9, 9, 9], [0, 0, -3]], [0, 0, 1])
        >>> hits.t.tolist(), hits.ray.tolist(), hits.offsets.tolist()
        ([2.0, 4.0], [1, 1], [0, 0, 2])
        """
        source, per_shape = Source.of(origins, directions), flag("per_shape", per_shape)
        limits = t_min, t_max, mask, cull_back, touching, ignore, NO_RADIUS
        most = None if max_hits is None else integer("max_hits", max_hits, 1, MOST_HITS)
        job = self._job("all", source, limits, verify, progress, per_shape=per_shape, max_hits=most)
        return self._lend(job.lists(HitLists))

    def blocked(
        self,
        a: ArrayLike,
        b: ArrayLike,
        sum_axis: int | None = None,
        weights: ArrayLike | None = None,
        *,
        radius: ArrayLike = NO_RADIUS,
        t_min: ArrayLike = 0.0,
        t_max: ArrayLike = inf,
        mask: ArrayLike = ALL_LAYERS,
        ignore: ArrayLike | None = None,
        cull_back: bool = False,
        touching: bool = False,
        verify: bool = False,
        progress: bool = False,
    ) -> NDArray[Any]:
        """Whether any surface lies between the points `a` and `b`. They broadcast.

        A surface that either lies on does not count, unless `touching` is set.
        `t_min` and `t_max` are distances from `a`. `sum_axis` and `weights` are as for `any`, and
        the other arguments are those of `nearest`. For each of `a` with each of `b`, it is
        quickest to pass `a[:, None]`.

        >>> import numpy as np, planecast as pc
        >>> scene = pc.Scene()
        >>> ball = scene.add_sphere(1.0)
        >>> eyes, targets = np.array([[-5, 0, 0], [5, 0, 0]]), [[3, 0, 0], [0, 0, 0], [0, 9, 0]]
        >>> scene.blocked(eyes[:, None], targets, sum_axis=0)
        array([1, 2, 0], dtype=uint32)
        """
        _check_sum(sum_axis, weights)
        source = Source("segments", {"a": vectors("a", a), "b": vectors("b", b)})
        limits = t_min, t_max, mask, cull_back, touching, ignore, radius
        job = self._job("any", source, limits, verify, progress)
        return job.values() if sum_axis is None else job.sums(sum_axis, weights)


def _check_sum(sum_axis: int | None, weights: ArrayLike | None) -> None:
    if sum_axis is None and weights is not None:
        raise ValueError("`weights` are for sums; pass `sum_axis` too")
