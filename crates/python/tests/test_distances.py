"""Closest points, distances, overlaps, sphere casts and grids."""

import pickle

import numpy as np
import pytest
import trimesh
from shapes import DOWN, QUAD, SITE, SQUARE, UP, assert_same_hits, at, on_linux, rays, torus

import planecast as pc

#: The site's height is too near zero to be subtracted, so it is rounded to float32.
ROUNDING = 2 * np.spacing(np.float32(SITE[2]))


@pytest.mark.parametrize("shift", [0, SITE], ids=["near zero", "on a map"])
def test_closest_points_on_a_sheared_mesh_are_trimeshs(backend, shift):
    scene, placement = pc.Scene(backend=backend), at(shift, 0.4, [1, 0.5, -2])
    placement[0, 2] = 0.7
    vertices, faces = scene.mesh(scene.add_mesh(*torus(12), placement))
    points = rays(20, 10)[0] + shift
    near = scene.closest(points, verify=True)

    mesh = trimesh.Trimesh(vertices - shift, faces, process=False)
    expected = trimesh.proximity.closest_point_naive(mesh, points.reshape(-1, 3) - shift)[1]
    np.testing.assert_allclose(near.distance, expected.reshape(20, 10), atol=ROUNDING)
    np.testing.assert_allclose(np.linalg.norm(near.point - points, axis=-1), near.t, atol=ROUNDING)
    (a, c, b), (u, v) = np.moveaxis(vertices[faces[near.primitive]], 2, 0), np.split(near.uv, 2, 2)
    np.testing.assert_allclose(a + u * (b - a) + v * (c - a), near.point, rtol=0, atol=ROUNDING)
    assert (near.distance.dtype, near.normal.shape) == (np.float32, (20, 10, 3))


def test_a_signed_distance_is_negative_where_the_point_is_contained(scene):
    points = rays(2000)[0]
    signed, inside = scene.distance(points, signed=True, verify=True), scene.contains(points)
    assert 0.05 < inside.mean() < 0.5
    np.testing.assert_array_equal(signed < 0, inside)
    np.testing.assert_array_equal(np.abs(signed), scene.closest(points).distance, strict=True)


def test_limits_broadcast_and_a_miss_is_as_a_rays(backend):
    scene = pc.Scene(backend=backend)
    floor, ball = scene.add_mesh(SQUARE, QUAD), scene.add_sphere(1, at([0, 0, 5]), layers=2)
    near = scene.closest([0, 0, 1], max_distance=[0.5, 1, 9], ignore=[-1, -1, floor], verify=True)
    assert near.shape.tolist() == [0xFFFFFFFF, floor, ball]
    assert (near.hit.tolist(), near.distance.tolist()) == ([False, True, True], [np.inf, 1, 3])
    assert np.isnan(near.point[0]).all()
    assert scene.distance([0, 0, 1], mask=[1, 2, 0]).tolist() == [1, 3, np.inf]
    assert scene.distance([0, 0, 5], signed=True, max_distance=[2, 0.5]).tolist() == [-1, -np.inf]


def test_a_point_that_is_not_finite_and_an_empty_scene_find_nothing(scene, backend):
    for where, points in (
        (scene, [[np.nan, 0, 0], [0, np.inf, 0]]),
        (pc.Scene(backend=backend), np.zeros((2, 3))),
    ):
        assert not where.closest(points).hit.any()
        assert where.distance(points, signed=True).tolist() == [np.inf, np.inf]
        assert where.overlaps(points, 9).offsets.tolist() == [0, 0, 0]
    assert scene.closest(np.empty((0, 3))).point.shape == (0, 3)


def test_overlaps_list_each_shape_in_reach_nearest_first(backend):
    scene, (centres, _), (points, _) = pc.Scene(backend=backend), rays(40), rays(50, seed=1)
    for centre in centres:
        scene.add_sphere(0.5, at(centre))
    radii = np.linspace(0, 2, 50)
    found = scene.overlaps(points, radii, verify=True)
    gaps = np.maximum(np.linalg.norm(points[:, None] - centres, axis=2) - 0.5, 0)
    expected = [
        [i for i in np.argsort(row, kind="stable") if row[i] <= r]
        for row, r in zip(gaps, radii, strict=True)
    ]
    assert [it.tolist() for it in np.split(found.shape, found.offsets[1:-1])] == expected
    np.testing.assert_allclose(found.distance, gaps[found.ray, found.shape], atol=1e-6)
    assert len(found) > 50


