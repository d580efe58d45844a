"""The questions that a scene answers about points."""

from math import inf

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import ALL_LAYERS, flag
from ._filters import Limits, distances
from ._hits import ClosestPoints, Overlaps
from ._queries import Queries
from ._rays import Points, Source


class Proximity(Queries):
    """The part of `Scene` that asks what is at, or near, a point."""

    def contains(
        self,
        points: Points,
        *,
        mask: ArrayLike = ALL_LAYERS,
        ignore: ArrayLike | None = None,
        verify: bool = False,
        progress: bool = False,
    ) -> NDArray[np.bool_]:
        """Whether each point, or cell of a `Grid`, is inside a mesh, a sphere, a capsule or a box.

        Solids that overlap count as one, a closed shell within another of its mesh is a cavity, and
        a model with holes holds what it encloses. The other arguments are those of `nearest`.
        """
        limits = Limits(mask=mask, ignore=ignore)
        return self._job("inside", Source.at(points), limits, verify, progress).values()

    def closest(
        self,
        points: Points,
        max_distance: ArrayLike = inf,
        mask: ArrayLike = ALL_LAYERS,
        ignore: ArrayLike | None = None,
        verify: bool = False,
        *,
        progress: bool = False,
    ) -> ClosestPoints:
        """The closest point of any surface to each point, or to each cell of a `Grid`.

        Nothing beyond `max_distance` is found, and a point that is not finite finds nothing. Ties
        go to the lower shape, and then to the lower primitive. The first four arguments broadcast,
        and the others are those of `nearest`.

        >>> import planecast as pc
        >>> scene = pc.Scene()
        >>> crate = scene.add_box([2, 2, 2])
        >>> near = scene.closest([4, 5, 0.5])
        >>> float(near.distance), near.point.tolist()
        (5.0, [1.0, 1.0, 0.5])
        """
        limits = Limits(mask=mask, ignore=ignore, max_distance=max_distance)
        job = self._job("closest", Source.at(points), limits, verify, progress)
        return self._lend(job.hits(ClosestPoints))

    def distance(
        self,
        points: Points,
        signed: bool = False,
        *,
        max_distance: ArrayLike = inf,
        mask: ArrayLike = ALL_LAYERS,
        ignore: ArrayLike | None = None,
        verify: bool = False,
        progress: bool = False,
    ) -> NDArray[np.float32]:
        """Only the distance of each `closest` point, or infinity where none is found.

        If it is `signed`, it is negative where `contains` is true.
        """
        limits, signed = (
            Limits(mask=mask, ignore=ignore, max_distance=max_distance),
            flag("signed", signed),
        )
        source = Source.at(points)
        return self._job("distance", source, limits, verify, progress, signed=signed).values()

    def overlaps(
        self,
        points: Points,
        radius: ArrayLike,
        *,
        mask: ArrayLike = ALL_LAYERS,
        ignore: ArrayLike | None = None,
        verify: bool = False,
        progress: bool = False,
    ) -> Overlaps:
        """Each shape within `radius` of each point, nearest first, as Unity's `OverlapSphere`.

        A sphere, a capsule or a box is solid, and at 0 from within. A mesh is a surface. `radius`
        broadcasts, and the other arguments are those of `nearest`.

        >>> import planecast as pc
        >>> scene = pc.Scene()
        >>> ground, ball = scene.add_plane([0, 0, 1, 2]), scene.add_sphere(1.0)
        >>> found = scene.overlaps([[0, 0, 9], [0, 0, 0.5]], radius=3)
        >>> found.shape.tolist(), found.distance.tolist(), found.offsets.tolist()
        ([1, 0], [0.0, 2.5], [0, 0, 2])
        """
        limits = Limits(mask=mask, ignore=ignore, radius=distances("radius", radius))
        job = self._job("overlaps", Source.at(points), limits, verify, progress)
        return self._lend(job.lists(Overlaps))
