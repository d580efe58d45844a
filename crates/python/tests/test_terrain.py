"""Heightfields, from arrays and from rasters."""

import pickle

import numpy as np
import pytest
import tifffile
from shapes import DOWN, SITE, at, write_geotiff

import planecast as pc


def hills(rows=23, columns=31):
    i, j = np.indices((rows, columns))
    return 3 * np.sin(i / 3) * np.cos(j / 4) + np.random.default_rng(1).random((rows, columns))


def test_a_heightfield_on_the_map_is_its_mesh(backend):
    heights, place = hills(), at(SITE, 0.4)
    i, j = np.indices(heights.shape)
    vertices = np.stack([j * 0.5, i * 2.0, heights], -1).reshape(-1, 3)
    first = (i * 31 + j)[:-1, :-1].reshape(-1, 1)
    faces = (first + np.array([0, 1, 32, 0, 32, 31])).reshape(-1, 3)
    field, mesh = pc.Scene(backend=backend), pc.Scene(backend=backend)
    field.add_heightfield(heights, (0.5, 2), place)
    mesh.add_mesh(vertices, faces, place)
    assert (field.mesh(0)[1] == faces).all()
    np.testing.assert_allclose(field.mesh(0)[0], mesh.mesh(0)[0], rtol=0, atol=1e-5)
    np.testing.assert_allclose(field.bounds, mesh.bounds, rtol=0, atol=1e-5)

    random = np.random.default_rng(2)
    starts, ways = random.uniform(*field.bounds, (2000, 3)), random.normal(size=(2000, 3))
    own, other = (it.nearest(starts, ways, verify=True) for it in (field, mesh))
    assert 500 < own.hit.sum() < 1900
    assert (own.primitive == other.primitive).all()
    np.testing.assert_allclose(own.point, other.point, rtol=0, atol=1e-3)
    np.testing.assert_allclose(own.normal, other.normal, atol=1e-5)
    np.testing.assert_allclose(field.distance(starts), mesh.distance(starts), atol=1e-4)
    assert (field.contains(starts) == mesh.contains(starts)).all()


@pytest.mark.parametrize(
    "heights",
    [
        [[1, 2, np.nan], [3, 4, 5]],
        np.ma.masked_equal(np.array([[1, 2, -9999], [3, 4, 5]], np.int16), -9999),
        np.asfortranarray([[1, 2, np.nan], [3, 4, 5]], ">f4"),
        np.array([[5, 4, 3], [np.nan, 2, 1]], np.float16)[::-1, ::-1],
    ],
)
def test_any_array_of_heights_gives_the_same_field(heights):
    scene = pc.Scene()
    scene.add_heightfield(heights, spacing=(10, -10))
    hits = scene.nearest([[5, -2.5, 9], [17, -1, 9], [12.5, -5, 9]], DOWN)
    assert (hits.t.tolist(), hits.front.tolist()) == ([7, np.inf, 5.75], [True, False, True])


def test_a_heightfield_is_placed_again_pickled_and_given_back():
    heights, scene = hills() + 1e6, pc.Scene()
    heights[4, 5] = np.nan
    scene.add_heightfield(heights, 0.25, at(SITE), transmittance=0.5)
    scene.add_instance(0, at(np.add(SITE, [20, 0, 0])))
    copy, again = pickle.loads(pickle.dumps(scene)), pc.Scene()
    for id in copy:
        again.add_heightfield(*copy.heightfield(id))
    starts = np.add(SITE, [[1, 1.5, 1.1e6], [21, 1.5, 1.1e6], [1.25, 1, 1.1e6]])
    for it in scene, copy, again:
        hits = it.nearest(starts, DOWN)
        assert hits.hit.tolist() == [True, True, False]
        np.testing.assert_allclose(hits.point[:2, 2] - SITE[2], heights[6, 4], rtol=0, atol=1e-4)


