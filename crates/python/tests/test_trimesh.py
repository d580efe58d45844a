"""Each answer is held to that of trimesh's own engine."""

import copy
import pickle

import numpy as np
import pytest
import trimesh
from shapes import DOWN, SITE, UP, rays, torus
from trimesh import proximity
from trimesh.ray import ray_triangle

import planecast as pc


def with_ours(mesh):
    mesh.ray = pc.trimesh.RayMeshIntersector(mesh)
    return mesh


@pytest.fixture(params=[(1, 0), (300, 0), (1, 3000), (10, SITE)], ids=str)
def pair(request):
    """A mesh with our engine, the same with trimesh's float64 one, and rays around them."""
    (scale, shift), (vertices, faces), (origins, directions) = request.param, torus(16), rays(300)
    ours, theirs = (trimesh.Trimesh(vertices * scale + shift, faces) for _ in range(2))
    theirs.ray = ray_triangle.RayMeshIntersector(theirs)
    return with_ours(ours), theirs, origins * [scale, scale, scale / 3] + shift, directions


def test_the_methods_give_trimeshs_hits_and_types(pair):
    ours, theirs, origins, directions = pair
    given = {"ray_origins": origins, "ray_directions": directions}
    for multiple_hits in True, False:
        locations, ray, face = ours.ray.intersects_location(**given, multiple_hits=multiple_hits)
        expected = theirs.ray.intersects_location(**given, multiple_hits=multiple_hits)
        order = np.lexsort(
            [np.linalg.norm(expected[0] - origins[expected[1]], axis=1), expected[1]]
        )
        np.testing.assert_allclose(locations, expected[0][order], rtol=0, atol=1e-7, strict=True)
        np.testing.assert_array_equal(ray, expected[1][order], strict=True)
        np.testing.assert_array_equal(face, expected[2][order], strict=True)
    np.testing.assert_array_equal(ours.ray.intersects_id(**given, max_hits=1), [face, ray])
    first = theirs.ray.intersects_first(**given).astype(np.int32)
    np.testing.assert_array_equal(ours.ray.intersects_first(**given), first, strict=True)
    np.testing.assert_array_equal(ours.ray.intersects_any(**given), first >= 0, strict=True)


def test_it_serves_trimeshs_own_functions(pair):
    ours, theirs, points, directions = pair
    surface, faces = trimesh.sample.sample_surface(ours, 100, seed=1)
    inside = ours.contains(points)
    assert 0.1 < inside.mean() < 0.9
    np.testing.assert_array_equal(inside, theirs.contains(points), strict=True)
    for function in (
        lambda it: proximity.signed_distance(it, points),
        lambda it: proximity.longest_ray(it, points, directions),
        lambda it: proximity.longest_ray(it, surface, directions[:100]),
        lambda it: proximity.thickness(it, surface, method="ray"),
        lambda it: proximity.thickness(it, surface, exterior=True, method="ray"),
        lambda it: proximity.thickness(it, surface[:20], normals=it.face_normals[faces[:20]]),
    ):
        np.testing.assert_allclose(function(ours), function(theirs), rtol=1e-6)


def test_the_proximity_query_gives_trimeshs_points_and_sign(pair):
    ours, theirs, points, _ = pair
    ours.nearest = pc.trimesh.ProximityQuery(ours)
    found, expected = ours.nearest.on_surface(points), proximity.closest_point(theirs, points)
    assert [(it.dtype, it.shape) for it in found] == [(it.dtype, it.shape) for it in expected]
    on_faces = trimesh.triangles.closest_point(theirs.triangles[found[2]], points)
    tolerance = {"rtol": 0, "atol": 1e-6 * ours.scale}
    np.testing.assert_allclose(found[0], on_faces, **tolerance)
    np.testing.assert_allclose(found[1], expected[1], **tolerance)
    signs = np.where(theirs.contains(points), 1, -1)
    np.testing.assert_allclose(
        ours.nearest.signed_distance(points), signs * expected[1], **tolerance
    )
    np.testing.assert_array_equal(ours.nearest.vertex(points), theirs.nearest.vertex(points))


def test_no_hits_give_empty_arrays_and_lists_are_accepted():
    for mesh in with_ours(trimesh.creation.box()), with_ours(trimesh.Trimesh()):
        for given in ([[9, 9, 9]], [UP]), (np.empty((0, 3)), np.empty((0, 3))):
            for multiple_hits in True, False:
                found = mesh.ray.intersects_location(*given, multiple_hits)
                assert [it.shape for it in found] == [(0, 3), (0,), (0,)]
        assert mesh.contains(np.empty((0, 3))).shape == (0,)
    with pytest.raises(ValueError, match="ray_directions"):
        mesh.ray.intersects_any(np.zeros((2, 3)), [UP])


@pytest.mark.parametrize("flaw", ["only a roof", "no floor", "two-sided"])
def test_a_flawed_box_holds_what_the_box_does_and_a_roof_nothing(flaw):
    box, points = trimesh.creation.box([5, 5, 5]), rays(500)[0]
    faces = {
        "only a roof": box.faces[box.face_normals[:, 2] > 0],
        "no floor": box.faces[box.face_normals[:, 2] > -1],
        "two-sided": np.vstack([box.faces, box.faces[:, ::-1]]),
    }[flaw]
    mesh = with_ours(trimesh.Trimesh(box.vertices, faces, process=False))
    expected = (np.abs(points) < 2.5).all(1) & (flaw != "only a roof")
    np.testing.assert_array_equal(mesh.contains(points), expected, strict=True)


def test_it_follows_the_mesh_and_copies_drop_the_tree():
    mesh = with_ours(trimesh.creation.box())

    def top(engine):
        return engine.intersects_location([[0.1, 0.2, 9]], [DOWN])[0][0, 2]

    size = len(pickle.dumps(pc.trimesh.RayMeshIntersector(mesh))) + 64
    assert len(pickle.dumps(mesh.ray)) < size
    assert top(mesh.ray) == 0.5
    mesh.apply_translation(UP)
    assert top(mesh.ray) == 1.5
    mesh.vertices[:, 2] *= 2
    assert top(mesh.ray) == 3
    restored = pickle.loads(pickle.dumps(mesh))
    for engine, own in (
        (copy.copy(mesh.ray), mesh),
        (copy.deepcopy(mesh.ray), mesh),
        (restored.ray, restored),
    ):
        assert (engine._built, engine.mesh is own, top(engine)) == (None, True, 3)
