"""What each ray may hit: its range, its layers, and the shape that it passes through."""

from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arguments import ALL_LAYERS, NO_SHAPE, Array, bits, extremes, flag, numbers, unrepeated

#: The engine's `RayFilter`.
FILTER = np.dtype([("t_min", "f4"), ("t_max", "f4"), ("mask", "u4"), ("ignore", "u4")])
NO_RADIUS = 0.0
LEAST_RADIUS = float(np.finfo(np.float32).tiny)
OPEN = np.array((0, inf, ALL_LAYERS, NO_SHAPE), FILTER)


class Limits(NamedTuple):
    """What narrows a question, as the user gave it. The first five suit `_core.Scene.cast_one`."""

    t_min: ArrayLike = 0.0
    t_max: ArrayLike = inf
    mask: ArrayLike = ALL_LAYERS
    cull_back: bool = False
    touching: bool = False
    ignore: ArrayLike | None = None
    radius: ArrayLike = NO_RADIUS
    max_distance: ArrayLike = inf

    def split(self, scene: _core.Scene) -> tuple[dict[str, object], dict[str, Array]]:
        """The settings that all rays share, unless they are the usual ones, and the others."""
        shared: dict[str, object] = {}
        per_ray: dict[str, Array] = {}
        for name, value in zip(self._fields, self, strict=True):
            if value is self._field_defaults[name]:
                continue
            if name in ("cull_back", "touching"):
                shared[name] = flag(name, value)
                continue
            if name in ("radius", "max_distance"):
                value = distances(name, value)
            array = numbers(name, value, whole=name in ("mask", "ignore"))
            for extreme in extremes(array) if name == "mask" else ():
                bits(name, extreme)
            if name == "ignore":
                per_ray[name] = _check_ids(scene, array)
            elif array.ndim == 0:
                shared[name] = array.item()
            else:
                per_ray[name] = array
        if "radius" in per_ray:
            if unrepeated(numbers("t_min", self.t_min)).any():
                raise ValueError("`t_min` cannot go with an array of `radius`; move the origins")
            # The engine has each ray narrow the largest. All are spheres, even if all are 0.
            shared["radius"] = max(
                unrepeated(per_ray["radius"]).max(initial=0).item(), LEAST_RADIUS
            )
        elif shared.get("radius") and "t_min" in per_ray:
            # It would take a negative one for a radius.
            starts = unrepeated(per_ray["t_min"])
            clipped = np.where(starts <= 0, 0, starts)
            per_ray["t_min"] = np.broadcast_to(clipped, per_ray["t_min"].shape)
        return shared, per_ray


def distances(name: str, value: object) -> Array:
    array = numbers(name, value)
    if not (least := unrepeated(array).min(initial=0)) >= 0:
        raise ValueError(f"`{name}` holds {least}; use 0 or more")
    return array


def _check_ids(scene: _core.Scene, ids: Array) -> Array:
    """An array may hold ids that have been removed, as old hits do."""
    least, most = extremes(ids)
    if most == NO_SHAPE:
        distinct = unrepeated(ids)
        most = int(distinct.max(initial=0, where=distinct != NO_SHAPE))
    if ids.ndim == 0 and 0 <= int(ids) < NO_SHAPE:
        unknown = None if int(ids) in scene else int(ids)
    else:
        unknown = least if least < -1 else most if most >= max(scene.next_id, 1) else None
    if unknown is not None:
        raise ValueError(f"`ignore` holds {unknown}, which is no id of this scene; use -1 for none")
    return ids


def pack(per_ray: dict[str, Array]) -> NDArray[np.uint32]:
    """The filters of a block, from arrays of one shape, as the engine's four words each."""
    filters = np.full(next(iter(per_ray.values())).shape, OPEN)
    with np.errstate(over="ignore"):
        for name, values in per_ray.items():
            if name != "radius":
                filters["t_max" if name == "max_distance" else name] = values
        if "radius" in per_ray:
            filters["t_min"] = -np.abs(per_ray["radius"], dtype=np.float64)
    return filters.reshape(-1, 1).view(np.uint32)
