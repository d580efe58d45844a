"""Runs the examples of the manual and of the docstrings."""

import doctest
import importlib
import pkgutil
import re

import numpy as np
import pytest
import trimesh
from shapes import SITE, at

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


@pytest.mark.parametrize("page", ["docs/guide/python.md", "README.md"])
def test_a_pages_examples_run(page, request, tmp_path, monkeypatch):
    text = (request.config.rootpath / page).read_text(encoding="utf-8")
    examples = re.findall(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    assert examples
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    town().export("town.obj")
    names = {"__name__": "__main__"}
    exec("\n".join(examples), names)  # noqa: S102
    if "sun.png" in text:
        assert (tmp_path / "sun.png").stat().st_size > 10_000
        assert np.nanpercentile(names["hours"], [0, 100]) == pytest.approx([0, 12], abs=1e-5)


def test_the_docstrings_examples_run():
    runner, finder = doctest.DocTestRunner(), doctest.DocTestFinder()
    names = [f"planecast.{it.name}" for it in pkgutil.iter_modules(pc.__path__)]
    for module in pc, *map(importlib.import_module, names):
        for test in finder.find(module):
            runner.run(test)
    # These classes say that they are the package's, and their methods that they are not.
    for public in pc.Camera, pc.Fan, pc.Scene:
        for test in finder.find(public, module=False, globs={}):
            runner.run(test)
    failed, attempted = runner.summarize()
    assert (failed, attempted > 30) == (0, True)
