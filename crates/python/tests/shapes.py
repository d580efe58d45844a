"""What the tests cast at, and with."""

import sys

import numpy as np
import pytest
import tifffile

import planecast as pc

FIELDS = "hit", "front", "t", "shape", "primitive", "uv", "normal", "point"
SITE = np.array([431_250.37, 5_412_780.81, 212.4])
UP, DOWN = [0, 0, 1], [0, 0, -1]
#: From -1 to 1, facing +z.
SQUARE = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], float)
QUAD = [[0, 1, 2], [0, 2, 3]]

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc, forks or signals")


def at(position, turn=0.0, scale=1.0):
    """Scaled, turned about z, and moved."""
    matrix, (cos, sin) = np.eye(4), (np.cos(turn), np.sin(turn))
    matrix[:2, :2] = [[cos, -sin], [sin, cos]]
    matrix[:3, :3] *= scale
    matrix[:3, 3] = position
    return matrix


def torus(rings=24):
    """Closed, with radii 2 and 0.7."""
    a, b = np.meshgrid(*2 * [np.linspace(0, 2 * np.pi, rings, endpoint=False)], indexing="ij")
    radius = 2 + 0.7 * np.cos(b)
    vertices = np.stack([radius * np.cos(a), radius * np.sin(a), 0.7 * np.sin(b)], -1)
    index = np.arange(rings**2).reshape(rings, rings)
    p, q, r, s = (np.roll(index, by, (0, 1)) for by in [(0, 0), (-1, 0), (-1, -1), (0, -1)])
    return vertices.reshape(-1, 3), np.stack([p, q, r, p, r, s], -1).reshape(-1, 3)


def cluttered(**options):
    scene = pc.Scene(**options)
    ring = scene.add_mesh(*torus())
    scene.add_instance(ring, at([1, 0, 1.5], 0.4, [1, 0.5, -1]), layers=2)
    scene.add_sphere(0.8, at([0, 0, -1]), layers=4)
    scene.add_capsule(0.3, 3, at([-2, 1, 2], 1))
    scene.add_box([1, 2, 0.5], at([2, -2, -2], 0.3))
    scene.add_rect([3, 2], at([0, 0, 2.8]), layers=2)
    scene.add_plane([0, 0, 1, 3.5], layers=8)
    return scene


def stack(layers, **options):
    """So many squares over one another that a ray through them takes long."""
    scene, heights = pc.Scene(**options), np.linspace(0, 1, layers)[:, None, None] * UP
    faces = QUAD + 4 * np.arange(layers)[:, None, None]
    scene.add_mesh((SQUARE + heights).reshape(-1, 3), faces.reshape(-1, 3))
    return scene


def rays(*shape, seed=0):
    random = np.random.default_rng(seed)
    return random.uniform(-3, 3, (*shape, 3)), random.normal(size=(*shape, 3))


def spelled_out(origins, directions):
    return [it.copy() for it in np.broadcast_arrays(origins, directions)]


def assert_same_hits(found, expected):
    for field in FIELDS:
        a, b = getattr(found, field), getattr(expected, field)
        np.testing.assert_array_equal(a, b, err_msg=field, strict=True)


def write_geotiff(path, heights, corner, size, epsg=32632):
    """North up, from its upper left `corner`, with -9999 for no-data."""
    keys = [1, 1, 0, 3, 1024, 0, 1, 1, 1025, 0, 1, 1, 3072, 0, 1, epsg]
    tags = [
        (33550, "d", 3, [size, size, 0]),
        (33922, "d", 6, [0, 0, 0, *corner, 0]),
        (34735, "H", len(keys), keys),
        (42113, "s", 0, "-9999"),
    ]
    tifffile.imwrite(path, heights, compression="zlib", extratags=tags)
