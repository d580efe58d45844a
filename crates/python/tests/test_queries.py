import pickle

import numpy as np
import pytest
from shapes import (
    DOWN,
    FIELDS,
    QUAD,
    SQUARE,
    UP,
    assert_same_hits,
    at,
    cluttered,
    rays,
    stack,
    torus,
)

import planecast as pc


def test_a_hit_and_a_miss_have_these_values_and_types(backend):
    scene = pc.Scene(backend=backend)
    scene.add_sphere(1, at([9, 9, 9]))
    scene.add_mesh(SQUARE, QUAD, at([0, 0, 1]))
    hits = scene.nearest(np.float32([[-0.5, 0.5, 5], [3, 0, 5]]), [0, 0, -2])
    expected = {
        "hit": np.array([True, False]),
        "front": np.array([True, False]),
        "t": np.float32([2, np.inf]),
        "shape": np.uint32([1, 0xFFFFFFFF]),
        "primitive": np.uint32([1, 0xFFFFFFFF]),
        "uv": np.float32([[0.25, 0.5], [0, 0]]),
        "normal": np.float32([UP, [0, 0, 0]]),
        "point": np.float32([[-0.5, 0.5, 1], [np.nan] * 3]),
    }
    for field, values in expected.items():
        np.testing.assert_array_equal(getattr(hits, field), values, strict=True)
    truths = [bool(it([x, 0, 5], DOWN)) for it in (scene.nearest, scene.all) for x in (0, 3)]
    assert truths == [True, False] * 2
    assert scene.nearest([0.0, 0, 5], DOWN).point.dtype == np.float64


def test_hits_are_those_of_brute_force(backend):
    (vertices, faces), (origins, directions) = torus(), rays(2000)
    transform, scene = at([0.2, 0, 0.1], 0.7, [1, 1.3, 2]), pc.Scene(backend=backend)
    scene.add_mesh(vertices, faces, transform)
    a, b, c = (vertices @ transform[:3, :3].T + transform[:3, 3])[faces.T]
    normals, offsets = np.cross(b - a, c - a), origins[:, None] - a
    turned, facing = np.cross(offsets, directions[:, None]), -directions @ normals.T
    u, v = (turned * (c - a)).sum(-1) / facing, -(turned * (b - a)).sum(-1) / facing
    t = (offsets * normals).sum(-1) / facing
    t[(u < 0) | (v < 0) | (u + v > 1) | (t < 0)] = np.inf

    hits, lists = scene.nearest(origins, directions), scene.all(origins, directions)
    np.testing.assert_allclose(hits.t, t.min(1), atol=1e-4)
    np.testing.assert_array_equal(hits.primitive[hits.hit], t.argmin(1)[hits.hit])
    np.testing.assert_allclose(lists.t, np.sort(t)[np.isfinite(np.sort(t))], atol=1e-4)
    np.testing.assert_array_equal(scene.count(origins, directions), np.isfinite(t).sum(1))
    np.testing.assert_array_equal(scene.contains(origins), np.isfinite(t).sum(1) % 2 == 1)
    unit = normals / np.linalg.norm(normals, axis=1, keepdims=True)
    np.testing.assert_allclose(lists.normal, unit[lists.primitive], atol=1e-5)


def test_the_queries_agree_over_many_blocks_and_pass_verification(scene):
    origins, directions = rays(3, 3001)
    hits, lists = (query(origins, directions, verify=True) for query in (scene.nearest, scene.all))
    counts = scene.count(origins, directions, verify=True)
    assert set(hits.shape[hits.hit]) == set(scene)
    np.testing.assert_array_equal(
        scene.any(origins, directions, verify=True), hits.hit, strict=True
    )
    np.testing.assert_array_equal(np.diff(lists.offsets), counts.ravel())
    np.testing.assert_array_equal(np.bincount(lists.ray, minlength=counts.size), counts.ravel())
    firsts = lists.offsets[:-1][hits.hit.ravel()]
    for field in FIELDS:
        found, expected = getattr(lists, field)[firsts], getattr(hits, field)[hits.hit]
        np.testing.assert_allclose(found, expected, rtol=1e-5, atol=1e-5)
    along = (
        origins.reshape(-1, 3)[lists.ray] + lists.t[:, None] * directions.reshape(-1, 3)[lists.ray]
    )
    np.testing.assert_allclose(lists.point, along, rtol=1e-5, atol=1e-5)
    assert 0 < scene.contains(origins, verify=True).mean() < 0.5


def test_filters_narrow_all_rays_or_each(backend):
    scene = pc.Scene(backend=backend)
    for z in 1, 2, 3:
        scene.add_mesh(SQUARE, QUAD, at([0, 0, z]), layers=1 << z)

    def t(**filters):
        return scene.nearest([0.1, 0.2, 0], UP, verify=True, **filters).t.tolist()

    assert (t(), t(t_min=1.5), t(t_max=0.5), t(mask=8), t(mask=~2), t(ignore=0)) == (
        (1, 2, np.inf, 3, 2, 2)
    )
    assert t(cull_back=True) == np.inf
    assert t(t_min=[0, 2, 2.5, 4, np.nan]) == [1, 2, 3, np.inf, np.inf]
    assert t(t_min=1.5, t_max=[1.9, 1e300]) == [np.inf, 2]
    assert t(mask=[[~0], [~4]], ignore=[-1, 0, 0xFFFFFFFF]) == [[1, 2, 1], [1, 3, 1]]
    assert t(ignore=scene.nearest([[0, 0, 0], [5, 5, 5]], UP).shape) == [2, 1]


