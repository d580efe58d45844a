"""Times exposures beside a summed fan of the same rays. README.md has the method."""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np
import trimesh
from numpy.typing import NDArray

import planecast as pc

Array = NDArray[np.floating]

#: The sensors and the directions of each work.
WORKS = {"sky": (20_000, 577), "sun": (200_000, 48)}
TRANSMITTANCE = 0.6
LEAVES_ON_A_TREE = 200
CHECKED = 300


def directions(work: str, count: int) -> Array:
    """An even sky, or the sun through an equinox at 52° north."""
    share = (np.arange(count) + 0.5) / count
    if work == "sky":
        turn, across = 2.399963 * np.arange(count), np.sqrt(1 - share**2)
        return np.stack([across * np.cos(turn), across * np.sin(turn), share], 1)
    hour, north = np.pi * (share - 0.5), np.radians(52)
    return np.stack([-np.sin(hour), -np.cos(hour) * np.sin(north), np.cos(hour) * np.cos(north)], 1)


def leaves(mesh: trimesh.Trimesh) -> Array:
    """Triangles in round crowns over the faces that look up. They are a tenth of all faces."""
    count, random = len(mesh.faces) // 9, np.random.default_rng(1)
    radius, areas = mesh.scale / 80, mesh.area_faces * (mesh.face_normals[:, 2] > 0.9)
    trees = -(-count // LEAVES_ON_A_TREE)
    feet = trimesh.sample.sample_surface(mesh, trees, face_weight=areas, seed=2)[0]
    centres = (
        feet[np.arange(count) % trees] + random.normal([0, 0, 3], 0.7, (count, 3)) * radius / 2
    )
    return np.asarray(centres[:, None] + random.normal(0, radius / 5, (count, 3, 3)))


def scenes(mesh: trimesh.Trimesh, options: argparse.Namespace) -> dict[str, pc.Scene]:
    def scene(opaque: Array, transparent: Array | None = None) -> pc.Scene:
        made = pc.Scene(backend=options.backend, threads=options.threads)
        for corners, share in (opaque, 0), (transparent, TRANSMITTANCE):
            if corners is not None:
                faces = np.arange(corners.size // 3).reshape(-1, 3)
                made.add_mesh(corners.reshape(-1, 3), faces, transmittance=share)
        return made

    corners = mesh.triangles
    is_glass = np.random.default_rng(1).permutation(len(corners)) < len(corners) // 10
    return {
        "nothing": scene(corners),
        "a tenth, at random": scene(corners[~is_glass], corners[is_glass]),
        "a tenth, in trees": scene(corners, leaves(mesh)),
    }


def race(ways: list[Callable[[], object]], rounds: int) -> list[float]:
    """All take turns, after a warm-up. Each gets its median."""

    def timed(way: Callable[[], object]) -> float:
        start = perf_counter()
        way()
        return perf_counter() - start

    times = [[timed(way) for way in ways] for _ in range(1 + rounds)]
    return [median(it) for it in zip(*times[1:], strict=True)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path, help="files that trimesh reads")
    parser.add_argument("--work", action="append", choices=WORKS, help="default: all of them")
    parser.add_argument("--backend", default="cpu", choices=["cpu", "gpu"])
    parser.add_argument("--threads", type=int)
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    print("| Model | Work | Transparent | Summed fan, ms | Exposure over it | With cosines |")
    print("|---|---|---|--:|--:|--:|")
    for path in options.models:
        mesh = trimesh.load_mesh(path)
        for work in options.work or WORKS:
            points, faces = trimesh.sample.sample_surface(mesh, WORKS[work][0], seed=1)
            normals, sky = mesh.face_normals[faces], directions(work, WORKS[work][1])
            weights = 1 + sky[:, 2]
            for name, scene in scenes(mesh, options).items():
                scene.exposure(points[:CHECKED], sky, normals[:CHECKED], weights, True, verify=True)
                ways: list[Callable[[], object]] = [
                    partial(scene.any, points[:, None], sky, sum_axis=1, weights=weights),
                    partial(scene.exposure, points, sky, weights=weights),
                    partial(scene.exposure, points, sky, normals, weights, cosine=True),
                ]
                summed, *others = race(ways, options.rounds)
                ratios = " | ".join(f"{it / summed:.2f}" for it in others)
                print(
                    f"| {path.name} | {work} | {name} | {summed * 1e3:.4g} | {ratios} |", flush=True
                )
    return 0


if __name__ == "__main__":
    sys.exit(main())
