"""Arguments may be given by the names that the manual shows."""

import numpy as np
import trimesh
from shapes import at

import planecast as pc
from planecast.trimesh import RayMeshIntersector

UP = [0, 0, 1]
CORNERS = np.array([[-1, -1, 0], [3, -1, 0], [-1, 3, 0]])


def test_shapes_edits_and_queries():
    scene = pc.Scene(origin="auto", backend="cpu", threads=1)
    sail = scene.add_mesh(vertices=CORNERS, faces=[[0, 1, 2]], transform=None, layers=1, order=0)
    scene.set_vertices(id=sail, vertices=np.add(CORNERS, [0, 0, 2]))
    scene.set_transform(id=scene.add_instance(id=sail, transform=at(UP)), transform=at([0, 0, 2]))
    scene.remove(id=scene.add_sphere(radius=9))
    scene.add_capsule(radius=1, height=4, transform=at([0, 0, 7]))
    scene.add_box(size=[2, 2, 2], transform=at([0, 0, 11]))
    scene.add_rect(size=[2, 2], transform=at([0, 0, 14]))
    scene.add_plane(plane=[0, 0, 1, -20])
    lists = scene.all(origins=[[0, 0, 0]], directions=UP, t_min=0, ignore=None, progress=False)
    assert lists.t.tolist() == [2, 4, 6, 8, 10, 12, 14, 20]
    assert scene.blocked(a=[0, 0, 0], b=[[0, 0, 1], [0, 0, 9]]).tolist() == [False, True]
    assert scene.contains(points=[[0, 0, 7], [0, 0, 9]]).tolist() == [True, False]

    lens, size = [[1, 0, 1.5], [0, 1, 0.5], [0, 0, 1]], {"width": 3, "height": 1}
    flat, viewport = np.diag([1, 1, 0.01, 1]), [0, 0, 3, 1]
    for camera in [
        pc.Camera.look_at(eye=[0, 0, 0], target=UP, up=[0, 1, 0], fov_degrees=40, **size),
        pc.Camera.pinhole(intrinsics=lens, extrinsics=np.eye(4), **size),
        pc.Camera.matrices(view=np.eye(4), projection=flat, viewport=viewport, depth="standard"),
        pc.Camera.unity(viewport=viewport, position=[0, 0, -1], rotation=[0, 0, 0, 1], far=9),
    ]:
        click = camera.points(points=[1.5, 0.5])
        assert isinstance(click, pc.ScreenPoints)
        assert np.allclose(scene.nearest(click).point, [0, 0, 2], atol=1e-5)


def test_loading_and_trimeshs_engine(request):
    roof = request.config.rootpath / "tests/stored/v2/roof.ply"
    assert pc.load(path=roof).origin.tolist() == [431251, 5412781, 0]
    objects = pc.load(roof.with_name("objects.obj"), origin="none", split_objects=True)
    assert (objects.names, objects.origin.tolist()) == ({0: "lower", 1: "upper"}, [0, 0, 0])
    assert pc.__version__.count(".") == 2

    engine = RayMeshIntersector(geometry=trimesh.creation.box(), scale_to_box=True)
    rays = {"ray_origins": [[0.1, 0.2, -2], [5, 0, 0]], "ray_directions": [UP, UP]}
    _, hit = engine.intersects_id(**rays, multiple_hits=True, max_hits=9, return_locations=False)
    assert hit.tolist() == [0, 0]
