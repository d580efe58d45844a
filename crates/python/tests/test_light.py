"""Exposures and transmittance."""

import copy
import json
import pickle

import numpy as np
import pytest
from shapes import DOWN, QUAD, SITE, SQUARE, UP, at, cluttered, rays, torus

import planecast as pc


def test_it_is_the_sum_that_the_lists_of_hits_give(backend):
    scene, shares = cluttered(backend=backend), np.array([0.6, 0.3, 0.9, 0, 0.5, 0.25, 0.8])
    for id, share in enumerate(shares):
        scene.set_transmittance(id=id, value=share)
    (points, normals), (weights, sky) = rays(40), rays(90, seed=1)
    hits = scene.all(points[:, None], sky)
    # Light enters a solid where its ray leaves.
    counts = ~hits.front | (hits.shape >= 5)
    transmitted = np.ones(40 * 90)
    np.multiply.at(transmitted, hits.ray[counts], shares[hits.shape[counts]])
    light = weights[:, 0] * transmitted.reshape(40, 90)
    lengths = np.outer(*(np.linalg.norm(it, axis=1) for it in (normals, sky)))
    cosines = normals @ sky.T / lengths
    for given, facing in [
        ({}, 1),
        ({"normals": normals}, cosines > 0),
        ({"normals": normals, "cosine": True}, cosines.clip(0)),
    ]:
        found = scene.exposure(points, sky, weights=weights[:, 0], verify=True, **given)
        assert found.dtype == np.float32
        np.testing.assert_allclose(found, (light * facing).sum(axis=1), atol=1e-5)


def test_a_cosine_without_normals_changes_nothing_and_says_so():
    with pytest.warns(RuntimeWarning, match="without `normals`"):
        assert pc.Scene().exposure([0, 0, 0], [[0, 1, 1]], cosine=True) == 1


@pytest.mark.parametrize("length", [1e-37, 0.1, 1, 10, 1e37])
def test_the_lengths_of_directions_and_normals_do_not_matter(length):
    scene, up = pc.Scene(), np.multiply(UP, length)
    scene.add_box([2, 2, 2])
    assert scene.exposure([[0, 0.1, -5]] * 2, [up], up, t_max=[3.9, 4.1]).tolist() == [1, 0]


def test_a_masked_point_gets_no_light():
    points = np.ma.masked_equal([[0, 0, 1], [0, 0, -9999]], -9999)
    assert pc.Scene().exposure(points, [UP]).tolist() == [1, 0]


def test_every_kind_of_shape_takes_a_transmittance_which_copies_and_files_keep(backend, tmp_path):
    scene, half = pc.Scene(backend=backend), {"transmittance": 0.5}
    pane = scene.add_mesh(SQUARE + SITE, QUAD, at(UP), **half)
    scene.add_instance(pane, at([0, 0, 2]))
    scene.add_instance(pane, at([0, 0, 3]), transmittance=1)
    scene.add_rect([1, 1], at(np.add(SITE, [0, 0, 4])), **half)
    scene.add_sphere(0.4, at(np.add(SITE, [0, 0, 5])), **half)
    scene.add_capsule(0.4, 2, at(np.add(SITE, [0, 0, 6])), **half)
    scene.add_box([1, 1, 0.5], at(np.add(SITE, [0, 0, 7])), **half)
    scene.add_plane([0, 0, 1, -SITE[2] - 8], **half)
    for twin in scene, copy.deepcopy(scene), pickle.loads(pickle.dumps(scene)):
        assert twin.exposure(np.add(SITE, [0.1, 0.2, 0]), UP, verify=True) == 0.5**7
        assert twin.any(SITE, UP)

    path = tmp_path / "glass.json"
    path.write_text(json.dumps({"shapes": [{"type": "box", "size": [1, 1, 1], **half}]}))
    assert pc.load(path, backend=backend).exposure([0, 0, -2], UP) == 0.5


def test_results_have_the_shape_of_the_points(scene):
    points, normals = rays(3, 4)
    sky = rays(2, 5)[1]
    whole = scene.exposure(points, sky, normals, weights=np.arange(5))
    flat = [it.reshape(-1, 3) for it in (points, sky, normals)]
    assert whole.shape == (3, 4)
    assert (whole.ravel() == scene.exposure(*flat, weights=[*range(5)] * 2)).all()
    assert scene.exposure(points[1, 2], sky, normals[1, 2], np.arange(5)) == whole[1, 2]
    assert scene.exposure(points[0, 0], sky, normals).shape == (3, 4)
    assert scene.exposure(np.empty((0, 3)), sky, UP).shape == (0,)
    assert scene.exposure(points, np.empty((0, 3))).tolist() == [[0] * 4] * 3
    grid = pc.Grid([-3, -3, -3], [3, 3, 3], (2, 3, 4))
    assert (scene.exposure(grid, sky, UP) == scene.exposure(grid.points(), sky, UP)).all()


def test_limits_go_with_the_points_and_misses_get_nothing(backend):
    scene = pc.Scene(backend=backend)
    roof = scene.add_mesh(SQUARE, QUAD, at([0, 0, 2]), layers=2, transmittance=0.5)
    points, sky = np.full((2, 3), [0.2, 0.1, 0]), [UP, DOWN]
    for limit in {"t_max": [3, 1]}, {"mask": [2, 1]}, {"ignore": [-1, roof]}:
        assert scene.exposure(points, sky, **limit).tolist() == [1.5, 2]
    seen = scene.nearest([[0.2, 0.1, 9], [5, 5, 9]], DOWN)
    assert scene.exposure(seen.point, sky, seen.normal).tolist() == [1, 0]


def test_faces_on_the_map_are_not_shaded_by_themselves(backend):
    vertices, faces = torus()
    corners, scene = vertices[faces], pc.Scene(backend=backend)
    scene.add_mesh(vertices + SITE, faces, transmittance=0.5)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    sky = rays(300)[1]
    lit, bare = (
        it.exposure(corners.mean(axis=1) + SITE, sky, normals, verify=it is scene)
        for it in (scene, pc.Scene(backend=backend))
    )
    is_outer = np.linalg.norm(corners[..., :2], axis=-1).min(axis=1) > 2.1
    assert (lit[is_outer] == bare[is_outer]).all()
    assert 0.6 < (lit / bare).min() < 0.9


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("points", {"points": [[0, 0]]}),
        ("directions", {"directions": [1, 2]}),
        ("normals", {"normals": np.ones((3, 3))}),
        ("weights", {"weights": [1, 2]}),
        ("weights", {"weights": np.nan}),
        ("t_max", {"t_max": np.ones((2, 4))}),
        ("t_max", {"t_max": -1}),
        ("mask", {"mask": [1, 1, 1, 1]}),
        ("ignore", {"ignore": 99}),
        ("cosine", {"cosine": "yes"}),
    ],
)
def test_bad_input_is_refused_by_name(name, arguments):
    usual = {"points": np.zeros((2, 3)), "directions": np.ones((4, 3))}
    with pytest.raises((ValueError, TypeError), match=f"`{name}`"):
        cluttered().exposure(**usual | arguments)
