"""Rays against planes, with Unity's arithmetic."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _memory, _pacing
from ._arguments import Backend, check_backend, check_threads, flag, float_rows, vectors
from ._job import warn
from ._rays import Origins, Rays, Source

#: No ray is heavy, so even the first block can be large.
PACE = _pacing.Pace(first=2**20, few=2**20)


def cast_plane(
    plane: ArrayLike,
    origins: Origins,
    directions: ArrayLike | None = None,
    backend: Backend = "auto",
    exact: bool = False,
    verify: bool = False,
    *,
    threads: int | None = None,
    progress: bool = False,
) -> NDArray[np.float32]:
    """The `enter` of Unity's `Plane.Raycast` for each ray: above 0 for a hit, and 0 if parallel.

    `plane` is [nx, ny, nz, d], for the points where n·x + d = 0, and is used as given. An array
    of them broadcasts with the rays. The CPU gives Unity's bits, and with `exact` so does a GPU.
    Without `exact`, a float64 ray that starts more than 4,096 from zero is first measured from its
    own start, so map coordinates keep their digits. `Scene` describes the other arguments.

    >>> import planecast as pc
    >>> pc.cast_plane([0, 1, 0, 0], [0, 2, 0], [[0, -1, 0], [1, 0, 0], [0, 1, 0]])
    array([ 2.,  0., -2.], dtype=float32)
    """
    planes, exact = vectors("plane", plane, 4), flag("exact", exact)
    empty = _core.Scene(None, check_threads(threads)).snapshot(flag("verify", verify), False, "ray")
    cast = _core.Cast(empty, check_backend(backend), "nearest", [])
    source = Source.of(origins, directions)
    if source.fan is not None:
        planes = source.fan._aligned("plane", planes, own_axes=1)
    rays = Rays(source, {}, {"plane": planes.shape[:-1]})
    _memory.check_fits(rays.size, 4)
    enter = np.empty(rays.size, np.float32)

    def cast_block(start: int, size: int, box: _pacing.Box) -> None:
        block = rays.block(start, size, box)
        own = planes if planes.size == 4 else np.broadcast_to(planes, (*rays.shape, 4))[box]
        own = np.ascontiguousarray(float_rows(own))
        cast.plane(block, own, exact, enter[block.place])

    _pacing.run(rays.shape, rays.whole(PACE), progress, cast_block)
    warn(cast.doubts(), 3)
    return enter.reshape(rays.shape)
