"""On a real cluster of processes."""

import os
import signal
import uuid
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from dask.system import CPU_COUNT
from distributed import Client, LocalCluster
from shapes import cluttered, on_linux, rays

import planecast as pc

ORIGINS, SKY = rays(400)


@pytest.fixture
def client(request):
    workers, threads = getattr(request, "param", (2, 1))
    options = {"host": "127.0.0.1", "dashboard_address": None, "processes": True}
    with (
        LocalCluster(n_workers=workers, threads_per_worker=threads, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


def test_the_result_is_whole_and_the_same_when_a_worker_is_killed(client, tmp_path):
    scene, sky, fatal = cluttered(backend="cpu"), SKY, ORIGINS[200]

    def shade(scene, part):
        if (part[0] == fatal).all() and not (tmp_path / "killed").exists():
            (tmp_path / "killed").write_text(str(os.getpid()))
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
        return scene.any(part[:, None], sky, sum_axis=1)

    workers = client.run(os.getpid).values()
    found = pc.dask.map_origins(client, scene, shade, ORIGINS, chunk=10)
    assert int((tmp_path / "killed").read_text()) in workers
    np.testing.assert_array_equal(found, scene.any(ORIGINS[:, None], SKY, sum_axis=1), strict=True)


def test_a_fan_is_cut_into_fans(client):
    def shade(scene, part):
        return scene.any(part, sum_axis=1)

    scene, fan = cluttered(backend="cpu"), pc.Fan(ORIGINS, SKY, normals=SKY)
    found = pc.dask.map_origins(client, scene, shade, fan, chunk=70)
    np.testing.assert_array_equal(found, shade(scene, fan), strict=True)


def test_each_worker_builds_the_scene_once_and_lets_go_of_it(client):
    def whose(scene, part):
        mark = vars(scene).setdefault("mark", uuid.uuid4().hex)
        return part, np.full(len(part), mark), np.full(len(part), os.getpid())

    def plugins(dask_worker):
        return list(dask_worker.plugins)

    scene, before = cluttered(), client.run(plugins)
    parts, marks, workers = pc.dask.map_origins(client, scene, whose, ORIGINS, chunk=7)
    np.testing.assert_array_equal(parts, ORIGINS)
    assert len(set(marks)) == len(set(workers)) == 2

    assert pc.dask.map_origins(client, scene, pc.Scene.contains, np.empty((0, 3))).shape == (0,)
    with pytest.raises(ValueError, match="`points`"):
        pc.dask.map_origins(client, scene, pc.Scene.contains, ORIGINS[:, :2])
    with pytest.raises(ValueError, match="`chunk`"):
        pc.dask.map_origins(client, scene, pc.Scene.contains, ORIGINS, chunk=0)
    assert client.run(plugins) == before


@on_linux
@pytest.mark.skipif(CPU_COUNT < 2, reason="it needs two cores")
@pytest.mark.parametrize("client", [(1, 2)], indirect=True)
def test_a_worker_casts_on_a_core_for_each_of_its_threads(client):
    sky = SKY

    def casting_threads():
        names = []
        for task in Path("/proc/self/task").iterdir():
            with suppress(OSError):  # It has ended since.
                names.append((task / "comm").read_text())
        return sum(name.startswith("planecast-") for name in names)

    def cast_until_both_do(scene, part):
        for _ in range(300):
            scene.any(part[:, None], sky)
            if casting_threads() > 1:
                break
        return np.array([casting_threads()])

    scene = cluttered(backend="cpu")
    found = pc.dask.map_origins(client, scene, cast_until_both_do, ORIGINS, chunk=200)
    assert found.min() >= 2
