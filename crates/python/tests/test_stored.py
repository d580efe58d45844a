"""Pickles that users stored with each format version open whole."""

import pickle

import numpy as np
from shapes import at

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
