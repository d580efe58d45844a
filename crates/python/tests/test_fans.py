"""`Fan`, and the form in which rays reach the engine."""

import pickle

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from shapes import (
    DOWN,
    FIELDS,
    QUAD,
    SITE,
    SQUARE,
    UP,
    assert_same_hits,
    at,
    cluttered,
    rays,
    spelled_out,
)

import planecast as pc
from planecast import _rays

ORIGINS, DIRECTIONS = rays(90)[0], rays(70)[1]
QUATERNIONS = np.random.default_rng(5).normal(size=(90, 4))


@pytest.fixture
def blocks(monkeypatch):
    """All that go to the engine."""
    made, make = [], _rays.Rays.block

    def block(*arguments):
        made.append(make(*arguments))
        return made[-1]

    monkeypatch.setattr(_rays.Rays, "block", block)
    return made


def test_every_query_takes_a_fan(scene):
    fan, whole = pc.Fan(ORIGINS, DIRECTIONS), spelled_out(ORIGINS[:, None], DIRECTIONS)
    assert fan.shape == scene.ranges(fan, verify=True).shape == (90, 70)
    for query in scene.any, scene.count, scene.ranges:
        np.testing.assert_allclose(query(fan), query(*whole), rtol=1e-4, strict=True)
    np.testing.assert_array_equal(scene.all(fan).offsets, scene.all(*whole).offsets)
    np.testing.assert_allclose(scene.nearest(fan).point, scene.nearest(*whole).point, atol=1e-3)
    hits, weights = scene.any(fan), np.arange(70) / 8
    np.testing.assert_array_equal(scene.any(fan, sum_axis=0), hits.sum(0))
    np.testing.assert_array_equal(scene.any(fan, sum_axis=1), hits.sum(1))
    for each in weights, -weights, weights:
        np.testing.assert_array_equal(scene.any(fan, sum_axis=1, weights=each), hits @ each)


@pytest.mark.parametrize(
    ("of_origins", "of_directions"),
    [((), ()), ((), (70,)), ((9,), ()), ((1,), (1,)), ((3, 4), (5, 6)), ((0,), (7,)), ((7,), (0,))],
)
def test_results_have_the_axes_of_origins_and_then_of_directions(of_origins, of_directions):
    scene, origins = cluttered(backend="cpu"), rays(*of_origins)[0]
    directions = rays(*of_directions)[1]
    spread = origins.reshape(*of_origins, *[1] * len(of_directions), 3)
    fan, whole = pc.Fan(origins, directions), spelled_out(spread, directions)
    assert_same_hits(scene.nearest(fan), scene.nearest(*whole))
    for axis in range(len(fan.shape)):
        np.testing.assert_array_equal(scene.any(fan, sum_axis=axis), scene.any(*whole).sum(axis))


def test_rotations_are_xyzw_and_normals_turn_from_z(backend):
    scene = pc.Scene(backend=backend)
    scene.add_sphere(20)
    turned = Rotation.from_quat(QUATERNIONS).as_matrix() @ DIRECTIONS.T
    hits = scene.nearest(pc.Fan(ORIGINS, DIRECTIONS, rotations=QUATERNIONS), verify=True)
    found = (hits.point - ORIGINS[:, None]) / hits.t[..., None]
    np.testing.assert_allclose(found, turned.swapaxes(1, 2), atol=1e-4)

    normals = [[5, 0, 0], DOWN, UP]
    points = scene.nearest(pc.Fan([0, 0, 0], np.eye(3), normals=normals)).point / 20
    expected = [[DOWN, [0, 1, 0], [1, 0, 0]], np.diag([1, -1, -1]), np.eye(3)]
    np.testing.assert_allclose(points, expected, atol=1e-5)


@pytest.mark.parametrize("name", ["t_min", "t_max", "mask", "ignore"])
@pytest.mark.parametrize("rotations", [None, QUATERNIONS[:70]])
def test_a_filter_of_one_axis_goes_with_the_origins(name, rotations):
    scene, values = cluttered(backend="cpu"), np.arange(70) % 6
    fan = pc.Fan(ORIGINS[:70], DIRECTIONS, rotations=rotations)
    choices = np.array([scene.count(fan, **{name: it}) for it in range(6)])
    for given, spread in (values, values[:, None]), (values[None], values[None]):
        expected = np.choose(spread, choices)
        np.testing.assert_array_equal(scene.count(fan, **{name: given}), expected)
        found = scene.any(fan, sum_axis=1, **{name: given})
        np.testing.assert_array_equal(found, (expected > 0).sum(1))
    assert (np.choose(values[:, None], choices) != expected).any()


def test_a_plane_for_each_origin_goes_with_it():
    planes = [[0, 0, 1, 0], [0, 0, 1, 4]]
    fan = pc.Fan([0, 0, 2], [UP, [0, 0, 2]], normals=[DOWN, DOWN])
    assert pc.cast_plane(planes, fan).tolist() == [[2, 1], [6, 3]]