def test_a_geotiff_lies_at_its_map_coordinates(tmp_path):
    heights = hills().astype(np.float32)
    heights[7, 9] = -9999
    write_geotiff(tmp_path / "dem.tif", heights, SITE[:2], 2.0)
    scene = pc.load(tmp_path / "dem.tif")
    i, j = np.indices(heights.shape)
    centres = np.stack([SITE[0] + 2 * j + 1, SITE[1] - 2 * i - 1, np.full(i.shape, 50)], -1)
    hits = scene.nearest(centres, DOWN)
    expected = np.where(heights == -9999, np.nan, heights)
    np.testing.assert_allclose(hits.point[..., 2], expected, atol=1e-4)
    assert (hits.front == hits.hit).all()
    given, spacing, place = scene.heightfield(0)
    np.testing.assert_array_equal(given, expected)
    assert (spacing.tolist(), place[:2, 3].tolist()) == ([2, -2], centres[0, 0, :2].tolist())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([[1, 2, 3]],), "at least 2 rows"),
        ((np.zeros((3, 4, 4)),), "one band"),
        ((np.zeros((0, 5)),), "at least 2 rows"),
        (([[0, 0], [0, -3.4e38]],), "row 1, column 1; use NaN"),
        (([[0, 0], [np.inf, 0]],), "row 1, column 0; use NaN"),
        ((np.zeros((2, 2)), (1, 0)), "spacing"),
        ((np.zeros((2, 2)), (1, 1, 1)), "spacing"),
        ((np.zeros((2, 2)), (30, 0, 5e5, 0, -30, 5e6)), "geotransform"),
        ((np.broadcast_to(np.float32(0), (10**5, 10**5)),), "tiles"),
    ],
)
def test_bad_heights_are_refused(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        pc.Scene().add_heightfield(*arguments)


def test_a_raster_that_would_be_misread_is_refused(tmp_path):
    path, heights = tmp_path / "dem.tif", hills().astype(np.float32)
    with tifffile.TiffWriter(path) as file:
        file.write(heights)
        file.write(heights > 0, photometric="mask", subfiletype=4)
    with pytest.raises(ValueError, match="dstnodata"):
        pc.load(path)
    tifffile.imwrite(path, heights)
    (tmp_path / "dem.tif.aux.xml").write_text(
        "<GeoTransform>5e5, 30, 0, 5e6, 0, -30</GeoTransform>"
    )
    with pytest.raises(ValueError, match=r"only its \.aux\.xml"):
        pc.load(path)
    write_geotiff(tmp_path / "web.tif", hills(), [1e6, 8_399_738], 30.0, epsg=3857)
    with pytest.raises(ValueError, match=r"stretches distances here 2\.00 times"):
        pc.load(tmp_path / "web.tif")


def test_doubtful_heights_give_a_warning(tmp_path):
    with pytest.warns(RuntimeWarning, match="-32768, which often stands for missing data"):
        pc.Scene().add_heightfield(np.array([[5, 6], [7, -32768]], np.int16))
    write_geotiff(tmp_path / "void.tif", np.full((3, 3), -9999.0), SITE[:2], 30.0)
    with pytest.warns(UserWarning, match="every cell"):
        pc.load(tmp_path / "void.tif")


def test_a_slope_that_faces_away_gets_no_sun_from_under_the_border(backend):
    scene, (i, j) = pc.Scene(backend=backend), np.indices((40, 40))
    scene.add_heightfield(-10.0 * i, 30, at(SITE))
    ground = scene.nearest(SITE + np.stack([30 * j, 30 * i, 0 * i + 9], -1)[1:-1, 1:-1], DOWN)
    assert not scene.exposure(ground.point, [[0, -1, 0.176]], ground.normal).any()
    assert scene.exposure(ground.point, [[0, -1, 0.35]], ground.normal).all()


def test_a_heightfield_is_not_deformed_and_a_mesh_has_no_heights():
    scene = pc.Scene()
    field, mesh = scene.add_heightfield(np.zeros((2, 2))), scene.add_mesh(np.eye(3), [[0, 1, 2]])
    with pytest.raises(ValueError, match="add another"):
        scene.set_vertices(field, np.zeros((4, 3)))
    with pytest.raises(ValueError, match="no heightfield"):
        scene.heightfield(mesh)
