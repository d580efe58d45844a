"""Each library's quickest ways to do each work. Inputs are converted before the timing."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import open3d
import trimesh.ray.ray_pyembree
from numpy.typing import NDArray
from workloads import SENSORS, Workload

import planecast as pc

Array = NDArray[Any]


class Way(NamedTuple):
    cast: Callable[[], Any]
    #: Puts the result in a form that all share, outside the timing.
    answers: Callable[[Any], Array] = np.asarray


Ways = dict[str, list[Way]]


def of_planecast(load: Workload, threads: int, verify: bool = False) -> Ways:
    scene = pc.Scene(backend="cpu", threads=threads)
    scene.add_mesh(load.mesh.vertices, load.mesh.faces)
    rays, one = (load.origins, load.directions), (load.origins[:1], load.directions[:1])
    nearest = partial(scene.nearest, *rays, verify=verify)
    lists = partial(scene.all, *rays, verify=verify)
    camera, fan = pc.Camera.matrices(*load.camera, depth="reversed"), pc.Fan(load.sensors, load.sun)
    return {
        "camera, ranges": [Way(partial(scene.ranges, camera, verify=verify), np.isfinite)],
        "camera, nearest": [Way(partial(scene.nearest, camera, verify=verify), lambda it: it.hit)],
        "fan, ranges": [Way(partial(scene.ranges, fan, verify=verify), np.isfinite)],
        "fan, summed": [Way(partial(scene.any, fan, sum_axis=1, verify=verify))],
        "sun": [Way(partial(scene.any, load.sensors[:, None], load.sun, 1, verify=verify))],
        "nearest": [Way(nearest, lambda hits: hits.hit)],
        "nearest, normals read": [Way(lambda: nearest().normal, lambda it: it.any(axis=1))],
        "any": [Way(partial(scene.any, *rays, verify=verify))],
        "count": [Way(partial(scene.count, *rays, verify=verify))],
        "all": [Way(lambda: (lists().ray,), lambda it: _counts(it[0], load))],
        "contains": [Way(partial(scene.contains, load.points, verify=verify))],
        "one ray": [Way(partial(scene.nearest, *one, verify=verify), lambda hits: hits.hit)],
        "cast_plane": [
            Way(
                partial(pc.cast_plane, [0, 0, 1, 0], *rays, "cpu", verify=verify, threads=threads),
                lambda enter: enter > 0,
            )
        ],
    }


def of_open3d(load: Workload, threads: int) -> Ways:
    scene, tensor = open3d.t.geometry.RaycastingScene(threads), open3d.core.Tensor
    scene.add_triangles(
        tensor(load.mesh.vertices.astype("f4")), tensor(load.mesh.faces.astype("u4"))
    )
    rays = tensor(np.hstack([load.origins, load.directions]))
    one, points = rays[:1].clone(), tensor(load.points)

    def sun(by_sensor: bool) -> Way:
        made = tensor(load.sun_rays(by_sensor))
        return Way(lambda: _sums(scene.test_occlusions(made, nthreads=threads).numpy(), by_sensor))

    def hit(result: dict[str, Any]) -> Array:
        return np.isfinite(result["t_hit"].numpy())

    def counts(result: dict[str, Any]) -> Array:
        return _counts(result["ray_ids"].numpy(), load)

    nearest = [Way(partial(scene.cast_rays, rays, threads), hit)]
    return {
        "sun": [sun(True), sun(False)],
        "nearest": nearest,
        "nearest, normals read": nearest,
        "any": [Way(lambda: scene.test_occlusions(rays, nthreads=threads).numpy())],
        "count": [Way(lambda: scene.count_intersections(rays, threads).numpy())],
        "all": [Way(partial(scene.list_intersections, rays, threads), counts)],
        "contains": [Way(lambda: scene.compute_occupancy(points, threads).numpy())],
        "one ray": [Way(partial(scene.cast_rays, one, count), hit) for count in (0, 1, threads)],
    }


def of_trimesh(load: Workload, threads: int) -> Ways:
    engine, pool = (
        trimesh.ray.ray_pyembree.RayMeshIntersector(load.mesh),
        ThreadPoolExecutor(threads),
    )
    one, rays = (load.origins[:1], load.directions[:1]), (load.origins, load.directions)
    engine.intersects_location(*one)

    def shared(query: Callable[..., Array], *arrays: Array) -> Callable[[], Array]:
        """It has no threads of its own, but embreex releases the GIL."""
        parts = [np.array_split(array, len(array) // 2**15 + 1) for array in arrays]
        return lambda: np.concatenate(list(pool.map(query, *parts)))

    def sun(by_sensor: bool) -> Way:
        cast = shared(engine.intersects_any, *np.hsplit(load.sun_rays(by_sensor), 2))
        return Way(lambda: _sums(cast(), by_sensor))

    def count(origins: Array, directions: Array) -> Array:
        return np.bincount(engine.intersects_id(origins, directions)[1], minlength=len(origins))

    return {
        "sun": [sun(True), sun(False)],
        "nearest": [Way(shared(engine.intersects_first, *rays), lambda faces: faces >= 0)],
        "any": [Way(shared(engine.intersects_any, *rays))],
        "all": [Way(shared(count, *rays))],
        "contains": [Way(shared(engine.contains_points, load.points))],
        "one ray": [Way(partial(engine.intersects_first, *one), lambda faces: faces >= 0)],
    }


def _sums(hits: Array, by_sensor: bool) -> Array:
    table = hits.reshape(SENSORS, -1) if by_sensor else hits.reshape(-1, SENSORS).T
    return np.count_nonzero(table, axis=1)


def _counts(rays: Array, load: Workload) -> Array:
    return np.bincount(rays, minlength=len(load.origins))
