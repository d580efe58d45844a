import subprocess
import sys
import textwrap
import warnings

import pytest
from shapes import cluttered

from planecast import _core


@pytest.fixture(params=["cpu", "gpu"])
def backend(request):
    """On the GPU, the test fails if the CPU redid a ray or a check was inconclusive."""
    before = _core.redone()
    with warnings.catch_warnings():
        warnings.filterwarnings("error" if request.param == "gpu" else "ignore", "most rays were")
        yield request.param
    assert _core.redone() == before


@pytest.fixture
def scene(backend):
    return cluttered(backend=backend)


@pytest.fixture
def python(tmp_path, request, monkeypatch):
    """Runs a script in a fresh process, which has `np`, `pc` and `shapes`, and gives its output."""
    monkeypatch.setenv("PYTHONPATH", str(request.path.parent))
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)

    def run(script):
        path = tmp_path / "script.py"
        path.write_text("import numpy as np, planecast as pc, shapes\n" + textwrap.dedent(script))
        done = subprocess.run(
            [sys.executable, path], capture_output=True, text=True, timeout=120, check=False
        )
        assert done.returncode == 0, done.stderr
        return done

    return run
