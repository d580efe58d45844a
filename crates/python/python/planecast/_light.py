"""The question that a scene answers about light."""

from math import inf

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import ALL_LAYERS, Array, Shape, flag, numbers, vectors
from ._fan import Fan
from ._filters import Limits
from ._grid import Grid
from ._queries import Queries
from ._rays import Points, Source


class Light(Queries):
    """The part of `Scene` that adds up light."""

    def exposure(
        self,
        points: Points,
        directions: ArrayLike,
        normals: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        cosine: bool = False,
        t_max: ArrayLike = inf,
        mask: ArrayLike = ALL_LAYERS,
        verify: bool = False,
        *,
        ignore: ArrayLike | None = None,
        progress: bool = False,
    ) -> NDArray[np.float32]:
        """The light that reaches each point: weight × facing × transmitted, summed over directions.

        *Transmitted* is the product of the `transmittance` of all that is in the way: once for a
        closed shell or a collider, and once for each crossing of anything else. A point is not
        shaded by the surface that it lies on. One that is not finite gets 0.

        Args:
            points: Of shape (..., 3), or a `Grid`. The result has one float32 for each.
            directions: Vectors of shape (M, 3) towards the light, which are fixed in the world.
            normals: Which way each point faces. Only the directions above its surface then count,
                and none does if its normal is zero.
            weights: One for each direction, such as the hours or the energy that it stands for.
            cosine: Whether a direction counts by its cosine with the normal, as for irradiance.

        The other arguments are those of `nearest`. `t_max`, `mask` and `ignore` go with the points.

        >>> import planecast as pc
        >>> scene = pc.Scene()
        >>> greenhouse = scene.add_box([4, 4, 4], transmittance=0.5)
        >>> beds, sun = [[0, 0, 0], [9, 0, 0]], [[0, 0, 1], [0, 0, -1]]
        >>> scene.exposure(beds, sun, normals=[0, 0, 1], weights=[800, 100], cosine=True)
        array([400., 800.], dtype=float32)
        """
        places = points.points() if isinstance(points, Grid) else vectors("points", points)
        headings = vectors("directions", directions)
        fan = Fan(places, headings.reshape(-1, 3))
        if normals is not None:
            fan._turn("normals", vectors("normals", normals), "sensors")
        each = None
        if weights is not None:
            each = _spread("weights", weights, headings.shape[:-1], "direction").reshape(-1)
        for name, value in ("t_max", t_max), ("mask", mask), ("ignore", ignore):
            if value is not None:
                _spread(name, value, fan.shape[:-1], "point")
        limits, source = Limits(t_max=t_max, mask=mask, ignore=ignore), Source.of(fan, None)
        job = self._job("exposure", source, limits, verify, progress, cosine=flag("cosine", cosine))
        return job.exposures(each)


def _spread(name: str, value: ArrayLike, shape: Shape, owner: str) -> Array:
    array = numbers(name, value)
    try:
        return np.broadcast_to(array, shape)
    except ValueError:
        problem = f"has shape {array.shape}; use {shape}, which is one for each {owner}"
        raise ValueError(f"`{name}` {problem}") from None
