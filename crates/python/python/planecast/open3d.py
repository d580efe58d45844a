"""A stand-in for Open3D's `o3d.t.geometry.RaycastingScene`.

>>> from planecast.open3d import RaycastingScene
>>> scene = RaycastingScene()
>>> roof = scene.add_triangles([[0, 0, 3], [4, 0, 3], [0, 4, 3]], [[0, 1, 2]])
>>> scene.compute_distance([[1, 1, 0]]).numpy()
array([3.], dtype=float32)

It takes tensors or arrays. It gives tensors if Open3D is installed, and otherwise arrays that have
a `numpy` method. Where Open3D's own answer hangs on rounding, or on a mesh being perfect, it is
that of `planecast.Scene`.
"""

from copy import copy
from functools import cache
from importlib import import_module
from math import inf, radians, tan
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _core, _memory
from ._arguments import NO_SHAPE, Array, Backend, finite, integer, vectors
from ._hits import Hits
from ._scene import Scene

__all__ = ["RaycastingScene"]

#: Open3D's, or an array.
Tensor = Any


class RaycastingScene:
    """Open3D's methods, with its arguments and results. `backend` is that of `planecast.Scene`.

    `nthreads` limits a call's threads. `device` is passed over, and so is `nsamples`, since an
    inside test here needs no second try.
    """

    INVALID_ID = NO_SHAPE

    def __init__(
        self, nthreads: int = 0, device: object = None, *, backend: Backend = "auto"
    ) -> None:
        self._scene = Scene(backend=backend, threads=_threads(nthreads))

    def _on(self, nthreads: int) -> Scene:
        if (threads := _threads(nthreads)) is None:
            return self._scene
        scene = copy(self._scene)
        scene._threads, scene._native = threads, scene._native.copy(threads)
        return scene

    def add_triangles(
        self, vertex_positions: Any = None, triangle_indices: Tensor = None, *, mesh: Any = None
    ) -> int:
        """Adds an `o3d.t.geometry.TriangleMesh`, or vertices and triangles. Returns its id."""
        if triangle_indices is None:
            mesh = vertex_positions if mesh is None else mesh
            if not hasattr(mesh, "vertex"):
                raise TypeError(
                    f"`mesh` is {mesh!r:.40}; pass vertices and triangles, or a tensor mesh, as "
                    "`o3d.t.geometry.TriangleMesh.from_legacy` makes"
                )
            vertex_positions, triangle_indices = mesh.vertex["positions"], mesh.triangle["indices"]
        return self._scene.add_mesh(_array(vertex_positions), _array(triangle_indices))

    def cast_rays(self, rays: Tensor, nthreads: int = 0) -> dict[str, Tensor]:
        """The first hit of each ray, which is an origin and a direction along a last axis of 6."""
        hits = self._on(nthreads).nearest(*_rays(rays))
        normals = _tensor(hits.normal, np.float32)
        return {"t_hit": _tensor(hits.t, np.float32), **_faces(hits), "primitive_normals": normals}

    def test_occlusions(
        self, rays: Tensor, tnear: float = 0.0, tfar: float = inf, nthreads: int = 0
    ) -> Tensor:
        """Whether each ray hits anything from `tnear` to `tfar`."""
        origins, directions = _rays(rays)
        if tfar < max(tnear, 0):
            _memory.check_fits(origins.size // 3, 1)
            return _tensor(np.zeros(origins.shape[:-1], np.bool_), np.bool_)
        hit = self._on(nthreads).any(origins, directions, t_min=max(tnear, 0), t_max=tfar)
        return _tensor(hit, np.bool_)

    def count_intersections(self, rays: Tensor, nthreads: int = 0) -> Tensor:
        """How many hits each ray has."""
        return _tensor(self._on(nthreads).count(*_rays(rays)), np.int32)

    def list_intersections(self, rays: Tensor, nthreads: int = 0) -> dict[str, Tensor]:
        """Every hit of each ray. Those of a ray come nearest first."""
        hits = self._on(nthreads).all(*_rays(rays))
        return {
            "ray_splits": _tensor(hits.offsets, np.uint32),
            "ray_ids": _tensor(hits.ray, np.uint32),
            "t_hit": _tensor(hits.t, np.float32),
            **_faces(hits),
        }

    def compute_closest_points(self, query_points: Tensor, nthreads: int = 0) -> dict[str, Tensor]:
        """The closest point of any mesh to each."""
        near = self._on(nthreads).closest(_points(query_points))
        points, normals = _tensor(near.point, np.float32), _tensor(near.normal, np.float32)
        return {"points": points, **_faces(near), "primitive_normals": normals}

    def compute_distance(self, query_points: Tensor, nthreads: int = 0) -> Tensor:
        """How far each point is from the closest."""
        return _tensor(self._on(nthreads).distance(_points(query_points)), np.float32)

    def compute_signed_distance(
        self, query_points: Tensor, nthreads: int = 0, nsamples: int = 1
    ) -> Tensor:
        """The same, and negative inside."""
        return _tensor(self._on(nthreads).distance(_points(query_points), signed=True), np.float32)

    def compute_occupancy(
        self, query_points: Tensor, nthreads: int = 0, nsamples: int = 1
    ) -> Tensor:
        """1.0 for a point inside, and otherwise 0.0."""
        return _tensor(self._on(nthreads).contains(_points(query_points)), np.float32)

    @staticmethod
    def create_rays_pinhole(*arguments: Any, **named: Any) -> Tensor:
        """The ray through each pixel's centre, in the shape (height_px, width_px, 6).

        It takes `intrinsic_matrix, extrinsic_matrix, width_px, height_px`, or `fov_deg, center,
        eye, up, width_px, height_px`. As in Open3D, `fov_deg` is across the width, rows go along
        `up`, and a direction has length 1 along the camera's axis, so that `t_hit` is a depth.
        """
        make = _looking if len(arguments) + len(named) > 4 else _calibrated
        return _tensor(make(*arguments, **named), np.float32)


def _calibrated(
    intrinsic_matrix: Tensor, extrinsic_matrix: Tensor, width_px: int, height_px: int
) -> Array:
    lens = finite("intrinsic_matrix", _doubles(intrinsic_matrix), 3, 3)
    view = finite("extrinsic_matrix", _doubles(extrinsic_matrix), 4, 4)
    width, height = (
        integer("width_px", width_px, 0, 2**31),
        integer("height_px", height_px, 0, 2**31),
    )
    if np.linalg.det(lens) == 0:
        raise ValueError("`intrinsic_matrix` has no inverse; give it focal lengths that are not 0")
    across, down, ahead = (view[:3, :3].T @ np.linalg.inv(lens)).T
    if width * height == 0:
        return np.empty((height, width, 6), np.float32)
    _memory.check(48 * (width + 1) * (height + 1), "the rays", "use a `planecast.Camera`")
    rays = np.empty((height, width, 6), np.float32)
    rays[..., :3] = -view[:3, :3].T @ view[:3, 3]
    columns, rows = np.arange(width)[:, None] + 0.5, np.arange(height)[:, None, None] + 0.5
    rays[..., 3:] = columns * across + (rows * down + ahead)
    return rays


def _looking(
    fov_deg: float, center: Tensor, eye: Tensor, up: Tensor, width_px: int, height_px: int
) -> Array:
    if not 0 < fov_deg < 180:
        raise ValueError(f"`fov_deg` is {fov_deg}; use an angle between 0 and 180")
    start = finite("eye", _doubles(eye), 3)
    ahead = finite("center", _doubles(center), 3) - start
    across = np.cross(finite("up", _doubles(up), 3), ahead)
    if not across.any():
        raise ValueError("`up` is along the way from `eye` to `center`; choose one across it")
    view = np.eye(4)
    view[:3, :3] = [it / np.linalg.norm(it) for it in (across, np.cross(ahead, across), ahead)]
    view[:3, 3] = -view[:3, :3] @ start
    focal = 0.5 * max(width_px, 1) / tan(radians(fov_deg) / 2)
    lens = [[focal, 0, width_px / 2], [0, focal, height_px / 2], [0, 0, 1]]
    return _calibrated(lens, view, width_px, height_px)


def _threads(nthreads: int) -> int | None:
    return min(max(integer("nthreads", nthreads, -(2**31), 2**31), 0), _core.MOST_THREADS) or None


def _array(tensor: Tensor) -> Any:
    return tensor.cpu().numpy() if hasattr(tensor, "cpu") else tensor


def _doubles(tensor: Tensor) -> Array:
    return _memory.packed(np.asarray(_array(tensor)), np.float64)


def _points(query_points: Tensor) -> Array:
    return vectors("query_points", _array(query_points))


def _rays(rays: Tensor) -> tuple[Array, Array]:
    both = vectors("rays", _array(rays), 6)
    return both[..., :3], both[..., 3:]


def _faces(hits: Hits) -> dict[str, Tensor]:
    return {
        "geometry_ids": _tensor(hits.shape, np.uint32),
        "primitive_ids": _tensor(hits.primitive, np.uint32),
        "primitive_uvs": _tensor(hits.uv, np.float32),
    }


class _Array(np.ndarray[Any, Any]):
    """It passes for a tensor in a program that only reads its results."""

    def numpy(self) -> Array:
        return self.view(np.ndarray)


@cache
def _tensor_type() -> Any:
    try:
        return import_module("open3d").core.Tensor
    except (ImportError, OSError):
        return None


def _tensor(array: Array, dtype: DTypeLike) -> Tensor:
    own, kind = _memory.packed(np.asarray(array), dtype), _tensor_type()
    return own.view(_Array) if kind is None else kind.from_numpy(own)
