"""The rays and points that every library is given."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import trimesh
from numpy.typing import NDArray

Floats = NDArray[np.float32]

SENSORS, SUN_DIRECTIONS = 7_000, 300
PIXELS = 1024


@dataclass
class Workload:
    """All in float32, and around zero, since Open3D cannot hold map coordinates."""

    mesh: trimesh.Trimesh
    origins: Floats
    directions: Floats
    points: Floats
    sensors: Floats
    sun: Floats

    @classmethod
    def of(cls, path: Path, size: int) -> "Workload":
        model, random = trimesh.load_mesh(path), np.random.default_rng(1)
        vertices = (model.vertices - model.bounds.mean(axis=0)).astype(np.float32)
        mesh = trimesh.Trimesh(vertices, model.faces)
        # From a sphere around the model, through its box.
        origins = mesh.scale * trimesh.unitize(random.normal(size=(size, 3)))
        directions = trimesh.unitize(random.uniform(*mesh.bounds, (size, 3)) - origins)
        points = random.uniform(*mesh.bounds, (size, 3))
        # Just over the faces that look up, in no order, under a whole sky.
        areas = mesh.area_faces * (mesh.face_normals[:, 2] > 0.1)
        sensors, faces = trimesh.sample.sample_surface(mesh, SENSORS, face_weight=areas, seed=1)
        sensors += 1e-4 * mesh.scale * mesh.face_normals[faces]
        sun = trimesh.unitize(random.normal(size=(SUN_DIRECTIONS, 3)))
        sun[:, 2] = abs(sun[:, 2])
        arrays = origins, directions, points, sensors, sun
        return cls(mesh, *(np.array(it, np.float32) for it in arrays))

    @property
    def is_a_solid(self) -> bool:
        """Otherwise the libraries' own rules decide counts and what is inside."""
        return bool(self.mesh.is_watertight and self.mesh.body_count == 1)

    @property
    def camera(self) -> tuple[Floats, Floats, Floats]:
        """The view, reversed projection and viewport of a camera that looks down on a corner."""
        back, size = trimesh.unitize([0.45, -0.65, 0.6]), self.mesh.scale
        right = trimesh.unitize(np.cross([0, 0, 1], back))
        view = np.eye(4, dtype=np.float32)
        view[:3, :3], view[2, 3] = [right, np.cross(back, right), back], -size
        projection = [[2.5, 0, 0, 0], [0, 2.5, 0, 0], [0, 0, 0, size / 100], [0, 0, -1, 0]]
        return view, np.array(projection, np.float32), np.array([0, 0, PIXELS, PIXELS], np.float32)

    def sun_rays(self, by_sensor: bool) -> Floats:
        """Every sensor with every direction, as rows of six."""
        rays = np.concatenate(np.broadcast_arrays(self.sensors[:, None], self.sun), axis=-1)
        return np.ascontiguousarray(rays if by_sensor else rays.swapaxes(0, 1)).reshape(-1, 6)
