"""Each call must give what Open3D's does. It is a large download: see `scripts/check-more`."""

import numpy as np
import open3d as o3d
import pytest
from shapes import at, rays, torus

from planecast.open3d import RaycastingScene

Theirs, Tensor = o3d.t.geometry.RaycastingScene, o3d.core.Tensor
RAYS = Tensor(np.concatenate(rays(20, 30), -1).astype("f4"))
POINTS = Tensor(rays(20, 30, seed=1)[0].astype("f4"))
LENS = Tensor([[90, 0, 31], [0, 80, 22.5], [0, 0, 1]])


@pytest.fixture
def both(backend):
    scenes, (vertices, faces) = (RaycastingScene(backend=backend), Theirs()), torus()
    box = o3d.t.geometry.TriangleMesh.create_box().translate([-0.4, -0.5, 1])
    for scene in scenes:
        assert scene.add_triangles(Tensor(vertices.astype("f4")), Tensor(faces.astype("u4"))) == 0
        assert scene.add_triangles(box) == 1
    return scenes


def assert_alike(ours, theirs, where=...):
    assert (type(ours), ours.dtype, ours.shape) == (type(theirs), theirs.dtype, theirs.shape)
    np.testing.assert_allclose(ours.numpy()[where], theirs.numpy()[where], rtol=0, atol=1e-4)


@pytest.mark.parametrize(
    "call",
    [
        lambda it: it.test_occlusions(RAYS),
        lambda it: it.test_occlusions(rays=RAYS, tnear=0.5, tfar=2, nthreads=1),
        lambda it: it.count_intersections(RAYS),
        lambda it: it.compute_distance(query_points=POINTS),
        lambda it: it.compute_distance(POINTS[0]),
        lambda it: it.compute_signed_distance(POINTS, nsamples=3),
        lambda it: it.compute_occupancy(POINTS.numpy()),
        lambda it: it.create_rays_pinhole(60, [1, 2, 0], [4, -3, 2], [0.1, 0, 1], 64, 48),
        lambda it: it.create_rays_pinhole(
            fov_deg=90, center=[0, 0, 0], eye=[2, 3, 0], up=[0, 1, 0], width_px=5, height_px=9
        ),
        lambda it: it.create_rays_pinhole(LENS, Tensor(at([1, 2, 3], 0.7)), 64, 48),
    ],
)
def test_a_tensor_is_open3ds(both, call):
    assert_alike(*map(call, both))


def test_first_hits_are_open3ds(both):
    ours, theirs = (it.cast_rays(RAYS) for it in both)
    assert ours.keys() == theirs.keys()
    assert set(np.unique(theirs["geometry_ids"].numpy())) == {0, 1, RaycastingScene.INVALID_ID}
    for key in theirs:
        assert_alike(ours[key], theirs[key])


def test_lists_are_open3ds_once_those_are_sorted(both):
    ours, theirs = (it.list_intersections(RAYS) for it in both)
    assert ours.keys() == theirs.keys()
    order = np.lexsort([theirs["t_hit"].numpy(), theirs["ray_ids"].numpy()])
    for key, it in theirs.items():
        assert_alike(ours[key], it if key == "ray_splits" else Tensor(it.numpy()[order]))


def test_closest_points_are_open3ds_but_for_ties_at_edges(both):
    ours, theirs = (it.compute_closest_points(POINTS) for it in both)
    assert ours.keys() == theirs.keys()
    uv = theirs["primitive_uvs"].numpy()
    is_on_a_face = (uv.min(-1) > 0.01) & (uv.sum(-1) < 0.99)
    assert is_on_a_face.sum() > 100
    for key in theirs:
        assert_alike(ours[key], theirs[key], is_on_a_face)
    # Beside an edge, points that are √ε apart are equally near in float32.
    np.testing.assert_allclose(ours["points"].numpy(), theirs["points"].numpy(), rtol=0, atol=1e-3)


def test_no_method_is_missing():
    assert {it for it in dir(Theirs) if it[0] != "_"} <= set(dir(RaycastingScene))
