"""A Python user's script. It needs trimesh and Dask, and fails if a promise is broken."""

import pickle
from pathlib import Path

import numpy as np
import trimesh
from distributed import Client

import planecast as pc
import planecast.dask
import planecast.trimesh

FILES = Path(__file__).parent / "files"
UP = [0, 0, 1]
CORNERS = np.array([[-1, -1, 0], [3, -1, 0], [-1, 3, 0]])


def at(x, y, z):
    matrix = np.eye(4)
    matrix[:3, 3] = x, y, z
    return matrix


def build():
    """Sails at 2 and 3 over (0, 0), a shape at 4 over each of x = 10 to 40, and a ceiling at 20."""
    scene = pc.Scene(origin="auto", backend="cpu", threads=1)
    sail = scene.add_mesh(vertices=CORNERS, faces=[[0, 1, 2]], transform=None, layers=1, order=0)
    scene.set_vertices(id=sail, vertices=np.add(CORNERS, [0, 0, 2]))
    scene.set_transform(
        id=scene.add_instance(id=sail, transform=at(0, 0, 9)), transform=at(0, 0, 1)
    )
    scene.remove(id=scene.add_sphere(9))
    scene.add_sphere(radius=1, transform=at(10, 0, 4))
    scene.add_capsule(radius=1, height=4, transform=at(20, 0, 4))
    scene.add_box(size=[2, 2, 2], transform=at(30, 0, 4))
    scene.add_rect(size=[2, 2], transform=at(40, 0, 4))
    scene.add_plane(plane=[0, 0, 1, -20], layers=2, order=1)
    return scene


def query(scene):
    origins = np.array([[x, 0, 0] for x in range(0, 51, 10)], dtype=np.float64)
    assert (list(scene), len(scene), 2 in scene, scene.backend) == (
        [0, 1, 3, 4, 5, 6, 7],
        7,
        False,
        "cpu",
    )
    assert (scene.get_transform(id=1) == at(0, 0, 1)).all()
    assert (scene.bounds.tolist(), scene.origin.tolist()) == ([[-1, -2, 2], [41, 3, 5]], [0, 0, 0])

    hits = scene.nearest(
        origins=origins,
        directions=UP,
        t_min=0,
        t_max=np.inf,
        mask=1,
        ignore=None,
        cull_back=False,
        verify=True,
        progress=False,
    )
    assert isinstance(hits, pc.Hits)
    assert hits.hit.tolist() == [True] * 5 + [False]
    assert hits.t.tolist() == [2, 3, 3, 3, 4, np.inf]
    assert hits.shape.tolist() == [0, 3, 4, 5, 6, 0xFFFFFFFF]
    assert (hits.primitive[3], hits.front[0], hits.uv[0].tolist()) == (4, False, [0.25, 0.25])
    assert (hits.point[1].tolist(), hits.normal[1].tolist()) == ([10, 0, 3], [0, 0, -1])
    types = [
        it.dtype.name
        for it in (hits.t, hits.shape, hits.primitive, hits.uv, hits.normal, hits.point)
    ]
    assert types == ["float32", "uint32", "uint32", "float32", "float32", "float64"]

    lists = scene.all(origins[:2], UP, max_hits=2, per_shape=True)
    assert isinstance(lists, pc.HitLists)
    assert (lists.t.tolist(), lists.ray.tolist()) == ([2, 3, 3, 20], [0, 0, 1, 1])
    assert (lists.offsets.tolist(), lists.truncated.tolist()) == ([0, 2, 4], [True, False])
    assert scene.count(origins, UP).tolist() == [3, 3, 3, 3, 2, 1]
    assert scene.any(origins[4:], UP, mask=1).tolist() == [True, False]
    assert scene.any(
        origins[:2, None], [UP, [0, 0, -1]], sum_axis=1, weights=[2.5, 8]
    ).tolist() == [2.5, 2.5]
    assert scene.blocked(a=origins[0], b=[[0, 0, 1], [0, 0, 9]]).tolist() == [False, True]
    assert scene.contains(points=[[10, 0, 4], [15, 0, 4]]).tolist() == [True, False]


def look(scene):
    intrinsics, projection = [[1, 0, 1.5], [0, 1, 0.5], [0, 0, 1]], np.diag([1, 1, 0.01, 1])
    for camera in [
        pc.Camera.look_at(
            eye=[0, 0, 0], target=UP, width=3, height=1, up=[0, 1, 0], fov_degrees=40
        ),
        pc.Camera.pinhole(intrinsics=intrinsics, extrinsics=np.eye(4), width=3, height=1),
        pc.Camera.matrices(
            view=np.eye(4), projection=projection, viewport=[0, 0, 3, 1], depth="standard"
        ),
        pc.Camera.unity(
            viewport=[0, 0, 3, 1], position=[0, 0, -1], rotation=[0, 0, 0, 1], near=1, far=9
        ),
    ]:
        click = camera.points(points=[1.5, 0.5])
        assert isinstance(click, pc.ScreenPoints)
        assert camera.shape == scene.count(camera).shape == (1, 3)
        assert np.allclose(scene.nearest(click).point, [0, 0, 2], atol=1e-5)


def shade(scene, part):
    return scene.count(part, UP)


def main():
    for scene in build(), pickle.loads((FILES / "scene.pickle").read_bytes()):
        query(scene)
        look(scene)

    enter = pc.cast_plane(
        [0, 0, 1, -3], origins=[0, 0, 0], directions=[UP], backend="auto", exact=True, verify=True
    )
    assert enter.tolist() == [3]
    loaded = pc.load(
        path=FILES / "objects.obj", origin="none", backend="auto", threads=None, split_objects=True
    )
    assert loaded.names == {0: "lower", 1: "upper"}
    assert pc.load(FILES / "roof.ply").origin.tolist() == [431251, 5412781, 0]
    assert isinstance(pc.__version__, str)
    assert issubclass(pc.VerificationError, Exception)
    assert all(isinstance(adapter, str) for adapter in pc.adapters())

    box = trimesh.creation.box()
    box.ray = engine = planecast.trimesh.RayMeshIntersector(geometry=box, scale_to_box=True)
    rays = {"ray_origins": [[0.1, 0.2, -2], [5, 0, 0]], "ray_directions": [UP, UP]}
    faces, indices = engine.intersects_id(
        **rays, multiple_hits=True, max_hits=9, return_locations=False
    )
    assert (indices.tolist(), engine.intersects_first(**rays).tolist()) == ([0, 0], [faces[0], -1])
    assert engine.intersects_location(**rays)[0][:, 2].tolist() == [-0.5, 0.5]
    assert (
        engine.intersects_any(**rays).tolist()
        == box.contains([[0, 0, 0], [2, 0, 0]]).tolist()
        == [True, False]
    )

    with Client(n_workers=1, processes=False, dashboard_address=None, protocol="inproc") as client:
        counts = planecast.dask.map_origins(
            client=client, scene=build(), function=shade, origins=[[0, 0, 0], [50, 0, 0]], chunk=1
        )
    assert counts.tolist() == [3, 1]


if __name__ == "__main__":
    main()
