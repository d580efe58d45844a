"""Threads, forks, signals and devices."""

import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from shapes import (
    DOWN,
    QUAD,
    SQUARE,
    UP,
    assert_same_hits,
    at,
    cluttered,
    on_linux,
    rays,
    stack,
    torus,
)

import planecast as pc
from planecast import _pacing
from planecast._filters import Limits
from planecast._rays import Source

THREADS = """
        import os, time
        def threads(expected):
            # Linux lists a thread for a moment after it has been joined.
            for _ in range(200):
                if len(os.listdir("/proc/self/task")) == expected:
                    return True
                time.sleep(0.01)
"""


@on_linux
def test_nothing_starts_before_a_large_cast(python):
    python(f"""{THREADS}
        import sys
        assert threads(1)
        assert not {{"trimesh", "dask", "tqdm"}} & set(sys.modules)
        scene = shapes.cluttered()
        scene.add_mesh(*shapes.torus(200))
        origins, directions = shapes.rays(512)
        for query in scene.nearest, scene.any, scene.count, scene.all, scene.blocked:
            query(origins, directions)
            query(origins[:16, None], directions[:32])
        scene.any(origins[:16, None], directions[:32], sum_axis=1)
        assert len(shapes.stack(20).all(np.full((512, 3), -0.5), shapes.UP).t) == 512 * 20
        scene.contains(origins), pc.cast_plane([0, 0, 1, 0], origins, directions)
        assert threads(1)
        assert "vulkan" not in open("/proc/self/maps").read()
    """)


@on_linux
def test_the_overlaps_of_a_few_points_use_the_scenes_threads(python):
    python(f"""{THREADS}
        os.environ["RAYON_NUM_THREADS"] = "5"
        shapes.cluttered(backend="cpu", threads=2).overlaps(shapes.rays(8)[0], radius=1)
        assert threads(1 + 2)
    """)


@on_linux
@pytest.mark.parametrize(("setting", "variable", "count"), [(3, "5", 3), (None, "5,2", 5)])
def test_casts_use_just_the_threads_that_were_asked_for(python, setting, variable, count):
    python(f"""{THREADS}
        os.environ["OMP_NUM_THREADS"] = "{variable}"
        scene = shapes.cluttered(backend="cpu", threads={setting})
        scene.add_mesh(*shapes.torus(100))
        scene.all(*shapes.rays(9000), verify=True)
        assert threads(1 + {count})
    """)


@on_linux
@pytest.mark.parametrize("variable", ["OMP_NUM_THREADS", "RAYON_NUM_THREADS"])
def test_the_environment_cannot_ask_for_endless_threads(python, variable):
    python(f"""{THREADS}
        os.environ["{variable}"] = "1000000"
        shapes.cluttered(backend="cpu").any(*shapes.rays(2000))
        assert threads(1 + 1024)
    """)


@on_linux
@pytest.mark.parametrize("setting", [None, 1, 2])
def test_each_caller_gets_its_own_threads_until_the_cores_are_taken(python, setting):
    python(f"""{THREADS}
        import threading
        from planecast._filters import Limits
        from planecast._rays import Source
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:4])
        shapes.cluttered(backend="cpu").any(*shapes.rays(9000))
        cores, count = len(os.listdir("/proc/self/task")) - 1, {setting} or 1

        os.environ["OMP_NUM_THREADS"] = "1"
        scene = shapes.stack(100_000, backend="cpu", threads={setting})
        rays = Source.of(np.full((10**6, 3), -0.5), shapes.UP)
        job = scene._job("count", rays, Limits(), False, False)
        block = job.rays.block(0, 10**6, ())

        # Each call outlasts the test, and keeps the GIL until it has its threads.
        import sys
        sys.setswitchinterval(1000)
        for _ in range(6):
            call = job.cast.values, None, (block, np.zeros(4 * 10**6, "u1"))
            threading.Thread(None, *call, daemon=True).start()
        assert threads(1 + cores + 6 + count * max(cores // count, 1))
        os._exit(0)
    """)


@on_linux
def test_a_forked_child_builds_and_casts(python, backend):
    output = python(f"""
        import multiprocessing
        scene, rays = shapes.cluttered(backend="{backend}"), shapes.rays(20_000)
        shear = np.eye(4) + np.diag([0, 500, 0], 1)

        def work(_):
            scene.remove(scene.add_mesh(*shapes.torus(100), shear))
            return scene.count(*rays, verify=True).tolist()

        expected = work(0)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            assert pool.map_async(work, range(3)).get(60) == [expected] * 3
        assert work(0) == expected
    """)
    assert ("cannot be used after a fork" in output.stderr) == (backend == "gpu")


