"""Editing, map coordinates, files and pickles."""

import copy
import json
import pickle

import numpy as np
import pytest
from shapes import DOWN, QUAD, SITE, SQUARE, UP, assert_same_hits, at, cluttered, rays, torus

import planecast as pc


def assert_lid_at(scene, centre):
    """Finds each edge of a square of 20 cm to within a millimetre."""
    sides = np.array([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0]])
    places = centre + np.multiply.outer([0.099, 0.101], sides)
    hits = scene.nearest(np.add(places, [0, 0, 2]), DOWN, t_max=2.5, verify=True)
    assert hits.hit.tolist() == [[True] * 4, [False] * 4]
    np.testing.assert_allclose(hits.point[0], places[0], rtol=0, atol=1e-4)


def obj(vertices):
    return "".join(f"v {x} {y} {z}\n" for x, y, z in vertices) + "f -4 -3 -2 -1\n"


def test_edits_are_seen_by_the_next_cast(backend):
    scene = pc.Scene(backend=backend)

    def heights():
        lists = scene.all([0.1, 0.2, 10], DOWN, mask=2, verify=True)
        return dict(zip(lists.shape.tolist(), (10 - lists.t).tolist(), strict=True))

    first = scene.add_mesh(SQUARE, QUAD, at([0, 0, 1]), layers=2)
    second = scene.add_instance(first, at([0, 0, 2]))
    assert heights() == {first: 1, second: 2}
    scene.set_transform(first, at([0, 0, 3]))
    scene.set_vertices(second, np.add(SQUARE, [0, 0, 4]))
    assert heights() == {first: 3, second: 6}
    scene.remove(np.uint32(first))
    assert scene.add_box([1, 1, 1]) == 2
    assert (heights(), list(scene), len(scene)) == ({second: 6}, [1, 2], 2)
    assert [it in scene for it in (0, 1, -1, "1")] == [False, True, False, False]


def test_the_larger_order_wins_a_tie():
    scene = pc.Scene()
    ids = [scene.add_rect([1, 1], order=order) for order in (0, 5, -5)]
    assert scene.all([0, 0, 1], DOWN).shape.tolist() == [ids[1], ids[0], ids[2]]


def test_a_mesh_may_be_sheared_almost_flat():
    scene, shear = pc.Scene(), np.eye(4)
    shear[:3, 2] = [1, 0, 1e-3]
    scene.set_vertices(scene.add_mesh(*torus(80), shear), 2 * torus(80)[0])
    assert scene.count([0.01, 4, 1], DOWN, verify=True) == 2


@pytest.mark.parametrize(
    ("add", "half"),
    [
        (lambda it, place: it.add_sphere(1, place), [1, 2, 3]),
        (lambda it, place: it.add_capsule(1, 6, place), [3, 2, 3]),
        (lambda it, place: it.add_box([2, 4, 6], place), [2, 2, 9]),
        (lambda it, place: it.add_rect([2, 4], place), [2, 2, 0]),
        (lambda it, place: it.add_mesh([*SQUARE, [9, 9, 9]], QUAD, place), [1, 2, 0]),
    ],
)
def test_bounds_are_tight_and_in_the_world(add, half):
    scene = pc.Scene()
    scene.add_plane([0, 0, 1, 0])
    add(scene, at(SITE, np.pi / 2, [2, 1, 3]))
    np.testing.assert_allclose(scene.bounds, [SITE - half, SITE + half], rtol=0, atol=1e-4)


@pytest.mark.parametrize(
    ("vertices", "transform"),
    [
        (SQUARE / 10 + SITE, None),
        ([*(SQUARE / 10 + SITE), [0, 0, 0]], None),
        (SQUARE / 10, at(SITE, np.pi / 2)),
        (SQUARE / 10 - SITE, at([0, 0, 2 * SITE[2]], np.pi)),
    ],
)
def test_map_coordinates_keep_their_millimetres(backend, vertices, transform):
    scene = pc.Scene(backend=backend)
    wall = scene.add_plane([1, 0, 0, -SITE[0] - 7.001])
    scene.add_mesh(vertices, QUAD, transform)
    assert scene.origin.tolist() == [431_250, 5_412_781, 0]
    assert_lid_at(scene, SITE)
    hit = scene.nearest(np.add(SITE, [0, 0, 1]), [1, 0, 0])
    assert (hit.shape, hit.t) == (wall, pytest.approx(7.001, abs=1e-5))


def test_edits_keep_them_too(tmp_path):
    (tmp_path / "lid.obj").write_text(obj(SQUARE / 10 + SITE))
    scene, step = pc.load(tmp_path / "lid.obj"), np.array([1.003, 0, 0])
    scene.add_instance(0, at(step))
    np.testing.assert_allclose(scene.get_transform(1), at(step), atol=1e-6)
    scene.set_transform(0, at(step) @ scene.get_transform(1))
    template = scene.add_mesh(SQUARE / 10, QUAD, at(SITE))
    scene.add_instance(template, at(SITE + 3 * step))
    scene.set_vertices(template, SQUARE / 10 + 4 * step)
    stray = scene.add_mesh(SQUARE / 10, QUAD)
    assert_lid_at(scene, np.zeros(3))
    scene.set_vertices(stray, SQUARE / 10 + SITE + 5 * step)
    for same in scene, pickle.loads(pickle.dumps(scene)):
        same.set_vertices(1, SQUARE / 10 + SITE + 5 * step)
        for steps in 2, 3, 4, 5, 6:
            assert_lid_at(same, SITE + steps * step)


