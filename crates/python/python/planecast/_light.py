"""The question that a scene answers about light."""

import warnings
from math import inf

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _memory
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
            directions: Vectors of shape (M, 3) towards the light, of any length. They are fixed in
                the world.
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
        fan = Fan(places, _unit(headings).reshape(-1, 3))
        if normals is not None:
            fan._turn("normals", vectors("normals", normals), "sensors")
        elif flag("cosine", cosine):
            doubt = "`cosine` has no effect without `normals`; for level ground, pass [0, 0, 1]"
            warnings.warn(doubt, RuntimeWarning, stacklevel=2)
        each = None
        if weights is not None:
            each = _spread("weights", weights, headings.shape[:-1], "direction").reshape(-1)
        for name, value in ("t_max", t_max), ("mask", mask), ("ignore", ignore):
            if value is not None:
                _spread(name, value, fan.shape[:-1], "point")
        limits, source = Limits(t_max=t_max, mask=mask, ignore=ignore), Source.of(fan, None)
        job = self._job("exposure", source, limits, verify, progress, cosine=flag("cosine", cosine))
        return job.exposures(each)


def _unit(given: Array) -> Array:
    """Normalised in float64, so that `t_max` is a distance. Unit vectors keep their bits."""
    _memory.check_copy(given, 32)
    wide = given.astype(np.float64)
    with np.errstate(all="ignore"):
        lengths = np.hypot(np.hypot(wide[..., :1], wide[..., 1:2]), wide[..., 2:])
        is_off = (lengths > 0) & (abs(lengths - 1) > 1e-6)
        return np.where(is_off, wide / lengths, wide) if is_off.any() else given


def _spread(name: str, value: ArrayLike, shape: Shape, owner: str) -> Array:
    array = numbers(name, value)
    try:
        return np.broadcast_to(array, shape)
    except ValueError:
        problem = f"has shape {array.shape}; use {shape}, which is one for each {owner}"
        raise ValueError(f"`{name}` {problem}") from None
