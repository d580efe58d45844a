"""Rays that start on surfaces, the points that hits give them, and inside tests."""

import pickle

import numpy as np
import pytest
import trimesh
from shapes import SITE

import planecast as pc
import planecast.trimesh

ASKEW = trimesh.transformations.rotation_matrix(0.7, [1, 2, 3])


def room(site=(0, 0, 0)):
    return trimesh.creation.box([4, 3, 2.5], ASKEW).apply_translation(site)


def scene_of(mesh, backend):
    scene = pc.Scene(backend=backend)
    scene.add_mesh(mesh.vertices, mesh.faces)
    return scene


@pytest.mark.parametrize("site", [(0, 0, 0), (900, -700, 80), SITE])
def test_sensors_on_faces_see_out_and_across(backend, site):
    box = room(site)
    scene, normals = scene_of(box, backend), box.face_normals
    centres = np.array([0.2, 0.35, 0.45]) @ box.triangles
    assert not scene.any(centres, normals, verify=True).any()
    across = scene.nearest(centres, -normals, verify=True)
    np.testing.assert_allclose(np.sort(across.t), np.repeat([2.5, 3, 4], 4), atol=1e-3)
    assert not scene.blocked(centres, across.point, verify=True).any()


def test_touching_counts_the_surface_at_an_end(backend):
    scene = scene_of(trimesh.creation.box([2, 2, 2]), backend)
    top, up = [0.2, 0.3, 1], [0, 0, 1]
    for touching in [False, True]:
        assert scene.nearest(top, up, touching=touching).hit == touching
        assert scene.any(top, up, touching=touching) == touching
        assert scene.count(top, up, touching=touching) == touching
        assert len(scene.all(top, up, touching=touching)) == touching
        assert scene.blocked([0.2, 0.3, 5], top, touching=touching) == touching


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_no_bounce_from_a_spawn_point_escapes(backend, dtype):
    box, random = room([30, 20, 10]), np.random.default_rng(1)
    scene, origins = scene_of(box, backend), np.array([30, 20, 10], dtype)
    directions = np.tile(box.vertices - origins, (500, 1))
    for _ in range(6):
        hits = scene.nearest(origins, directions)
        assert hits.hit.all()
        assert np.abs(hits.spawn - hits.point).max() < 1e-3
        origins, directions = hits.spawn, random.normal(size=directions.shape)


@pytest.mark.parametrize("site", [(300, 200, 0), (5000, 5000, 0)])
def test_a_spawn_point_is_clear_of_a_wall_that_the_ray_ran_along(site):
    box, random = trimesh.creation.box([40, 0.01, 3]), np.random.default_rng(1)
    box.apply_transform(ASKEW).apply_translation(site)
    scene = scene_of(box, "cpu")
    edge = random.uniform([20, 0.005, -1], [20, 0.005, 1], (2000, 3)) @ ASKEW[:3, :3].T
    spawn = scene.nearest(np.float32(site), edge).spawn
    assert (np.abs((spawn - np.array(site, float)) @ ASKEW[:3, :3]) < [20, 0.005, 1.5]).all()


def test_points_are_those_of_the_scene_as_it_was():
    scene = scene_of(trimesh.creation.box([2, 2, 2]), "cpu")
    hits = scene.nearest([[0.2, 0.3, 9e6], [5, 5, 9]], [0, 0, -1])
    scene.remove(0)
    for kept in [hits, pickle.loads(pickle.dumps(hits))]:
        assert kept.point[0, 2] == 1 < kept.spawn[0, 2] < 1.0001
        assert np.isnan(kept.point[1]).all()
        assert np.isnan(kept.spawn[1]).all()


def test_contains_takes_overlaps_and_holes(backend):
    first, second = (trimesh.creation.box(bounds=[[low] * 3, [low + 2] * 3]) for low in [0, 1])
    holed = trimesh.creation.box(bounds=[[5] * 3, [7] * 3])
    holed.update_faces(holed.face_normals[:, 2] > -0.5)
    model = trimesh.util.concatenate([first, second, holed])
    points = [[1.5, 1.4, 1.3], [0.5, 2.5, 1], [6, 6.1, 6], [6, 6.1, 2], [6, 6.1, -1e4]]
    expected = [True, False, True, False, False]
    assert scene_of(model, backend).contains(points, verify=True).tolist() == expected
    model.ray = planecast.trimesh.RayMeshIntersector(model)
    assert model.contains(points).tolist() == expected


def test_trimesh_leaves_a_face_and_hits_along_a_side():
    box = trimesh.creation.box([2, 2, 2])
    box.ray = planecast.trimesh.RayMeshIntersector(box)
    assert not box.ray.intersects_any(box.triangles_center, box.face_normals).any()
    origins = [[1, 0.3, 5], [-1, 0.3, 5], [0.3, 1, 5], [0.3, -1, 5], [1, 1, 5], [-1, -1, 5]]
    down = np.tile([0, 0, -1], (6, 1))
    assert box.ray.intersects_any(origins, down).all()
    points, rays, _ = box.ray.intersects_location(origins, down)
    assert rays.tolist() == np.repeat(range(6), 2).tolist()
    assert points[:, 2].tolist() == [1, -1] * 6


def test_an_inconclusive_check_says_so():
    scene = scene_of(trimesh.creation.box([2, 2, 2]), "cpu")
    with pytest.warns(RuntimeWarning, match="most rays were"):
        scene.nearest(np.tile([1, 1, 5], (200, 1)), [0, 0, -1], verify=True)