@pytest.mark.parametrize("limits", [{}, {"t_min": 1, "t_max": 3.5, "mask": 7, "cull_back": True}])
@pytest.mark.parametrize("recast", [np.float32, np.int8, np.ndarray.tolist, np.atleast_2d])
def test_the_short_way_for_one_ray_gives_what_the_long_one_does(limits, recast):
    scene = cluttered(origin=[1, 2, 3])
    for origin, direction in zip(*rays(60), strict=True):
        ray = recast(origin), direction
        assert_same_hits(scene.nearest(*ray, **limits), scene.nearest(*ray, ignore=-1, **limits))
        for query in scene.any, scene.count:
            found, expected = query(*ray, **limits), query(*ray, ignore=-1, **limits)
            np.testing.assert_array_equal(found, expected, strict=True)


def test_lists_can_be_cut(backend):
    scene = stack(5, backend=backend)
    scene.add_plane([0, 0, 1, -9])
    origins = [[0.1, 0.2, -1], [0.1, 0.2, 0.9]]
    cut = scene.all(origins, UP, max_hits=2)
    assert (cut.offsets.tolist(), cut.truncated.tolist()) == ([0, 2, 4], [True, False])
    assert scene.all(origins, UP, per_shape=True).shape.tolist() == [0, 1, 0, 1]
    assert scene.count(origins, UP, per_shape=True).tolist() == [2, 2]


def test_lines_of_sight_end_at_their_ends(backend):
    scene = pc.Scene(backend=backend)
    ball = scene.add_sphere(1)
    a, b = np.array([[-3, 0, 0], [-3, 2, 0]]), [[-1.1, 0, 0], [3, 0, 0], [-3, 0, 0]]
    expected = [[False, True, False], [False, True, False]]
    assert scene.blocked(a[:, None], b, verify=True).tolist() == expected
    assert not scene.blocked(a[0], b[1], ignore=ball)
    assert scene.blocked(a[0], b[1], t_max=[1.9, 2.1]).tolist() == [False, True]


def test_a_ray_that_is_no_ray_misses(scene):
    origins = [[np.nan, 0, 0], [1e300, 0, 0], [0, 0, 0], [0, 0, 0]]
    hits = scene.nearest(origins, [DOWN, DOWN, [0, 0, 0], [0, 0, -np.inf]])
    assert not hits.hit.any()
    assert np.isnan(hits.point).all()


@pytest.mark.parametrize("empty", [[], np.empty((0, 3)), np.empty((4, 0, 3), np.float32)])
def test_no_rays_give_no_results(scene, empty):
    shape = np.shape(empty)[:-1] or (0,)
    for query in scene.any, scene.count, scene.blocked:
        assert query(empty, UP).shape == shape
    assert scene.contains(empty).shape == pc.cast_plane([0, 0, 1, 0], empty, UP).shape == shape
    hits = scene.nearest(empty, UP)
    assert (hits.uv.shape, hits.point.shape) == ((*shape, 2), (*shape, 3))
    lists = scene.all(empty, UP)
    assert (lists.offsets.tolist(), lists.ray.shape, lists.normal.shape) == ([0], (0,), (0, 3))
    np.testing.assert_array_equal(scene.any(empty, UP, sum_axis=-1), np.zeros(shape[:-1]))


def test_an_empty_scene_is_missed(backend):
    scene = pc.Scene(backend=backend)
    assert not scene.any(*rays(10)).any()
    scene.add_mesh([], [])
    assert (scene.all(*rays(10)).t.shape, scene.bounds) == ((0,), None)


def test_late_normals_are_those_of_the_scene_and_rays_at_the_time():
    scene, (origins, directions) = pc.Scene(backend="cpu"), rays(70_000)
    ring = scene.add_mesh(*torus())
    expected = scene.nearest(origins, directions, verify=True)
    hits, lists = scene.nearest(origins, directions), scene.all(origins, directions, max_hits=1)
    scene.set_transform(ring, at([0, 0, 0], 1, [1, 2, 3]))
    origins[:] = directions[:] = 1
    assert_same_hits(pickle.loads(pickle.dumps(hits)), expected)
    np.testing.assert_array_equal(lists.normal, expected.normal[expected.hit])


def test_planes_have_unitys_bits(backend):
    origins, directions = (it.astype(np.float32) for it in rays(5000))
    planes = np.random.default_rng(1).normal(size=(2, 1, 4)).astype(np.float32)

    def dot(a, b):
        return a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1] + a[..., 2] * b[..., 2]

    expected = (-dot(origins, planes) - planes[..., 3]) / dot(directions, planes)
    options = {"backend": backend, "exact": True, "verify": True}
    found = pc.cast_plane(planes, origins, directions, **options)
    np.testing.assert_array_equal(found, expected, strict=True)
    np.testing.assert_array_equal(
        pc.cast_plane(planes[1, 0], origins, directions, **options), found[1]
    )
    fan = pc.cast_plane(planes[0, 0], origins[:50, None], directions[:50], **options)
    np.testing.assert_array_equal(fan.diagonal(), found[0, :50])


def test_ranges_are_the_t_of_the_nearest_hits(backend):
    scene, (origins, directions) = cluttered(backend=backend), rays(50, 100)
    expected = scene.nearest(origins, directions, t_max=3).t
    ranges = scene.ranges(origins, directions, t_max=3, verify=True)
    assert ranges.flags.c_contiguous
    np.testing.assert_array_equal(ranges, expected, strict=True)

    out = np.empty((50, 100), np.float32)
    assert scene.ranges(origins, directions, np.nan, out, t_max=3) is out
    np.testing.assert_array_equal(np.isnan(out), np.isinf(expected))
    assert scene.ranges([0, 0, 0], [0, 0, 0], miss=-1) == -1
    for wrong in out.T, out.astype(float), out[:, ::2], [0.0]:
        with pytest.raises(ValueError, match="`out`"):
            scene.ranges(origins, directions, out=wrong)