def test_distant_sites_whole_numbers_and_a_ray_from_orbit_keep_them():
    scene, places = pc.Scene(), np.array([SITE, np.add(SITE, [9e5, 0, 0]), [0, 0, 0]])
    template = scene.add_mesh(SQUARE / 10, QUAD)
    for place in places[:2]:
        scene.add_instance(template, at(place))
    for place in places:
        assert_lid_at(scene, place)
    satellite, targets = np.array([210_000, -130_000, 690_000]), np.add(places, [0.09, -0.09, 0])
    hits = scene.nearest(satellite, targets - satellite, verify=True)
    assert hits.shape.tolist() == [1, 2, 0]
    np.testing.assert_allclose(hits.point, targets, rtol=0, atol=1e-4)
    np.testing.assert_array_equal(hits.normal, [[0, 0, 1]] * 3)


def test_float32_on_the_map_is_warned_of():
    scene = pc.Scene()
    with pytest.warns(RuntimeWarning, match="the vertices are float32, which steps by 0.5"):
        scene.add_mesh(np.float32(SQUARE * 9 + SITE), QUAD)
    for call in (
        lambda: scene.set_vertices(0, np.float32(SQUARE * 9 + SITE)),
        lambda: scene.add_sphere(1, np.float32(at(SITE))),
        lambda: scene.blocked(SITE, np.float32([[0, 0, 0], SITE])),
    ):
        with pytest.warns(RuntimeWarning, match="are float32, which steps by 0.5"):
            call()
    for starts in np.float32(SITE), np.float32([SITE] * 9):
        with pytest.warns(RuntimeWarning, match="positions are float32") as caught:
            scene.any(starts, [0, 0, -1])
        assert [it.filename for it in caught] == [__file__]


def test_a_lone_plane_keeps_them_unless_unitys_bits_are_asked_for():
    wall, start, north = [0, 1, 0, -5_412_783.14], np.array([0, 5_412_780.81, 0]), [0, 1, 0]
    assert pc.cast_plane(wall, start, north) == np.float32(2.33)
    assert pc.cast_plane(wall, start, north, exact=True) == 2
    assert pc.cast_plane(wall, np.float32(start), north) == 2


def test_a_transform_may_flatten_a_mesh():
    scene = pc.Scene()
    scene.add_mesh(np.add(SQUARE, [0, 0, 5]), QUAD, np.diag([1, 1, 0, 1]))
    assert scene.nearest([0.1, 0.2, 3], [0, 0, -1]).t == 3


def test_the_origin_can_be_given_and_is_not_taken_from_a_refused_shape():
    scene = pc.Scene()
    with pytest.raises(ValueError, match="vertices"):
        scene.add_mesh([*(SQUARE + SITE), [np.nan] * 3], QUAD)
    assert (scene.add_box([1, 1, 1]), scene.origin.tolist()) == (0, [0, 0, 0])
    for origin, expected in ("none", [0, 0, 0]), (None, [0, 0, 0]), (SITE, SITE):
        scene = pc.Scene(origin)
        scene.add_mesh(SQUARE + SITE, QUAD)
        np.testing.assert_array_equal(scene.origin, expected)


def test_files_give_names_warnings_and_errors(tmp_path):
    path = tmp_path / "Två.OBJ"
    path.write_text(f"o floor\n{obj(SQUARE)}f 1 2\no roof\n{obj(np.add(SQUARE, [0, 0, 3]))}")
    with pytest.warns(UserWarning, match="Två.OBJ"):
        scene = pc.load(str(path), split_objects=True)
    assert scene.names[int(scene.nearest([0, 0, 9], DOWN).shape)] == "roof"
    scene.remove(1)
    assert scene.names == {0: "floor"}
    path.write_text("v 0 0 0\nv 1 one 0\n")
    with pytest.raises(ValueError, match="line 2"):
        pc.load(path)
    with pytest.raises(FileNotFoundError, match=r"absent\.glb"):
        pc.load(tmp_path / "absent.glb")


