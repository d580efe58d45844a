"""A ray engine and a proximity query for trimesh, in place of its own.

>>> import trimesh, planecast.trimesh
>>> mesh = trimesh.creation.box()
>>> mesh.ray = planecast.trimesh.RayMeshIntersector(mesh)
>>> mesh.contains([[0, 0, 0], [0, 0, 2]])
array([ True, False])
>>> mesh.nearest = planecast.trimesh.ProximityQuery(mesh)
>>> mesh.nearest.signed_distance([[0, 0, 0], [0, 0, 2]])
array([ 0.5, -1.5])

The ray engine also serves `thickness`, `longest_ray` and `signed_distance` of `trimesh.proximity`.
"""

from __future__ import annotations

from copy import copy
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import Array, Backend, check_backend, check_threads, table
from ._hits import Hits
from ._memory import check_fits, packed
from ._scene import Scene

if TYPE_CHECKING:
    from trimesh import Trimesh

__all__ = ["ProximityQuery", "RayMeshIntersector"]

#: Below this cosine between a ray and a face's normal, the face's plane does not locate the hit.
_GRAZING = 1e-5
#: What locating a hit takes.
_BYTES_FOR_A_LOCATION = 256


class _Engine:
    """A mesh's scene, which is built when it is needed, and again if the mesh changes."""

    def __init__(self, mesh: Trimesh, backend: Backend, threads: int | None) -> None:
        self.mesh = mesh
        self._backend, self._threads = check_backend(backend), check_threads(threads)
        self._built: tuple[int, Scene] | None = None

    def _scene(self) -> Scene:
        built, version = self._built, self.mesh.__hash__()
        if built is None or built[0] != version:
            bounds = np.asarray(self.mesh.bounds if len(self.mesh.faces) else np.zeros((2, 3)))
            # A vertex that is not finite is for `add_mesh` to name.
            centre = np.nan_to_num(bounds, posinf=0, neginf=0).mean(axis=0)
            scene = Scene(centre, self._backend, self._threads)
            scene.add_mesh(self.mesh.vertices, self.mesh.faces)
            self._built = built = version, scene
        return built[1]

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_built": None}

    def __deepcopy__(self, memo: object) -> _Engine:
        return copy(self)


class RayMeshIntersector(_Engine):
    """The methods of `mesh.ray`.

    Lists of hits come ray by ray, and each ray's nearest first. A ray does not hit the face that
    it starts on. `scale_to_box` changes nothing, since no step here depends on the mesh's size.
    `backend` and `threads` are those of `Scene`.
    """

    def __init__(
        self,
        geometry: Trimesh,
        scale_to_box: bool = True,
        *,
        backend: Backend = "auto",
        threads: int | None = None,
    ) -> None:
        super().__init__(geometry, backend, threads)

    def intersects_id(
        self,
        ray_origins: ArrayLike,
        ray_directions: ArrayLike,
        multiple_hits: bool = True,
        max_hits: int | None = 100,
        return_locations: bool = False,
    ) -> tuple[NDArray[Any], ...]:
        """For each hit the index of its face, that of its ray, and if asked for its location."""
        origins, directions = _rays(ray_origins, ray_directions)
        hits: Hits
        kept: slice | Array
        if multiple_hits:
            hits = lists = self._scene().all(origins, directions, max_hits=max_hits)
            rays, kept = lists.ray, np.s_[:]
        else:
            hits = self._scene().nearest(origins, directions)
            rays = kept = np.flatnonzero(hits.hit).astype(np.int64)
        check_fits(len(rays), _BYTES_FOR_A_LOCATION if return_locations else 12)
        faces = hits.primitive[kept].astype(np.int64)
        if not return_locations:
            return faces, rays
        return faces, rays, self._locate(faces, origins[rays], directions[rays], hits.t[kept])

    def _locate(self, faces: Array, origins: Array, directions: Array, t: Array) -> Array:
        """Meets each face's plane again in float64, as trimesh's own engines do."""
        origins, directions = origins.astype(np.float64), directions.astype(np.float64)
        normals, corners = self.mesh.face_normals[faces], self.mesh.triangles[faces, 0]
        approach = np.einsum("ij,ij->i", normals, directions)
        is_steep = approach**2 > _GRAZING**2 * np.einsum("ij,ij->i", directions, directions)
        gap = np.einsum("ij,ij->i", normals, corners - origins)
        t = np.divide(gap, approach, out=t.astype(np.float64), where=is_steep)
        return np.asarray(origins + t[:, None] * directions)

    def intersects_location(
        self, ray_origins: ArrayLike, ray_directions: ArrayLike, multiple_hits: bool = True
    ) -> tuple[NDArray[np.float64], NDArray[np.int64], NDArray[np.int64]]:
        """For each hit its location, the index of its ray and that of its face. No list is cut."""
        faces, rays, locations = self.intersects_id(
            ray_origins, ray_directions, multiple_hits, max_hits=None, return_locations=True
        )
        return locations, rays, faces

    def intersects_first(
        self, ray_origins: ArrayLike, ray_directions: ArrayLike
    ) -> NDArray[np.int32]:
        """For each ray the index of the first face that it hits, or −1."""
        return self._scene().nearest(*_rays(ray_origins, ray_directions)).primitive.astype(np.int32)

    def intersects_any(
        self, ray_origins: ArrayLike, ray_directions: ArrayLike
    ) -> NDArray[np.bool_]:
        """Whether each ray hits the mesh."""
        return self._scene().any(*_rays(ray_origins, ray_directions))

    def contains_points(self, points: ArrayLike) -> NDArray[np.bool_]:
        """Whether each point is inside the mesh, as `Scene.contains` has it."""
        return self._scene().contains(table("points", points))


class ProximityQuery(_Engine):
    """The methods of `mesh.nearest`. `backend` and `threads` are those of `Scene`."""

    def __init__(
        self, mesh: Trimesh, *, backend: Backend = "auto", threads: int | None = None
    ) -> None:
        super().__init__(mesh, backend, threads)

    def on_surface(
        self, points: ArrayLike
    ) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.int64]]:
        """For each point the closest on the mesh, its distance, and the index of its face."""
        near = self._scene().closest(table("points", points))
        faces = near.primitive.astype(np.int32).astype(np.int64)
        return packed(near.point, np.float64), packed(near.distance, np.float64), faces

    def signed_distance(self, points: ArrayLike) -> NDArray[np.float64]:
        """As in trimesh, it is positive inside the mesh, which `Scene.contains` decides."""
        distances = self._scene().distance(table("points", points), signed=True)
        return np.asarray(0.0 - packed(distances, np.float64))

    def vertex(self, points: ArrayLike) -> tuple[Array, Array]:
        """The distance to each point's nearest vertex and its index, by trimesh's own tree."""
        distances, vertices = self.mesh.kdtree.query(points)
        return distances, vertices


def _rays(ray_origins: ArrayLike, ray_directions: ArrayLike) -> tuple[Array, Array]:
    origins, directions = table("ray_origins", ray_origins), table("ray_directions", ray_directions)
    if origins.shape != directions.shape:
        raise ValueError(
            f"`ray_origins` has shape {origins.shape} and `ray_directions` {directions.shape}; "
            "pass one direction for each origin"
        )
    return origins, directions