def test_a_sphere_hits_the_pole_that_its_ray_misses(backend):
    scene = pc.Scene(backend=backend)
    scene.add_capsule(0.01, 4, at(SITE))
    start, end = SITE + np.array([[0.066, 0.5, 3], [0.066, 0.5, -3]])
    hits = scene.nearest(start, DOWN, radius=[0, 0.05, 0.1], verify=True)
    assert hits.hit.tolist() == [False, False, True]
    assert hits.t[2] == pytest.approx(3 - 0.088, abs=1e-5)
    np.testing.assert_allclose(hits.normal[2], [0.6, 0, 0.8], atol=1e-4)
    np.testing.assert_allclose(hits.point[2] - SITE, [0.006, 0.5, 0.008], atol=ROUNDING)
    assert scene.ranges(start, DOWN, radius=0.1) == pytest.approx(hits.t[2])
    assert scene.any(start, DOWN, radius=[0.05, 0.1]).tolist() == [False, True]
    assert scene.blocked(start, [end, (3 * start + end) / 4], radius=0.1).tolist() == [True, False]


def test_a_resting_sphere_hits_only_what_it_heads_into(backend):
    scene = pc.Scene(backend=backend)
    scene.add_mesh(9 * SQUARE, QUAD)
    directions = [[1, 0, 0], UP, DOWN]
    assert scene.ranges([-3, 0, 0.25], directions, radius=0.25).tolist() == [np.inf, np.inf, 0]
    assert scene.ranges([-3, 0, 0.2], directions, radius=0.25).tolist() == [0, 0, 0]
    assert scene.any([-3, 0, 0.25], directions, radius=0.25, touching=True).all()


@pytest.mark.parametrize("shift", [0, SITE], ids=["near zero", "on a map"])
@pytest.mark.parametrize("height", [2.2, 30, 10_000])
def test_a_sphere_that_is_moved_to_its_hit_can_bounce_and_slide(backend, shift, height):
    scene, random = pc.Scene(backend=backend), np.random.default_rng(1)
    scene.add_mesh(SQUARE / 4, QUAD, at(shift))
    scene.add_plane([0, 0, 1, 1 - np.dot(UP, shift + np.zeros(3))])
    starts = shift + random.uniform([-0.5, -0.5, height], [0.5, 0.5, 2 * height], (100, 3))
    hits = scene.nearest(starts, DOWN, radius=0.01, verify=True)
    assert set(hits.shape.tolist()) == {0, 1}
    np.testing.assert_array_equal(scene.ranges(starts, DOWN, radius=0.01), hits.t)
    landed = starts + hits.t[:, None] * np.array(DOWN)
    assert not scene.any(landed[:, None], [UP, [1, 0, 0]], radius=0.01, t_max=0.5).any()


def test_an_own_radius_of_zero_does_not_depend_on_the_others(backend):
    scene = pc.Scene(backend=backend)
    scene.add_sphere(1.0)
    assert [scene.ranges([0, 0, 0.2], UP, radius=[0, it])[0] for it in (0, 0.1)] == [0, 0]


def test_overlaps_from_within_a_box_name_its_closest_face(backend):
    scene, points = pc.Scene(backend=backend), rays(200)[0] / 4
    placement = at(0, 0.4, [1, -0.7, 1.2])
    placement[0, 2] = 0.1
    scene.add_box([2.3, 3.1, 1.7], placement)
    scene.add_plane([0, 0, 1, 3])
    found = scene.overlaps([*points, [1e5, 0, 0]], 3.1, verify=True)
    within, near = found.shape == 0, scene.closest(points)
    assert found.distance[within].tolist() == [0] * 200
    assert set(near.primitive.tolist()) == set(range(6))
    np.testing.assert_array_equal(found.primitive[within], near.primitive)
    np.testing.assert_allclose(np.cross(near.point - points, near.normal), 0, atol=1e-6)


def test_fans_and_cameras_take_a_radius(scene):
    origins, directions = rays(20)[0], rays(30, seed=1)[1]
    spelled = scene.any(*np.broadcast_arrays(origins[:, None], directions), radius=0.2)
    assert spelled.sum() > scene.any(origins[:, None], directions).sum()
    sums = scene.any(pc.Fan(origins, directions), sum_axis=1, radius=0.2, verify=True)
    assert sums.tolist() == spelled.sum(1).tolist()
    camera = pc.Camera.look_at([6, 5, 7], [0, 0, 0], 16, 12)
    assert (scene.ranges(camera, radius=0.2, verify=True) <= scene.ranges(camera)).all()


