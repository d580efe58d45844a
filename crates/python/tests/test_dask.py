"""On a real cluster of two processes."""

import os
import signal
import uuid

import numpy as np
import pytest
from distributed import Client, LocalCluster
from shapes import cluttered, rays

import planecast as pc

ORIGINS, SKY = rays(400)


@pytest.fixture
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, processes=True, **options) as cluster, Client(cluster) as client:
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
