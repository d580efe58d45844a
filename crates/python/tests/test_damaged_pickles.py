"""No number in a pickle sizes an allocation or a loop."""

import json
import pickle

import numpy as np
import pytest
from shapes import DOWN, QUAD, SITE, SQUARE, UP, cluttered, rays

import planecast as pc


def opened(state):
    scene = object.__new__(pc.Scene)
    scene.__setstate__(state)
    return scene


def altered(change):
    """One mesh, which is cut into a square at zero and one on the map."""
    scene = pc.Scene(backend="cpu")
    scene.add_mesh([*SQUARE, *(SQUARE + SITE)], [*QUAD, *np.add(QUAD, 4)])
    state = scene.__getstate__()
    world, arrays = json.loads(state["world"][0]), state["world"][1]
    change(world, world["meshes"][0], arrays)
    return opened(state | {"world": (json.dumps(world), arrays)})


def test_a_huge_id_costs_nothing():
    scene = altered(lambda world, *_: world["shapes"][0].update(id=2**32 - 2))
    hits = scene.all(np.tile([0.1, 0.5, 1], (5000, 1)), DOWN, verify=True)
    assert (set(hits.shape), hits.normal[0].tolist()) == ({2**32 - 2}, UP)
    assert scene.closest(rays(5000)[0]).point.shape == (5000, 3)
    with pytest.raises(ValueError, match="start a new one"):
        scene.add_sphere(1)


@pytest.mark.parametrize(
    "change",
    [
        lambda world, *_: world["shapes"][0].update(id=2**32 - 1),
        lambda world, *_: world["shapes"][0].update(id=2**40),
        lambda world, *_: world["shapes"][0].update(sites=[]),
        lambda world, *_: world.update(meshes=world["meshes"] * 2),
        lambda world, *_: world.update(sites=world["sites"] * 50_000),
        lambda world, *_: world.update(hosts=[0] * 9),
        lambda _, mesh, __: mesh.update(uncut=[0, 2**60]),
        lambda _, mesh, __: mesh.update(uncut=[0, 7]),
        lambda _, mesh, __: mesh.update(uncut=None),
        lambda _, mesh, __: mesh.update(pieces=mesh["pieces"][:1]),
        lambda _, mesh, __: mesh.update(pieces=[mesh["pieces"][0] | {"grid": [2**60, [1, 1]]}]),
        lambda _, mesh, arrays: arrays.__setitem__(mesh["pieces"][0]["numbers"], b"\xff" * 8),
    ],
)
def test_a_damaged_world_is_refused(change):
    with pytest.raises(ValueError, match=r"damaged|start a new one|whole rows"):
        altered(change)


@pytest.mark.parametrize("threads", [0, 10**6, 2**70])
def test_a_pickles_threads_are_checked_as_an_arguments_are(threads):
    with pytest.raises(ValueError, match="`threads`"):
        opened(cluttered().__getstate__() | {"threads": threads})


def test_a_number_is_not_taken_for_an_array_of_version_1(request):
    class Bare(pickle.Unpickler):
        def find_class(self, module, name):
            return type(name, (), {}) if name == "Scene" else super().find_class(module, name)

    with (request.config.rootpath / "tests/stored/v2/scene.pickle").open("rb") as file:
        state = vars(Bare(file).load())
    assert len(opened(state)) == 7
    state["world"]["meshes"][0] = 2**30, 2**30
    with pytest.raises(TypeError, match="bytes-like"):
        opened(state)