@pytest.mark.parametrize("shift", [0, SITE], ids=["near zero", "on a map"])
def test_a_grid_stands_in_for_its_points(backend, shift):
    scene = pc.Scene(backend=backend)
    scene.add_mesh(*torus(), at(shift, 0.3))
    grid = pc.Grid(shift - np.array([3, 3, 1]), shift + np.array([3, 3.1, 1]), (7, 9, 11))
    points = pickle.loads(pickle.dumps(grid)).points()
    np.testing.assert_allclose(points[0, 0, 0] - grid.low, grid.spacing / 2, atol=1e-8)
    np.testing.assert_array_equal(scene.contains(grid), scene.contains(points), strict=True)
    signed = scene.distance(grid, signed=True, verify=True)
    np.testing.assert_allclose(signed, scene.distance(points, signed=True), atol=1e-6, strict=True)
    assert signed.min() < -0.5
    assert scene.overlaps(grid, 0.3).offsets[-1] == (np.abs(signed) <= 0.3).sum()
    reach = np.linspace(0, 1, 11)
    assert (scene.closest(grid, reach).hit == (np.abs(signed) <= reach)).all()


def test_answers_do_not_depend_on_the_order_or_on_threads():
    scenes = [pc.Scene(backend="cpu", threads=threads) for threads in (1, 2)]
    for scene in scenes:
        scene.add_mesh(*torus())
    points = rays(50_000)[0].round(1)
    near = scenes[0].closest(points)
    assert_same_hits(scenes[1].closest(points), near)
    np.testing.assert_array_equal(scenes[1].closest(points[::-1]).primitive, near.primitive[::-1])


@on_linux
def test_a_grids_points_are_not_stored(python):
    python("""
        from resource import RUSAGE_SELF, getrusage
        scene = pc.Scene(backend="cpu", threads=2)
        scene.add_sphere(1.0)
        before = getrusage(RUSAGE_SELF).ru_maxrss
        inside = scene.contains(pc.Grid([-1] * 3, [1] * 3, (320,) * 3))
        assert 1024 * (getrusage(RUSAGE_SELF).ru_maxrss - before) < inside.nbytes + 2**26
        assert abs(8 * inside.mean() - 4 / 3 * np.pi) < 1e-3
    """)


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (lambda it: it.overlaps(UP, -1), "radius"),
        (lambda it: it.overlaps(UP, [1, np.nan]), "radius"),
        (lambda it: it.nearest(UP, DOWN, radius=np.nan), "radius"),
        (lambda it: it.blocked(UP, DOWN, radius=[-1, 1]), "radius"),
        (lambda it: it.nearest(UP, DOWN, radius=1, cull_back=True), "cull_back"),
        (lambda it: it.closest(UP, -1), "max_distance"),
        (lambda it: it.distance([1, 2]), "points"),
        (lambda _: pc.Grid([0, 0, 0], [1, 1, 1], (4, 0, 4)), "shape"),
        (lambda _: pc.Grid([0, 0, 0], [1, 1, 1], (2**20,) * 3), "shape"),
        (lambda _: pc.Grid([0, 0, 0], [1, 1, 1], (2**70, 1, 1)), "shape"),
        (lambda _: pc.Grid([0, 0, 0], [1, -1, 1], (4, 4, 4)), "high"),
        (lambda _: pc.Grid([0, 0, 0], [1, 0, 1], (4, 4, 4)), "high"),
        (lambda _: pc.Grid([0, np.nan, 0], [1, 1, 1], (4, 4, 4)), "low"),
    ],
)
def test_bad_input_is_refused_by_name(call, name):
    with pytest.raises(ValueError, match=f"`{name}`"):
        call(pc.Scene(backend="cpu"))


def test_a_stretched_sphere_is_named_and_a_grid_beyond_memory_is_refused():
    scene = pc.Scene(backend="cpu")
    with pytest.raises(MemoryError):
        scene.distance(pc.Grid([0, 0, 0], [1, 1, 1], (10_000,) * 3))
    scene.add_sphere(1.0, at(0, scale=[1, 2, 1]), layers=2)
    with pytest.raises(ValueError, match="shape 0"):
        scene.closest(UP)
