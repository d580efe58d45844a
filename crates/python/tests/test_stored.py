"""Pickles that users stored with each format version open whole."""

import pickle

import numpy as np
import pytest
from shapes import at

import planecast as pc

UP = [0, 0, 1]


def test_a_pickle_of_version_1_opens_whole(request):
    """Sails at 2 and 3 over (0, 0), a shape at 4 over each of x = 10 to 40, and a ceiling at 20."""
    scene = pickle.loads((request.config.rootpath / "tests/stored/v2/scene.pickle").read_bytes())
    assert (list(scene), scene.backend) == ([0, 1, 3, 4, 5, 6, 7], "cpu")
    assert (scene.get_transform(1) == at(UP)).all()
    assert (scene.bounds.tolist(), scene.origin.tolist()) == ([[-1, -2, 2], [41, 3, 5]], [0, 0, 0])

    origins = np.array([[x, 0, 0] for x in range(0, 51, 10)], dtype=np.float64)
    hits = scene.nearest(origins, UP, mask=1, verify=True)
    assert hits.t.tolist() == [2, 3, 3, 3, 4, np.inf]
    assert hits.shape.tolist() == [0, 3, 4, 5, 6, 0xFFFFFFFF]
    assert (hits.primitive[3], hits.front[0], hits.uv[0].tolist()) == (4, False, [0.25, 0.25])
    assert scene.all(origins[:2], UP).t.tolist() == [2, 3, 20, 3, 5, 20]
    assert scene.count(origins, UP).tolist() == [3, 3, 3, 3, 2, 1]
    assert scene.contains([[10, 0, 4], [15, 0, 4]]).tolist() == [True, False]
    assert scene.add_sphere(1) == 8


MAP = np.array([431_250.37, 5_412_780.81, 212.4])


def test_a_pickle_of_version_1_on_the_map_opens_whole(request):
    """A named lid 20 cm wide, its copy 3 east and turned, a ball 6 east, and a floor 2 below."""
    path = request.config.rootpath / "tests/stored/v2/survey.pickle"
    scene = pickle.loads(path.read_bytes())
    assert (scene.names, scene.origin.tolist()) == ({0: "lid"}, [431_252, 5_412_781, 0])
    offsets = [[0.099, 0, 1], [0.101, 0, 1], [3.14, 0, 1], [3.143, 0, 1], [6, 0, 1]]
    hits = scene.nearest(MAP + offsets, [0, 0, -1], verify=True)
    assert hits.shape.tolist() == [0, 3, 1, 3, 2]
    np.testing.assert_allclose(hits.t, [1, 3, 1, 3, 0.5], atol=1e-4)


def test_a_pickle_of_version_2_opens_whole(request):
    """One named mesh with a lid at zero and one on the map, a ball 900 km off, and a floor."""
    scene = pickle.loads((request.config.rootpath / "tests/stored/v3/scene.pickle").read_bytes())
    assert (list(scene), scene.names, scene.backend) == ([0, 2, 3], {0: "lids"}, "cpu")
    assert (scene.get_transform(2) == at(np.add(MAP, [9e5, 0, 0]))).all()
    starts = np.add([0 * MAP, MAP, MAP, MAP], [[x, 0, 0] for x in (0.099, 0.099, 0.101, 9e5)])
    hits = scene.nearest(starts + UP, [0, 0, -1], verify=True)
    assert (hits.shape.tolist(), hits.primitive.tolist()) == ([0, 0, 3, 2], [0, 2, 0, 0])
    np.testing.assert_allclose(hits.t, [1, 1, 222.4, 0.5], atol=1e-4)
    assert scene.add_sphere(1) == 4


@pytest.mark.parametrize("name", ["terrain.pickle", "terrain.json"])
def test_a_pickle_and_a_scene_file_of_version_3_open_whole(request, name):
    """A slope on the map with one hole, under a box that lets half of the light through."""
    path = request.config.rootpath / "tests/stored/v3" / name
    scene = pc.load(path) if path.suffix == ".json" else pickle.loads(path.read_bytes())
    assert (list(scene), scene.names) == ([0, 1], {0: "slope"})
    hits = scene.nearest(np.add(MAP, [[1, -0.5, 5], [3.5, -0.5, 5], [2.5, -1.5, 5]]), [0, 0, -1])
    np.testing.assert_allclose(hits.t, [4, np.inf, 2.25], atol=1e-4)
    assert scene.exposure(hits.point[hits.hit], [UP]).tolist() == [0.5, 1]
