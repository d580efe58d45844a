"""Casts millions of rays at meshes and other shapes, on any GPU or on the CPU.

>>> import planecast as pc
>>> scene = pc.Scene()
>>> roof = scene.add_mesh([[0, 0, 3], [4, 0, 3], [0, 4, 3]], [[0, 1, 2]])
>>> scene.nearest([[1, 1, 0], [5, 5, 0]], [0, 0, 1]).t
array([ 3., inf], dtype=float32)

Start at `Scene` or `load`. `planecast.trimesh` and `planecast.open3d` stand in for those
libraries' queries, and `planecast.dask` spreads a job over a cluster.
"""

import typing as _typing
from importlib import import_module as _import_module

from ._camera import Camera, ScreenPoints
from ._core import VERSION as __version__
from ._core import VerificationError, adapters
from ._fan import Fan
from ._grid import Grid
from ._hits import ClosestPoints, HitLists, Hits, Overlaps
from ._plane import cast_plane
from ._scene import Scene, load

__all__ = [
    "Camera",
    "ClosestPoints",
    "Fan",
    "Grid",
    "HitLists",
    "Hits",
    "Overlaps",
    "Scene",
    "ScreenPoints",
    "VerificationError",
    "__version__",
    "adapters",
    "cast_plane",
    "load",
]

# Pickles then name the classes as users do, whichever file they are in.
for _public in (Camera, ClosestPoints, Fan, Grid, HitLists, Hits, Overlaps, Scene, ScreenPoints):
    _public.__module__ = __name__


if _typing.TYPE_CHECKING:
    from . import dask as dask
    from . import open3d as open3d
    from . import trimesh as trimesh
else:

    def __getattr__(name: str) -> object:
        if name in ("dask", "open3d", "trimesh"):
            return _import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