def test_a_fan_copies_its_arrays_and_pickles():
    scene, arrays = cluttered(backend="cpu"), [it.copy() for it in (ORIGINS, DIRECTIONS, ORIGINS)]
    expected, fan = scene.nearest(pc.Fan(*arrays)), pc.Fan(*arrays)
    for array in arrays:
        array[:] = 1
    for same in fan, pickle.loads(pickle.dumps(fan)):
        assert_same_hits(scene.nearest(same), expected)


@pytest.mark.parametrize("site", [np.zeros(3), SITE])
def test_points_that_are_read_late_have_the_same_bits(site, blocks):
    """Some rays hit at home, and some a lid 900 km up."""
    scene, origins = pc.Scene(backend="cpu"), rays(300)[0] + site
    scene.add_sphere(2, at(site))
    scene.add_mesh(SQUARE * 4e5 + site + [0, 0, 9e5], QUAD)
    scene.add_box([1, 1, 1], at(site + 2))
    expected = scene.nearest(*spelled_out(origins[:, None], DIRECTIONS))
    blocks.clear()
    hits = scene.nearest(origins[:, None], DIRECTIONS, progress=True)
    assert len(blocks) > 1
    origins[:] = 0
    scene.remove(0)
    assert set(np.unique(hits.shape[hits.hit])) == {0, 1, 2}
    for field in *FIELDS, "spawn":
        np.testing.assert_array_equal(getattr(hits, field), getattr(expected, field), field)


def test_a_fan_prepares_its_directions_once(blocks):
    scene, fan = cluttered(backend="cpu"), pc.Fan(ORIGINS, DIRECTIONS)
    moved = fan.at(ORIGINS[:5] + 1, rotations=QUATERNIONS[:5])
    scene.ranges(fan, verify=True), scene.nearest(moved), scene.any(fan, sum_axis=1)
    assert len(blocks) > 3
    assert all(it.directions is blocks[0].directions is not None for it in blocks)
    fresh = pc.Fan(ORIGINS[:5] + 1, DIRECTIONS, rotations=QUATERNIONS[:5])
    assert_same_hits(scene.nearest(moved), scene.nearest(fresh))
    assert_same_hits(scene.nearest(moved.at(ORIGINS)), scene.nearest(fan))


@pytest.mark.parametrize(("origins", "directions"), [(9000, 2), (900, 16), (5, 5001)])
def test_a_broadcast_fan_comes_as_whole_origins_of_one_fan(blocks, origins, directions):
    cluttered(backend="cpu").count(rays(origins, 1)[0], rays(directions)[1], verify=True)
    assert len(blocks) > 1
    assert {(it.kind, it.size % directions, it.directions) for it in blocks} == {
        ("fan", 0, blocks[0].directions)
    }


def test_one_origin_is_a_fan_once_its_directions_come_again(blocks):
    scene, directions = cluttered(backend="cpu"), rays(4000)[1]
    first, *later = (scene.ranges(UP, directions) for _ in range(3))
    assert [it.kind for it in blocks] == ["zip", "fan", "fan"]
    assert blocks[1].directions is blocks[2].directions
    np.testing.assert_array_equal(later, [first, first])
    directions[1] = DOWN
    assert scene.ranges(UP, directions)[1] == scene.ranges(UP, DOWN) != first[1]


def test_a_camera_comes_whole_or_in_bands_of_32_rows(blocks):
    scene, camera = cluttered(backend="cpu"), pc.Camera.look_at([5, -6, 4], UP, 301, 200)
    scene.nearest(camera), scene.ranges(camera)
    assert [it.size for it in blocks] == [301 * 200] * 2
    scene.any(camera, verify=True)
    assert len(blocks) > 3
    assert all(it.start % (32 * 301) == 0 for it in blocks)


@pytest.mark.parametrize("axis", [None, 0, 1])
def test_lines_of_sight_come_in_whole_rows_and_sum(scene, blocks, axis):
    a, b, t_max = rays(9, 1)[0], rays(5001, seed=1)[0], np.linspace(1, 9, 5001)
    expected = scene.blocked(*spelled_out(a, b), t_max=t_max)
    blocks.clear()
    found = scene.blocked(a, b, axis, t_max=t_max, verify=True)
    assert {(it.kind, it.size % 5001) for it in blocks} == {("segment grid", 0)}
    if axis is not None:
        weights = np.arange(expected.shape[axis]) % 9 / 8
        weighted = scene.blocked(a, b, axis, weights, t_max=t_max)
        np.testing.assert_array_equal(weighted, np.moveaxis(expected, axis, -1) @ weights)
        expected = expected.sum(axis, np.uint32)
    np.testing.assert_array_equal(found, expected, strict=True)
