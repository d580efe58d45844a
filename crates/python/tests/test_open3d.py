"""The stand-in for Open3D, without Open3D. against_open3d.py holds it to the real one."""

import numpy as np
import pytest
from shapes import DOWN, UP

from planecast.open3d import RaycastingScene

NONE = RaycastingScene.INVALID_ID
CORNERS, FACES = (
    np.vstack([np.zeros(3), 4 * np.eye(3)]),
    [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]],
)


@pytest.fixture
def scene(backend):
    scene = RaycastingScene(backend=backend)
    assert [scene.add_triangles(CORNERS + lift, FACES) for lift in ([0, 0, 9], 0)] == [0, 1]
    return scene


def test_rays_give_open3ds_keys_and_misses(scene):
    rays = np.array([[1, 2, -2, 0, 0, 2], [1, 2, -2, *DOWN]], "f4")
    assert {key: it.numpy().tolist() for key, it in scene.cast_rays(rays, nthreads=1).items()} == {
        "t_hit": [1, np.inf],
        "geometry_ids": [1, NONE],
        "primitive_ids": [0, NONE],
        "primitive_uvs": [[0.5, 0.25], [0, 0]],
        "primitive_normals": [DOWN, [0, 0, 0]],
    }
    assert scene.count_intersections(rays).numpy().tolist() == [4, 0]
    assert scene.list_intersections(rays)["ray_splits"].numpy().tolist() == [0, 4, 4]
    ranges = (0, 0.9), (0, 1.1), (2, 5), (3, 1)
    assert [scene.test_occlusions(rays, *it)[0] for it in ranges] == [False, True, False, False]


def test_points_give_open3ds_keys_and_signs(scene):
    points = [[[1, 0.25, 1], [1, 2, 8]]]
    near = scene.compute_closest_points(points)
    np.testing.assert_allclose(near["points"].numpy(), [[[1, 0, 1], [1, 2, 9]]], atol=1e-6)
    assert (near["geometry_ids"].tolist(), near["primitive_ids"].tolist()) == ([[1, 0]], [[1, 0]])
    np.testing.assert_allclose(scene.compute_distance(points), [[0.25, 1]])
    np.testing.assert_allclose(scene.compute_signed_distance(points, nsamples=3), [[-0.25, 1]])
    assert scene.compute_occupancy(points).tolist() == [[1, 0]]


def test_a_pinholes_rows_go_along_up():
    rays = RaycastingScene.create_rays_pinhole(90, [0, 5, 1], [0, 0, 1], UP, 2, 4).numpy()
    assert (rays.shape, rays.dtype) == ((4, 2, 6), np.float32)
    np.testing.assert_allclose(rays[0, 0], [0, 0, 1, 0.5, 1, -1.5], atol=1e-6)


def test_bad_input_is_named(scene):
    with pytest.raises(ValueError, match="`rays`"):
        scene.cast_rays(np.zeros((2, 3)))
    with pytest.raises(TypeError, match="from_legacy"):
        scene.add_triangles(CORNERS)
    with pytest.raises(ValueError, match="`up`"):
        scene.create_rays_pinhole(90, UP, DOWN, UP, 2, 2)