def test_threads_cast_while_another_edits(backend):
    scene, origins = pc.Scene(backend=backend), rays(6000)[0] / [4, 4, 1] + [0, 0, 300]
    lid, others = scene.add_mesh(SQUARE, QUAD), cluttered(backend=backend)
    expected = others.nearest(*rays(5000))

    def cast(_):
        assert_same_hits(others.nearest(*rays(5000)), expected)
        heights = scene.nearest(origins, DOWN, verify=True).point[:, 2].round()
        assert heights.min() == heights.max()

    with ThreadPoolExecutor(4) as pool:
        casts = [pool.submit(cast, index) for index in range(12)]
        for step in range(100_000):
            scene.set_transform(lid, at([0, 0, step % 100]))
            scene.set_vertices(lid, np.add(SQUARE, [0, 0, step % 7]))
            if casts[-1].done():
                break
        for it in casts:
            it.result()


@pytest.mark.parametrize("work_is", ["a cast", "a build", "a flattened copy"])
def test_python_runs_during_casts_and_builds(work_is):
    # One call of `_core` each, since NumPy releases the GIL too, and no switch but a voluntary one.
    scene, (vertices, faces) = stack(20_000, backend="cpu"), torus(180)
    job = scene._job("count", Source.of(np.full((1000, 3), -0.5), UP), Limits(), False, False)
    shear = (np.eye(4) + np.diag([0, 500, 0], 1)).T.ravel().tolist()
    call, *arguments = {
        "a cast": (job.cast.values, job.rays.block(0, 1000, ()), np.zeros(4000, "u1")),
        "a build": (scene._native.build_mesh, vertices, faces.astype("u4"), None),
        "a flattened copy": (scene._native.set_transform, 0, shear),
    }[work_is]
    order, interval = [], sys.getswitchinterval()

    def work():
        call(*arguments)
        order.append("worked")

    sys.setswitchinterval(1000)
    try:
        (thread := threading.Thread(target=work)).start()
        order.append("went on")
        thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert order == ["went on", "worked"]


@on_linux
@pytest.mark.parametrize(
    "call",
    [
        "scene.count(np.tile([0.1, 0.2, -1], (10**5, 1)), shapes.UP)",
        "scene.any(np.full((10**6, 1, 3), 2.0), shapes.rays(10**6)[1], sum_axis=1)",
        # The first rays miss, so the heavy ones come in one block of many minutes.
        "scene.count(np.repeat([[9, 9, 9], [0.1, 0.2, -1]], [300_000, 10**6], 0), shapes.UP)",
    ],
)
def test_ctrl_c_stops_a_cast_that_would_outlast_the_test(python, call):
    python(f"""
        import os, signal, threading, pytest
        signal.signal(signal.SIGINT, signal.default_int_handler)
        scene = shapes.stack(100_000, backend="cpu")
        threading.Timer(1.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        with pytest.raises(KeyboardInterrupt):
            {call}
        assert scene.count([[0.1, 0.2, -1]] + [[9, 9, 9]] * 2000, shapes.UP).sum() == 100_000
    """)


INTERRUPTED = """
        import os, signal, threading, time, pytest
        signal.signal(signal.SIGINT, signal.default_int_handler)
        def interrupt(work, after=0.05):
            threading.Timer(after, os.kill, (os.getpid(), signal.SIGINT)).start()
            with pytest.raises(KeyboardInterrupt):
                work()
            # Any that went on would outlast the test.
            for thread in set(threading.enumerate()) - {threading.current_thread()}:
                thread.join()
"""


@on_linux
def test_ctrl_c_stops_even_one_ray_and_leaves_no_work_behind(python):
    python(f"""{INTERRUPTED}
        scene, start = pc.Scene(backend="cpu"), np.array([0.5, -0.5, -1])
        mesh = scene.add_mesh(shapes.SQUARE, np.tile([0, 1, 2], (500_000, 1)))
        for _ in range(50_000):
            scene.add_instance(mesh, None)
        for after in 0.05, 0.4:
            interrupt(lambda: scene.count(start, shapes.UP), after)
            interrupt(lambda: scene.count(np.tile(start, (1000, 1)), shapes.UP), after)
        interrupt(lambda: scene.count(np.tile(start, (4000, 1)), shapes.UP))
        interrupt(lambda: scene.all(start, shapes.UP, max_hits=1))
        interrupt(lambda: scene.closest(start))
        assert not scene.any([9, 9, 9], shapes.UP)
    """)


@on_linux
def test_ctrl_c_stops_a_read(python):
    python(f"""{INTERRUPTED}
        import subprocess
        os.mkfifo(name := __file__ + ".obj")
        with subprocess.Popen(["sh", "-c", 'exec yes "# no end" > "$0"', name]):
            interrupt(lambda: pc.load(name), 0.3)
    """)


