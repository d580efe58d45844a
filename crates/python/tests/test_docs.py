"""Runs the examples of the manual and of the docstrings."""

import doctest
import importlib
import pkgutil
import re

import numpy as np
import pytest
import trimesh
from scipy.ndimage import zoom
from shapes import SITE, at, write_geotiff

import planecast as pc


def town():
    """Blocks of houses on level ground, in map coordinates."""
    random, parts = np.random.default_rng(4), [trimesh.creation.box([190, 150, 0.2])]
    for x in range(-75, 76, 30):
        for y in range(-52, 53, 35):
            size = random.uniform([10, 10, 5], [22, 24, 16]) * [1, 1, random.choice([1, 1, 1, 2.4])]
            place = at([x, y, size[2] / 2], random.normal(0, 0.15))
            parts.append(trimesh.creation.box(size, place))
    return trimesh.util.concatenate(parts).apply_translation(SITE)


def part():
    """A pulley, in millimetres."""
    half = [[6, 9], [12, 9], [13, 3], [30, 3], [31, 7], [40, 7], [40, 5], [35, 1]]
    outline = [*(np.array(half) * [1, -1]), *half[::-1], [6, -9]]
    return trimesh.creation.revolve(outline, sections=96)


def scan():
    """Points on the pulley, which has a dent and a bump, with noise."""
    mesh = part()
    points, faces = trimesh.sample.sample_surface(mesh, 40_000, seed=1)
    dent, bump = (np.exp(-((points - it) ** 2).sum(1) / 40) for it in ([20, 8, 3], [-25, -25, 7]))
    heights = 0.4 * (bump - dent) + np.random.default_rng(1).normal(0, 0.02, len(points))
    return points + heights[:, None] * mesh.face_normals[faces]


def dem():
    """Hills of 1,000 × 1,000 samples, 20 m apart, on one of which the town stands."""
    random, heights = np.random.default_rng(3), np.zeros((1000, 1000))
    for cells in 2 ** np.arange(2, 9):
        noise = zoom(random.normal(size=(cells + 1, cells + 1)), 1000 / (cells + 1))
        heights += noise * 300 / cells**1.2
    squares = ((np.indices(heights.shape) - 500) ** 2).sum(0)
    level = np.exp(-((squares / 200) ** 2))
    heights = (heights - heights[500, 500]) * (1 - level) + 120 * (np.exp(-squares / 4000) - 1)
    return (SITE[2] + heights).astype(np.float32)


GUIDES = ["python", "distances", "light", "terrain"]


@pytest.mark.parametrize("page", ["README.md", *(f"docs/guide/{it}.md" for it in GUIDES)])
def test_a_pages_examples_run(page, request, tmp_path, monkeypatch):
    text = (request.config.rootpath / page).read_text(encoding="utf-8")
    examples = re.findall(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    assert examples
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    town().export("town.obj")
    if "city.obj" in text:
        town().subdivide_to_size(2).export("city.obj")
    part().export("part.stl")
    np.save("scan.npy", scan())
    if "dem.tif" in text:
        write_geotiff("dem.tif", dem(), np.add(SITE[:2], [-10_000, 10_000]), 20.0)
    names = {"__name__": "__main__"}
    exec("\n".join(examples), names)  # noqa: S102
    for picture in re.findall(r'savefig\("(.*)"\)', text):
        assert (tmp_path / picture).stat().st_size > 10_000
    if "sun.png" in text:
        assert np.nanpercentile(names["hours"], [0, 100]) == pytest.approx([0, 12], abs=1e-5)
    if "viewshed.png" in text:
        assert 0.05 < names["seen"].mean() < 0.6
    if "sky.png" in text:
        on_an_open_roof = names["energy"] @ names["sun"][:, 2]
        assert names["yearly"].max() == pytest.approx(on_an_open_roof, rel=1e-5)
        assert np.nanmax(names["factor"]) == pytest.approx(1, abs=1e-5)


def test_the_docstrings_examples_run():
    runner, finder = doctest.DocTestRunner(), doctest.DocTestFinder()
    names = [f"planecast.{it.name}" for it in pkgutil.iter_modules(pc.__path__)]
    for module in pc, *map(importlib.import_module, names):
        for test in finder.find(module):
            runner.run(test)
    # These classes say that they are the package's, and their methods that they are not.
    for public in pc.Camera, pc.Fan, pc.Grid, pc.Scene:
        for test in finder.find(public, module=False, globs={}):
            runner.run(test)
    failed, attempted = runner.summarize()
    assert (failed, attempted > 30) == (0, True)
