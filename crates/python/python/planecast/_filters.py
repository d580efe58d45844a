"""What each ray may hit: its range, its layers, and the shape that it passes through."""

from math import inf
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arguments import ALL_LAYERS, NO_SHAPE, Array, bits, numbers

#: The engine's `RayFilter`.
FILTER = np.dtype([("t_min", "f4"), ("t_max", "f4"), ("mask", "u4"), ("ignore", "u4")])
OPEN = np.array((0, inf, ALL_LAYERS, NO_SHAPE), FILTER)


class Filters(NamedTuple):
    #: `t_min`, `t_max` and `mask`, as far as they are the same for all rays.
    shared: tuple[float, float, int] = (0.0, inf, ALL_LAYERS)
    #: The others, by name.
    per_ray: dict[str, Array] = {}  # noqa: RUF012 (it is never changed)


def check(
    scene: _core.Scene,
    t_min: ArrayLike,
    t_max: ArrayLike,
    mask: ArrayLike,
    ignore: ArrayLike | None,
) -> Filters:
    per_ray: dict[str, Array] = {}

    def shared(name: str, value: Any, otherwise: float) -> Any:
        if type(value) is type(otherwise):
            return value
        array = numbers(name, value, whole=name == "mask")
        if array.ndim == 0:
            return array.item()
        per_ray[name] = array
        return otherwise

    start, end = shared("t_min", t_min, 0.0), shared("t_max", t_max, inf)
    if not start >= 0:
        raise ValueError(f"`t_min` is {start}; use 0 or more")
    if not end >= start:
        raise ValueError(f"`t_max` is {end}; use at least `t_min`, which is {start}")
    layers = bits("mask", shared("mask", mask, ALL_LAYERS))
    if "mask" in per_ray:
        bits("mask", per_ray["mask"].min(initial=0))
        bits("mask", per_ray["mask"].max(initial=0))
    if ignore is not None:
        per_ray["ignore"] = _check_ids(scene, numbers("ignore", ignore, whole=True))
    return Filters((start, end, layers), per_ray)


def _check_ids(scene: _core.Scene, ids: Array) -> Array:
    """An array may hold ids that have been removed, as old hits do."""
    least, most = int(ids.min(initial=0)), int(ids.max(initial=0))
    if most == NO_SHAPE:
        most = int(ids.max(initial=0, where=ids != NO_SHAPE))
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
            filters[name] = values
    return filters.reshape(-1, 1).view(np.uint32)