def test_a_pickle_keeps_every_bit_and_id(tmp_path):
    (tmp_path / "lid.obj").write_text(obj(SQUARE))
    turned = {"position": [0.3, 0.1, 1], "rotation": [0.1, 0.2, 0.3, 0.9], "scale": [1, -2, 3]}
    shapes = [
        {"type": "rect", "size": [4, 3], "pivot": [0.2, 0.6], "padding": [0.5, 0, 0, 0], **turned},
        {"type": "rect", "size": [9, 9], "clip": 0, "order": 3, "layers": 6, "name": "pane"},
        {"type": "mesh", "path": "lid.obj", "two_sided": True, **turned},
    ]
    (tmp_path / "scene.json").write_text(json.dumps({"shapes": shapes}))
    gapped = cluttered(backend="cpu", threads=1)
    for removed in 0, 3, 6:
        gapped.remove(removed)
    for scene in pc.load(tmp_path / "scene.json"), cluttered(), gapped:
        twin = pickle.loads(pickle.dumps(scene))
        for options in {}, {"cull_back": True}, {"mask": 2}:
            assert_same_hits(twin.all(*rays(3000), **options), scene.all(*rays(3000), **options))
        assert (twin.names, twin.backend) == (scene.names, scene.backend)
        assert twin.add_sphere(1) == scene.add_sphere(1)


def test_a_pickle_holds_a_mesh_once_and_may_come_before_the_origin():
    scene, (vertices, faces) = pc.Scene(), torus(60)
    scene.add_plane([1, 0, 0, -SITE[0]])
    scene = pickle.loads(pickle.dumps(scene))
    ring = scene.add_mesh(vertices, faces, at(SITE))
    assert scene.nearest(SITE - [0.001, 0, 0], [1, 0, 0]).t == pytest.approx(0.001, abs=1e-6)
    for _ in range(50):
        scene.add_instance(ring, at(SITE))
    assert len(pickle.dumps(scene)) < 1.2 * 12 * (len(vertices) + len(faces))


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))]
)
def test_a_copy_goes_its_own_way(duplicate):
    scene = cluttered()
    scene.labels = ["ring"]
    twin = duplicate(scene)
    assert (twin.labels, twin.labels is scene.labels) == (["ring"], duplicate is copy.copy)
    np.testing.assert_allclose(twin.get_transform(1), at([1, 0, 1.5], 0.4, [1, 0.5, -1]), atol=1e-7)
    twin.remove(0)
    assert_same_hits(scene.nearest(*rays(99)), cluttered().nearest(*rays(99)))
    assert len(twin) == len(scene) - 1


def test_many_moves_are_the_moves_one_by_one():
    together, apart = cluttered(backend="cpu"), cluttered(backend="cpu")
    shear = np.eye(4) + np.diag([0, 500, 0], 1)
    ids, matrices = [2, 0, 4, 2, 1], [at(UP), at(DOWN, 1, 2), at(SITE), at([1, 0, 0]), shear]
    together.set_transforms([], [])
    together.set_transforms(ids=np.array(ids, "u1"), matrices=matrices)
    for id, matrix in zip(ids, matrices, strict=True):
        apart.set_transform(id, matrix)
    assert (together.get_transform(2) == matrices[3]).all()
    assert pickle.dumps(together) == pickle.dumps(apart)
    assert_same_hits(together.nearest(*rays(500)), apart.nearest(*rays(500)))


def test_layers_can_be_changed(backend):
    scene = pc.Scene(backend=backend)
    lid, floor = scene.add_mesh(SQUARE, QUAD), scene.add_plane([0, 0, 1, 1])
    assert scene.count(UP, DOWN, mask=1) == 2
    scene.set_layers(id=lid, layers=~1)
    scene.set_layers(floor, 4)
    assert [scene.count(UP, DOWN, mask=mask) for mask in (1, 2, 4)] == [0, 1, 2]


@pytest.mark.parametrize("scale", [[1, 2, 3], [1, -2, 3]])
def test_a_mesh_comes_back_where_its_hits_are_and_facing_as_they_do(scale):
    scene, (given, corners), place = pc.Scene(), torus(), at(SITE, 0.4, scale)
    vertices, faces = scene.mesh(id=scene.add_mesh(given, corners, place))
    assert (vertices.dtype, faces.dtype) == (np.float64, np.uint32)
    np.testing.assert_allclose(vertices, given @ place[:3, :3].T + SITE, rtol=0, atol=1e-5)
    np.testing.assert_array_equal(faces, corners[:, [0, 2, 1] if scale[1] < 0 else [0, 1, 2]])
    # So many that their normals come from a table.
    hits = scene.nearest(rays(70_000)[0] + SITE, rays(70_000)[1])
    a, b, c = vertices[faces[hits.primitive[hits.hit]]].swapaxes(0, 1)
    normals = np.cross(b - a, c - a)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    np.testing.assert_allclose(hits.normal[hits.hit], normals, atol=1e-5)
    assert not hits.normal[~hits.hit].any()


def test_a_mesh_of_distant_parts_comes_back_whole():
    given = np.concatenate([SQUARE + SITE, [[7, 7, 7]], SQUARE / 8])
    corners, scene = np.concatenate([np.add(QUAD, 5), QUAD]), pc.Scene()
    scene.add_mesh(given, corners)
    for same in scene, pickle.loads(pickle.dumps(scene)):
        vertices, faces = same.mesh(0)
        np.testing.assert_allclose(vertices[faces], given[corners], rtol=0, atol=2e-5)
        assert vertices.shape == given.shape
        assert np.isfinite(vertices).all()
