import pickle

import numpy as np
import pytest
from shapes import QUAD, SITE, SQUARE, at

import planecast as pc

WIDTH, HEIGHT = 131, 75
CENTRES = np.stack(np.meshgrid(np.arange(WIDTH), np.arange(HEIGHT)), -1) + 0.5


def floor_points(camera, site=(0, 0, 0), **options):
    """Where each pixel meets a floor through `site`, measured from there."""
    scene = pc.Scene(**options)
    scene.add_mesh(SQUARE * 50 + site, QUAD)
    hits = scene.nearest(camera, verify=True)
    assert camera.shape == hits.t.shape == (HEIGHT, WIDTH)
    return hits.point - site


@pytest.mark.parametrize("site", [np.zeros(3), SITE])
def test_an_image_has_its_top_row_first_and_right_to_the_right(backend, site):
    eye, offsets = np.add(site, [0, 0, 2]), (CENTRES / [1, -1] - [WIDTH / 2, -HEIGHT / 2]) / HEIGHT
    for lens in {"fov_degrees": 90}, {"orthographic_size": 2}:
        camera = pc.Camera.look_at(eye, site, WIDTH, HEIGHT, up=[0, 1, 0], **lens)
        found = floor_points(pickle.loads(pickle.dumps(camera)), site, backend=backend)
        np.testing.assert_allclose(found[..., :2], 4 * offsets, atol=1e-4)


def test_a_pinhole_projects_its_hits_onto_their_pixels():
    intrinsics = np.array([[120, 3, 60], [0, 140, 41], [0, 0, 1]])
    extrinsics = at([0.5, 0.2, 3], 0.3, [1, -1, -1])
    points = floor_points(pc.Camera.pinhole(intrinsics, extrinsics, WIDTH, HEIGHT))
    projected = (points @ extrinsics[:3, :3].T + extrinsics[:3, 3]) @ intrinsics.T
    np.testing.assert_allclose(projected[..., :2] / projected[..., 2:], CENTRES, atol=1e-3)


def test_a_renderers_matrices_and_unitys_settings_give_the_same_view():
    projection = np.diag([HEIGHT / WIDTH, 1, -11 / 9, 0])
    projection[2, 3], projection[3, 2], viewport = -20 / 9, -1, [0, 0, WIDTH, HEIGHT]
    opengl = pc.Camera.matrices(at([0, 0, -2]), projection, viewport, depth="opengl")
    unity = pc.Camera.unity(viewport, position=[0, 0, -2], fov_degrees=90)
    np.testing.assert_allclose(floor_points(opengl), floor_points(unity), atol=1e-5)


def test_rays_run_between_the_near_and_far_planes():
    scene = pc.Scene()
    scene.add_rect([9, 9])
    for lens in {}, {"orthographic_size": 1}:

        def t(lens=lens, **depths):
            camera = pc.Camera.look_at([0, 0, 5], [0, 0, 0], 1, 1, up=[0, 1, 0], **lens, **depths)
            return scene.nearest(camera).t.item()

        assert [t(), t(near=2, far=5.1), t(far=4.9)] == pytest.approx([5, 3, np.inf])


def test_every_query_takes_pixels_and_points(scene):
    camera = pc.Camera.look_at([5, -6, 4], [0, 0, 0], WIDTH, HEIGHT)
    counts, points = scene.count(camera), camera.points(CENTRES)
    assert counts.max() > 3
    np.testing.assert_array_equal(scene.count(points, verify=True), counts)
    np.testing.assert_array_equal(np.diff(scene.all(camera).offsets), counts.ravel())
    for rays in camera, points:
        np.testing.assert_array_equal(scene.any(rays, sum_axis=0), (counts > 0).sum(0))
        upper = scene.any(rays, t_max=np.where(np.arange(HEIGHT) < 40, np.inf, 0)[:, None])
        np.testing.assert_array_equal(upper, (counts > 0) & (CENTRES[..., 1] < 40))
    ground = scene.nearest(camera, mask=8)
    enter = pc.cast_plane([0, 0, 1, 3.5], camera, backend=scene.backend)
    np.testing.assert_allclose(enter[ground.hit], ground.t[ground.hit], rtol=1e-4)
    assert scene.any(camera.points([[60, 70], [60, 76]])).tolist() == [True, False]


@pytest.mark.parametrize("site", [np.zeros(3), SITE])
def test_depth_is_along_the_axis_from_the_eye(backend, site):
    scene, eye = pc.Scene(backend=backend), np.add(site, [1, -4, 3])
    scene.add_mesh(SQUARE * 2 + site, QUAD)
    scene.add_sphere(0.7, at(site))
    forward, down = (site - eye) / np.linalg.norm(site - eye), at([0, 0, 0], 0.3, [1, -1, -1])
    down[:3, 3] = down[:3, :3] @ -eye
    shifted = [[40, 3, 10], [0, 50, 60], [0, 0, 1]]
    for camera, axis in [
        (pc.Camera.look_at(eye, site, WIDTH, HEIGHT, near=1.5), forward),
        (pc.Camera.look_at(eye, site, WIDTH, HEIGHT, orthographic_size=3, near=-1), forward),
        (pc.Camera.pinhole(shifted, down, WIDTH, HEIGHT), [0, 0, -1]),
        (pc.Camera.unity([0, 0, 9, 7], position=np.add(site, [0, 0, -4])), None),
    ]:
        start, axis = (np.add(site, [0, 0, -4]), [0, 0, 1]) if axis is None else (eye, axis)
        points = CENTRES.copy()
        results = scene.nearest(camera), scene.all(camera), scene.nearest(camera.points(points))
        points[:] = 0
        for hits in *results, pickle.loads(pickle.dumps(results[-1])):
            assert hits.hit.any()
            expected = np.where(hits.hit, (hits.point - start) @ axis, np.inf).astype("f4")
            np.testing.assert_allclose(hits.depth, expected, rtol=1e-4, strict=True)


def test_only_a_cameras_hits_have_a_depth():
    scene = pc.Scene()
    scene.add_sphere(1)
    click = pc.Camera.look_at([0, -5, 0], [0, 0, 0], 4, 4).points([2, 2])
    assert scene.nearest(click).depth.tolist() == pytest.approx(4)
    for hits in scene.nearest([0, 0, 5], [0, 0, -1]), scene.all(pc.Fan(SQUARE, SQUARE)):
        with pytest.raises(AttributeError, match="`depth` is only for the hits of a camera"):
            _ = hits.depth
