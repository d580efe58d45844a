"""Broadcasting, dtypes, strides, sums, and the memory that they take."""

import numpy as np
import pytest
from shapes import assert_same_hits, cluttered, on_linux, rays, spelled_out

from planecast import _pacing


@pytest.mark.parametrize(
    ("of_origins", "of_directions", "of_limits"),
    [
        ((), (), ()),
        ((), (5000,), ()),
        ((5000,), (), (5000,)),
        ((90, 1), (70,), ()),
        ((90, 1), (70,), (90, 1)),
        ((90, 1), (70,), (70,)),
        ((70,), (90, 1), ()),
        ((3000, 1), (2,), (3000, 1)),
        ((5, 1), (5001,), (5, 1)),
        ((9, 10, 1, 1), (7, 11), (10, 1, 1)),
        ((3, 30, 1), (3, 1, 70), ()),
        ((1,), (1, 1), (2, 1, 40)),
    ],
)
def test_broadcast_rays_are_the_rays_spelled_out(of_origins, of_directions, of_limits):
    scene, origins, directions = (
        cluttered(backend="cpu"),
        rays(*of_origins)[0],
        rays(*of_directions)[1],
    )
    t_max = np.random.default_rng(2).uniform(1, 6, of_limits)
    shape = np.broadcast_shapes(of_origins, of_directions, of_limits)
    whole = [np.broadcast_to(it, (*shape, 3)).copy() for it in (origins, directions)]
    limit = np.broadcast_to(t_max, shape).copy()
    for query in scene.nearest, scene.all:
        assert_same_hits(query(origins, directions, t_max=t_max), query(*whole, t_max=limit))
    assert scene.count(origins, directions, t_max=t_max, verify=True).shape == shape


def unaligned(array):
    records = np.zeros(len(array), [("tag", "u1"), ("vector", "f4", 3)])
    records["vector"] = array
    return records["vector"]


def read_only(array):
    return np.frombuffer(array.tobytes()).reshape(array.shape)


@pytest.mark.parametrize(
    "recast",
    [
        *(
            lambda it, dtype=dtype: it.astype(dtype)
            for dtype in ["f2", "f4", ">f4", ">f8", "g", "i2"]
        ),
        np.ndarray.tolist,
        np.asfortranarray,
        lambda it: np.asfortranarray(it, "f4"),
        lambda it: it[::-1, ::-1].astype("f4")[::-1, ::-1],
        lambda it: np.hstack([it, it]).astype("f4")[:, 3:],
        unaligned,
        read_only,
    ],
)
def test_any_dtype_and_strides_give_the_same_hits(recast):
    scene, (origins, directions) = cluttered(backend="cpu"), (it.round() for it in rays(5000))
    expected = scene.nearest(origins, directions)
    found = scene.nearest(recast(origins), recast(directions))
    np.testing.assert_array_equal(found.t, expected.t)
    np.testing.assert_array_equal(scene.contains(recast(origins)), scene.contains(origins))


@pytest.mark.parametrize(
    ("of_origins", "of_directions", "axis", "of_weights"),
    [
        ((90, 1), (70,), 1, (70,)),
        ((90, 1), (70,), 0, (90,)),
        ((90, 1), (70,), -1, (90, 70)),
        ((90, 1), (70,), 1, ()),
        ((70,), (90, 1), 0, (90,)),
        ((3, 1), (5001,), 1, (5001,)),
        ((2000, 1), (3,), 1, (3,)),
        ((), (5001,), 0, (5001,)),
        ((9, 1, 10), (70, 1), 1, (70,)),
        ((90, 70), (90, 70), 0, (90, 1)),
    ],
)
def test_sums_are_those_of_the_rays(scene, of_origins, of_directions, axis, of_weights):
    origins, directions = rays(*of_origins)[0], rays(*of_directions)[1]
    # Eighths add up exactly, in any order.
    weights = np.random.default_rng(3).integers(-80, 80, of_weights) / 8
    hits = scene.any(*spelled_out(origins, directions))
    counts = scene.any(origins, directions, axis, verify=True)
    np.testing.assert_array_equal(counts, hits.sum(axis, np.uint32), strict=True)
    weighted = (
        np.moveaxis(hits, axis, -1) @ weights if weights.ndim == 1 else (hits * weights).sum(axis)
    )
    found = scene.any(origins, directions, axis, weights, verify=True)
    np.testing.assert_array_equal(found, np.float32(weighted), strict=True)


def test_a_sum_may_be_longer_than_a_block():
    scene, (origins, directions) = cluttered(backend="cpu"), rays(2, 2**20 + 9)
    expected = scene.any(origins, directions, mask=8).sum(1)
    np.testing.assert_array_equal(scene.any(origins, directions, 1, mask=8), expected)


@pytest.mark.parametrize("shape", [(1,), (1000,), (7, 130), (3, 1, 17, 29), (2, 5000)])
@pytest.mark.parametrize("most", [1, 64, 777])
def test_blocks_cover_each_ray_once_in_order(shape, most):
    numbers, seen = np.arange(np.prod(shape)).reshape(shape), []

    def cast(start, size, box):
        assert size <= most
        assert numbers[box].ravel().tolist() == list(range(start, start + size))
        seen.extend(range(start, start + size))

    _pacing.run(shape, _pacing.Pace(1, 1, most, 1), False, cast)
    assert seen == numbers.ravel().tolist()


@on_linux
@pytest.mark.parametrize(
    ("arrays", "call", "results", "spare"),
    [
        ("np.ones((2, 8_000_000, 3), 'f4')", "any(a, b)", 8, 4),
        ("np.ones((2, 4_000_000, 3), 'f4')", "nearest(a, b).t", 160, 12),
        ("np.ones((2, 16_000_000, 3), 'f8')", "any(a, b)", 16, 80),
        ("np.ones((2, 16_000_000, 3), 'i1')", "any(a, b)", 16, 140),
        ("np.ones((10_000, 1, 3)), np.ones((3_000, 3))", "any(a, b)", 30, 12),
        ("np.ones((20_000, 1, 3)), np.ones((3_000, 3))", "any(a, b, sum_axis=1)", 0, 12),
    ],
)
def test_a_cast_takes_little_memory_beyond_its_results(python, arrays, call, results, spare):
    grown = python(f"""
        def peak():
            # `ru_maxrss` would start at that of pytest.
            return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])

        scene = pc.Scene(backend="cpu", threads=2)
        scene.add_plane([0, 0, 1, -9])
        scene.any(*shapes.rays(5000))
        a, b = {arrays}
        before = peak()
        assert scene.{call}.all()
        print(peak() - before)
    """).stdout
    assert int(grown) * 1024 / 1e6 < results + spare