def test_a_costly_small_cast_is_redone_and_counts_each_hit_once(monkeypatch):
    scene, start, redone = stack(20_000, backend="cpu"), [0.1, 0.2, -1], []
    watched = _pacing.interruptibly
    monkeypatch.setattr(_pacing, "interruptibly", lambda *a, **k: redone.append(watched(*a, **k)))
    scene.count(start, UP), redone.clear()
    while not redone:
        for _ in range(len(scene)):
            scene.add_instance(0, None)
        assert scene.count([start] * 8, UP).tolist() == [20_000 * len(scene)] * 8
    assert scene.any([start] * 8, UP, sum_axis=0) == 8
    assert scene.count(start, UP) == 20_000 * len(scene)
    # A cheap one ends the watch.
    scene.any([9, 9, 9], UP), redone.clear()
    assert (scene.any([start] * 8, UP).all(), redone) == (True, [])


def test_progress_is_shown_if_it_is_asked_for_and_can_be(capsys, monkeypatch):
    scene = cluttered()
    expected = scene.any(*rays(9000))
    assert capsys.readouterr().err == ""
    np.testing.assert_array_equal(scene.any(*rays(9000), progress=True), expected)
    assert "9.00k/9.00k" in capsys.readouterr().err
    monkeypatch.setitem(sys.modules, "tqdm.auto", None)
    np.testing.assert_array_equal(scene.any(*rays(9000), progress=True), expected)
    assert capsys.readouterr().err == ""


def test_with_no_adapter_only_the_gpu_backend_fails(python, monkeypatch):
    assert pc.adapters()
    monkeypatch.setenv("WGPU_ADAPTER_NAME", "no such adapter")
    python("""
        import pytest
        assert pc.adapters() == []
        scene = shapes.cluttered(backend="gpu")
        with pytest.raises(RuntimeError, match="no usable GPU adapter"):
            scene.any(*shapes.rays(9))
        scene.backend = "auto"
        assert scene.any(*shapes.rays(9000)).any()
    """)


@pytest.fixture
def faulty_driver(monkeypatch, tmp_path, request):
    """Puts the stand-in for the Vulkan loader under new processes."""
    loader = subprocess.check_output(["cc", "-print-file-name=libvulkan.so.1"], text=True).strip()
    source = request.config.rootpath / "tests/driver/faulty.c"
    build = ["cc", "-shared", "-fPIC", "-Wl,-z,nodelete", f'-DLOADER="{loader}"', source, "-ldl"]
    subprocess.run([*build, "-o", tmp_path / "libvulkan.so.1"], check=True)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    monkeypatch.setenv("WGPU_BACKEND", "vulkan")


@on_linux
@pytest.mark.usefixtures("faulty_driver")
@pytest.mark.parametrize(
    "source",
    [
        "[pc.Camera.look_at(site + [5, -6, 4], site, 512, 512)]",
        "[pc.Fan(site + origins, directions, normals=origins)]",
        "[pc.Fan(site, shapes.rays(2**18)[1])]",
        "site + origins[:, None], directions",
    ],
)
def test_a_range_takes_four_bytes_on_the_bus(python, source):
    output = python(f"""
        import sys
        scene, site = pc.Scene(backend="gpu"), shapes.SITE
        scene.add_mesh(*shapes.torus(), shapes.at(site))
        origins, directions = shapes.rays(64)[0], shapes.rays(4096)[1]
        rays = {source}
        scene.ranges(*rays)
        print("again", file=sys.stderr, flush=True)
        assert np.isfinite(scene.ranges(*rays)).any()
    """).stderr.split("again")[1]
    copied = sum(map(int, re.findall(r"faulty: copied (\d+)", output)))
    # Each submission adds a few hundred bytes, and a slow device takes many.
    assert 4 <= copied / 2**18 < 6


@on_linux
@pytest.mark.usefixtures("faulty_driver")
def test_verify_catches_a_gpu_that_computes_wrongly(python, monkeypatch):
    monkeypatch.setenv("FAULTY_SPOIL", "1")
    python("""
        import pickle, pytest
        from functools import partial
        scene, (origins, directions) = shapes.cluttered(backend="gpu"), shapes.rays(200)
        for query in (
            *(scene.nearest, scene.any, scene.count, scene.all, scene.blocked),
            lambda a, b, verify: scene.contains(a, verify=verify),
            lambda a, b, verify: scene.any(a[:, None], b, sum_axis=1, verify=verify),
            partial(pc.cast_plane, [0, 0, 1, 3], backend="gpu"),
        ):
            query(origins, directions, verify=False)
            with pytest.raises(pc.VerificationError, match="wrong") as caught:
                query(origins, directions, verify=True)
        assert type(pickle.loads(pickle.dumps(caught.value))) is pc.VerificationError
    """)
