"""Times closest points and grids beside Open3D and fcpw. README.md has the method."""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

import fcpw
import numpy as np
import open3d
import trimesh
from libraries import Array
from peers import race
from workloads import Workload

import planecast as pc

SIDE = 128
#: A scan's noise, as a share of the model's diagonal.
NOISE = 0.005
#: Distances differ if they are further apart than this share of the diagonal.
TOLERANCE = 1e-5
MOST_DIFFERENT = 0.01
CHECKED = 20_000
Ways = dict[str, Callable[[], Any]]


def timed(way: Callable[[], Any], answers: Callable[[Any], Array]) -> tuple[float, Array]:
    start = perf_counter()
    result = way()
    return perf_counter() - start, answers(result)


class Model:
    """One model, as each library holds it."""

    def __init__(self, path: Path, size: int) -> None:
        load = Workload.of(path, size)
        self.mesh, self.is_a_solid = load.mesh, load.is_a_solid
        vertices, faces = self.mesh.vertices.astype("f4"), self.mesh.faces.astype("u4")
        self.ours, self.open3d = pc.Scene(backend="cpu"), open3d.t.geometry.RaycastingScene()
        self.ours.add_mesh(vertices, faces)
        self.open3d.add_triangles(open3d.core.Tensor(vertices), open3d.core.Tensor(faces))
        self.fcpw = fcpw.scene_3D()
        self.fcpw.set_object_count(1)
        self.fcpw.set_object_vertices(np.asfortranarray(vertices), 0)
        self.fcpw.set_object_triangles(np.asfortranarray(faces.astype("i4")), 0)
        self.fcpw.build(fcpw.aggregate_type.bvh_surface_area, True)

        scan = trimesh.sample.sample_surface(self.mesh, size, seed=1)[0]
        scan += np.random.default_rng(1).normal(0, NOISE * self.mesh.scale, scan.shape)
        self.points = {"near the surface": np.array(scan, "f4"), "through the box": load.points}
        margin = 0.05 * self.mesh.extents
        self.grid = pc.Grid(self.mesh.bounds[0] - margin, self.mesh.bounds[1] + margin, (SIDE,) * 3)

    def closest(self, points: Array) -> tuple[Ways, Callable[[Any], Array]]:
        tensor, by_column = open3d.core.Tensor(points), np.asfortranarray(points)
        unbounded = np.full(len(points), np.inf, "f4")

        def of_fcpw() -> Any:
            found = fcpw.interaction_3D_list()
            self.fcpw.find_closest_points(by_column, unbounded, found)
            return found

        def distances(found: Any) -> Array:
            if isinstance(found, np.ndarray):
                return np.linalg.norm(found[:CHECKED] - points[:CHECKED], axis=1)
            return np.array([found[i].d for i in range(min(CHECKED, len(found)))])

        self.ours.closest(points[:CHECKED], verify=True)
        return {
            "planecast": lambda: self.ours.closest(points).point,
            "Open3D": lambda: self.open3d.compute_closest_points(tensor)["points"].numpy(),
            "fcpw": of_fcpw,
        }, distances

    def on_the_grid(self, work: str) -> tuple[Ways, Callable[[Any], Array]]:
        points = self.grid.points().astype("f4")
        tensor = open3d.core.Tensor(points)
        if work == "contains":
            ours, stored = (
                partial(self.ours.contains, self.grid),
                partial(self.ours.contains, points),
            )
            return {"planecast": ours, "its points": stored}, lambda it: it.astype("f4")
        self.ours.distance(points.reshape(-1, 3)[:: SIDE - 1], signed=True, verify=True)
        return {
            "planecast": partial(self.ours.distance, self.grid, signed=True),
            "Open3D": lambda: self.open3d.compute_signed_distance(tensor).numpy(),
        }, np.asarray if self.is_a_solid else np.abs


def main() -> int:
    works = ["near the surface", "through the box", "signed distance", "contains"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path, help="files that trimesh reads")
    parser.add_argument("--work", action="append", choices=works, help="default: all of them")
    parser.add_argument("--points", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=3)
    options, agrees = parser.parse_args(), True
    print("| Model | Work | planecast, ms | Peer | Its ms | Speed over its | Answers that differ |")
    print("|---|---|--:|---|--:|--:|--:|")
    for path in options.models:
        model = Model(path, options.points)
        for work in options.work or works:
            points = model.points.get(work)
            ways, answers = model.on_the_grid(work) if points is None else model.closest(points)
            runs = {name: [partial(timed, way, answers)] for name, way in ways.items()}
            results = race(runs, options.rounds)
            seconds, ours = results.pop("planecast")
            for name, (their_seconds, theirs) in results.items():
                share = np.mean(np.abs(ours - theirs) > min(TOLERANCE * model.mesh.scale, 0.5))
                agrees &= share <= (0 if work == "contains" else MOST_DIFFERENT)
                cells = path.name, work, f"{seconds * 1e3:.4g}", name, f"{their_seconds * 1e3:.4g}"
                ratio = their_seconds / seconds
                print("|", " | ".join(cells), f"| {ratio:.2f} | {share:.3%} |", flush=True)
    if not agrees:
        print("Some answers differ by more than rounding explains.", file=sys.stderr)
    return 0 if agrees else 3


if __name__ == "__main__":
    sys.exit(main())
