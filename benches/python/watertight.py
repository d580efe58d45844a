"""Casts from outside through every vertex of a closed model, and counts the odd crossings.

A ray that starts and ends outside must cross the surface an even number of times.
"""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import open3d
import trimesh.ray.ray_pyembree
from numpy.typing import NDArray

import planecast as pc

Array = NDArray[Any]
#: From origins and directions to each ray's number of crossings.
Counter = Callable[[Array, Array], Array]


def closed_mesh(path: Path) -> trimesh.Trimesh:
    """Centred and rounded to float32, so that every library gets the same triangles."""
    given = trimesh.load_mesh(path, process=False)
    rounded = (given.vertices - given.bounds.mean(axis=0)).astype(np.float32)
    vertices, merged = np.unique(rounded[given.faces].reshape(-1, 3), axis=0, return_inverse=True)
    mesh = trimesh.Trimesh(vertices, merged.reshape(-1, 3), process=False)
    if not mesh.is_watertight:
        raise ValueError("some edge does not have exactly two faces; give a closed model")
    return mesh


def counters(mesh: trimesh.Trimesh) -> dict[str, Counter]:
    ours, tensor = pc.Scene(), open3d.core.Tensor
    ours.add_mesh(mesh.vertices, mesh.faces)
    trimeshs = trimesh.ray.ray_pyembree.RayMeshIntersector(mesh)
    open3ds = open3d.t.geometry.RaycastingScene()
    open3ds.add_triangles(tensor(mesh.vertices.astype("f4")), tensor(mesh.faces.astype("u4")))
    return {
        "planecast": ours.count,
        "trimesh": lambda o, d: np.bincount(trimeshs.intersects_id(o, d)[1], minlength=len(o)),
        "Open3D": lambda o, d: open3ds.count_intersections(tensor(np.hstack([o, d]))).numpy(),
    }


def origins(mesh: trimesh.Trimesh) -> dict[str, Array]:
    """For each way of aiming, where each vertex's ray starts."""
    scattered = np.random.default_rng(0).normal(size=mesh.vertices.shape)
    scattered *= mesh.scale / np.linalg.norm(scattered, axis=1, keepdims=True)
    below = mesh.vertices * [1, 1, 0] - [0, 0, mesh.scale]
    return {"From all around": scattered.astype("f4"), "Along z": below.astype("f4")}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="any closed mesh that trimesh reads")
    path = parser.parse_args().model
    try:
        mesh = closed_mesh(path)
    except (OSError, ValueError, TypeError, NotImplementedError) as error:
        parser.error(f"{path}: {error}")

    libraries, ours = counters(mesh), 0
    print(f"| Odd counts among {len(mesh.vertices):,} rays | {' | '.join(libraries)} |")
    print("|---|--:|--:|--:|")
    for aim, starts in origins(mesh).items():
        directions = mesh.vertices.astype("f4") - starts
        odd = {name: np.sum(count(starts, directions) % 2) for name, count in libraries.items()}
        print(f"| {aim} | {' | '.join(f'{it:,}' for it in odd.values())} |")
        ours += odd["planecast"]
    return 3 if ours else 0


if __name__ == "__main__":
    sys.exit(main())
