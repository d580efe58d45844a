"""Brings the state of a pickled scene up to today's version."""

import json
from typing import Any

import numpy as np

from . import _memory

VERSION = 3
State = dict[str, Any]


def migrated(state: State) -> State:
    if state["version"] > VERSION:
        raise ValueError("the scene was pickled by a later planecast; upgrade this one")
    # Version 3 only adds keys that have defaults.
    return state if state["version"] >= 2 else state | {"world": _world_of_1(state)}


def _world_of_1(state: State) -> tuple[str, list[bytes]]:
    """Version 1 held one float32 scene, measured from its origin. Version 2 holds a world."""
    old, meshes, shapes = state["world"], dict[tuple[Any, ...], int](), []
    origin = np.array(old["origin"])
    for shape in old["shapes"]:
        id, sizes, placement = shape["id"], list(shape["sizes"]), np.array(shape["transform"])
        place, zero = shape["mesh"] or (None, np.zeros(3))
        if shape["kind"] == "plane":
            sizes[3] -= origin @ sizes[:3]
            sizes = (old["early_planes"] or {}).get(id, sizes)
        elif len(placement) == 16:
            placement[12:15] += origin - zero @ placement.reshape(4, 4)[:3, :3]
        else:
            axis, w, scaled = placement[3:6], placement[6], placement[7:] * zero
            turn = 2 * np.cross(axis, np.cross(axis, scaled) + w * scaled) / (axis @ axis + w * w)
            placement[:3] += origin - (scaled + turn)
        mesh = None if place is None else meshes.setdefault((place, *zero), len(meshes))
        new = {"sizes": sizes, "mesh": mesh, "placement": placement.tolist(), "sites": [0]}
        shapes.append(shape | new | {"name": state["names"].get(id)})
    pieces = [
        {"zero": zero, "vertices": 2 * at, "triangles": 2 * at + 1}
        for at, (_, *zero) in enumerate(meshes)
    ]
    world = {
        "origin": old["origin"] if old["is_origin_given"] else None,
        "next_id": old["next_id"],
        "sites": [[old["origin"], [old["origin"]] * 2, None]],
        "hosts": [0],
        "meshes": [{"pieces": [piece]} for piece in pieces],
        "shapes": shapes,
    }
    return json.dumps(world), [_bytes(it) for place, *_ in meshes for it in old["meshes"][place]]


def _bytes(array: Any) -> bytes:
    """`bytes` alone would take a number for a length."""
    if isinstance(array, bytes):
        return array
    view = memoryview(array)
    _memory.check(view.nbytes, "the pickled mesh", "free some memory first")
    return view.tobytes()
