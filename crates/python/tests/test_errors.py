import pickle

import numpy as np
import pytest
from shapes import QUAD, SQUARE, UP, at, cluttered, on_linux, rays

import planecast as pc

HERE = [0, 0, 0]
FAN = np.zeros((5, 1, 3)), np.ones((20, 3))
CAMERA = pc.Camera.look_at([0, -5, 0], HERE, 4, 3)
SHEAR = [[1, 1, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]


@pytest.mark.parametrize(
    ("error", "argument", "call"),
    [
        (ValueError, "origins", lambda it: it.nearest(np.zeros((3, 5)), UP)),
        (ValueError, "origins", lambda it: it.nearest([[0, 0, 0], [0, 0]], UP)),
        (ValueError, "origins", lambda it: it.nearest(1.0, UP)),
        (TypeError, "origins", lambda it: it.nearest(None, UP)),
        (TypeError, "origins", lambda it: it.nearest(["0", "0", "1"], UP)),
        (TypeError, "directions", lambda it: it.any(HERE, np.ones(3, complex))),
        (TypeError, "directions", lambda it: it.any(HERE)),
        (TypeError, "directions", lambda it: it.any(CAMERA, UP)),
        (ValueError, "directions", lambda it: it.count(np.zeros((4, 3)), np.ones((5, 3)))),
        (ValueError, "t_min", lambda it: it.any([], [], t_min=-1)),
        (ValueError, "t_min", lambda it: it.any(HERE, UP, t_min=np.nan)),
        (ValueError, "t_max", lambda it: it.any(HERE, UP, t_min=2, t_max=1)),
        (ValueError, "t_max", lambda it: it.any(*FAN, t_max=[1, 2])),
        (ValueError, "t_max", lambda it: it.any(CAMERA, t_max=np.ones((2, 3, 4)))),
        (TypeError, "t_max", lambda it: it.any(HERE, UP, t_max=None)),
        (TypeError, "mask", lambda it: it.any(HERE, UP, mask=1.0)),
        (ValueError, "mask", lambda it: it.any(HERE, UP, mask=2**32)),
        (ValueError, "mask", lambda it: it.any(HERE, UP, mask=[1, 2**32])),
        (ValueError, "ignore", lambda it: it.any(HERE, UP, ignore=7)),
        (ValueError, "ignore", lambda it: it.any(HERE, UP, ignore=[0, 7, 0xFFFFFFFF])),
        (ValueError, "ignore", lambda it: it.any(HERE, UP, ignore=[0, -2])),
        (TypeError, "ignore", lambda it: it.any(HERE, UP, ignore=[0.5])),
        (TypeError, "cull_back", lambda it: it.any(HERE, UP, cull_back="no")),
        (ValueError, "max_hits", lambda it: it.all(HERE, UP, max_hits=0)),
        (ValueError, "sum_axis", lambda it: it.any(*FAN, sum_axis=2)),
        (ValueError, "sum_axis", lambda it: it.any(HERE, UP, sum_axis=0)),
        (TypeError, "sum_axis", lambda it: it.any(*FAN, sum_axis=(0, 1))),
        (ValueError, "weights", lambda it: it.any(*FAN, weights=np.ones(20))),
        (ValueError, "weights", lambda it: it.any(*FAN, 1, np.ones(5))),
        (ValueError, "weights", lambda it: it.any(*FAN, 1, np.full(20, np.nan))),
        (ValueError, "weights", lambda it: it.any(*FAN, 0, np.full(5, 1e300))),
        (ValueError, "weights", lambda it: it.blocked(*FAN, weights=np.ones(20))),
        (ValueError, "sum_axis", lambda it: it.blocked(*FAN, sum_axis=2)),
        (ValueError, "origins", lambda it: pc.Fan([1, 2], UP)),
        (TypeError, "directions", lambda it: pc.Fan(HERE, None)),
        (TypeError, "directions", lambda it: it.any(pc.Fan(HERE, UP), UP)),
        (ValueError, "normals", lambda it: pc.Fan(SQUARE, UP, [UP] * 3)),
        (ValueError, "normals", lambda it: pc.Fan(HERE, UP, [UP, HERE])),
        (ValueError, "normals", lambda it: pc.Fan(HERE, UP, UP, [0, 0, 0, 1])),
        (ValueError, "rotations", lambda it: pc.Fan(HERE, UP, rotations=UP)),
        (ValueError, "rotations", lambda it: pc.Fan(HERE, UP, rotations=[0, 0, np.nan, 1])),
        (ValueError, "t_max", lambda it: it.any(pc.Fan(SQUARE, np.eye(3)), t_max=[1, 2, 3])),
        (ValueError, "mask", lambda it: it.any(pc.Fan([HERE], np.eye(3)), mask=[1, 2, 3])),
        (ValueError, "ids", lambda it: it.set_transforms([0, 7], [at(UP)] * 2)),
        (ValueError, "ids", lambda it: it.set_transforms([0, 6], [at(UP)] * 2)),
        (ValueError, "ids", lambda it: it.set_transforms([0, -1], [at(UP)] * 2)),
        (ValueError, "ids", lambda it: it.set_transforms(0, at(UP))),
        (TypeError, "ids", lambda it: it.set_transforms([0.5], [at(UP)])),
        (ValueError, "matrices", lambda it: it.set_transforms([0, 1], [at(UP)])),
        (ValueError, "matrices", lambda it: it.set_transforms([0, 1], [at(UP), at(UP).T])),
        (ValueError, "matrices", lambda it: it.set_transforms([0, 5], [at(UP), SHEAR])),
        (ValueError, "matrices", lambda it: it.set_transforms([2, 0], [SHEAR, at(UP, 0, 3e38)])),
        (ValueError, "id", lambda it: it.set_layers(7, 1)),
        (ValueError, "layers", lambda it: it.set_layers(0, 2**32)),
        (ValueError, "id", lambda it: it.set_transmittance(7, 0.5)),
        (ValueError, "transmittance", lambda it: it.set_transmittance(0, 60)),
        (ValueError, "transmittance", lambda it: it.add_sphere(1, transmittance=np.nan)),
        (ValueError, "transmittance", lambda it: it.add_plane([0, 0, 1, 0], transmittance=-0.1)),
        (ValueError, "transmittance", lambda it: it.add_instance(0, None, transmittance=[1, 1])),
        (TypeError, "transmittance", lambda it: it.add_box([1, 1, 1], transmittance="glass")),
        (ValueError, "id", lambda it: it.mesh(2)),
        (ValueError, "id", lambda it: it.mesh(7)),
        (ValueError, "b", lambda it: it.blocked(HERE, [1, 2])),
        (ValueError, "points", lambda it: it.contains(np.zeros((3, 2)))),
        (ValueError, "points", lambda it: CAMERA.points(HERE)),
        (ValueError, "faces", lambda it: it.add_mesh(SQUARE, [[0, 1, 4]])),
        (ValueError, "faces", lambda it: it.add_mesh(SQUARE, [[0, 1, -1]])),
        (ValueError, "faces", lambda it: it.add_mesh(SQUARE, [[0, 1, 2**32]])),
        (ValueError, "faces", lambda it: it.add_mesh(SQUARE, [[0, 1, 2, 3]])),
        (TypeError, "faces", lambda it: it.add_mesh(SQUARE, [[0.0, 1, 2]])),
        (ValueError, "vertices", lambda it: it.add_mesh([SQUARE], QUAD)),
        (ValueError, "vertices", lambda it: it.add_mesh(SQUARE + np.inf, QUAD)),
        (ValueError, "vertices", lambda it: it.add_mesh(SQUARE * 1e300, QUAD)),
        (ValueError, "vertices", lambda it: it.set_vertices(0, SQUARE)),
        (ValueError, "transform", lambda it: it.add_mesh(SQUARE, QUAD, np.eye(3))),
        (ValueError, "transform", lambda it: it.add_mesh(SQUARE, QUAD, at(UP).T)),
        (ValueError, "transform", lambda it: it.add_mesh(SQUARE * 1e30, QUAD, at(UP, 0, 1e30))),
        (ValueError, "transform", lambda it: it.add_sphere(1, at([np.nan, 0, 0]))),
        (ValueError, "transform", lambda it: it.add_rect([1, 1], SHEAR)),
        (ValueError, "transform", lambda it: it.set_transform(0, np.ones((4, 4)) * [[1]] * 0)),
        (ValueError, "id", lambda it: it.set_transform(6, at(UP))),
        (ValueError, "id", lambda it: it.set_transform(7, at(UP))),
        (ValueError, "id", lambda it: it.add_instance(-1, at(UP))),
        (ValueError, "id", lambda it: it.add_instance(6, at(UP))),
        (ValueError, "id", lambda it: it.set_vertices(2, SQUARE)),
        (ValueError, "id", lambda it: it.remove(2**64)),
        (TypeError, "id", lambda it: it.remove(1.0)),
        (ValueError, "layers", lambda it: it.add_sphere(1, layers=2**32)),
        (TypeError, "order", lambda it: it.add_sphere(1, order="top")),
        (ValueError, "radius", lambda it: it.add_sphere(-1)),
        (ValueError, "radius", lambda it: it.add_sphere(1e300)),
        (ValueError, "size", lambda it: it.add_box([1, 1])),
        (ValueError, "plane", lambda it: it.add_plane([1e-60, 0, 0, 1])),
        (ValueError, "id", lambda it: it.get_transform(6)),
        (TypeError, "mask", lambda it: it.any(HERE, UP, mask=True)),
        (TypeError, "verify", lambda it: it.any(HERE, UP, verify=None)),
        (TypeError, "progress", lambda it: it.any(HERE, UP, progress="no")),
        (ValueError, "plane", lambda it: pc.cast_plane(UP, HERE, UP)),
        (ValueError, "backend", lambda it: pc.Scene(backend="cuda")),
        (ValueError, "threads", lambda it: pc.Scene(threads=0)),
        (ValueError, "origin", lambda it: pc.Scene("centre")),
        (ValueError, "origin", lambda it: pc.Scene([0, np.inf, 0])),
        (TypeError, "path", lambda it: pc.load(3)),
        (ValueError, "up", lambda it: pc.Camera.look_at(UP, HERE, 4, 3)),
        (ValueError, "width", lambda it: pc.Camera.look_at([1, 0, 0], HERE, 0, 3)),
        (ValueError, "far", lambda it: pc.Camera.look_at([1, 0, 0], HERE, 4, 3, far=0)),
        (ValueError, "intrinsics", lambda it: pc.Camera.pinhole(np.ones((3, 3)), np.eye(4), 4, 3)),
        (ValueError, "rotation", lambda it: pc.Camera.unity([0, 0, 4, 3], rotation=[0] * 4)),
        (ValueError, "depth", lambda it: pc.Camera.matrices(at(UP), at(UP), [0, 0, 4, 3], depth=1)),
    ],
)
def test_bad_input_names_its_argument_and_changes_nothing(error, argument, call):
    scene = cluttered(backend="cpu")
    before = pickle.dumps(scene)
    with pytest.raises(error, match=f"`{argument}`"):
        call(scene)
    assert pickle.dumps(scene) == before


@pytest.mark.parametrize("side", [10**7, 10**10])
def test_results_too_large_for_memory_are_refused_at_once(side):
    scene, many = cluttered(), np.broadcast_to(np.float32(1), (side, 3))
    for query in scene.nearest, scene.any, scene.count, scene.all, scene.blocked:
        with pytest.raises(MemoryError, match="cast fewer rays"):
            query(many[:, None], many)


@on_linux
def test_so_are_lists_that_turn_out_too_long(python):
    python("""
        import resource, pytest
        scene, origins = shapes.stack(2000, backend="cpu", threads=2), np.full((10**6, 3), -0.5)
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
        with pytest.raises(MemoryError, match="max_hits"):
            scene.all(origins, shapes.UP)
        assert len(scene.all(origins[:10], shapes.UP).t) == 20_000
    """)


def test_a_pickle_from_the_future_says_so():
    state = cluttered().__getstate__() | {"version": 4}
    with pytest.raises(ValueError, match="upgrade"):
        pc.Scene().__setstate__(state)
    assert cluttered().any(*rays(9)).any()
