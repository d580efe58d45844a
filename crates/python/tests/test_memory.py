"""Running out of memory is a `MemoryError`, and never ends or stalls the interpreter."""

import subprocess
import sys

import numpy as np
import pytest
from shapes import DOWN, QUAD, SQUARE, UP, cluttered, on_linux

import planecast as pc
from planecast.open3d import RaycastingScene

PRELUDE = """
import copy, pickle, trimesh, planecast.trimesh, planecast.open3d
from short_of_memory import climb, is_done, leave
scene, random = pc.Scene(backend="cpu"), np.random.default_rng(0)
smooth = shapes.torus(400)
specks = random.random((200_000, 1, 3)) + random.random((200_000, 3, 3)) / 1000
loose = specks.reshape(-1, 3), np.arange(600_000).reshape(-1, 3)
def shear(by): return np.eye(4) + np.diag([0, 500 + by, 0], 1)
def crowd(count, spread=100):
    first = scene.add_mesh(shapes.SQUARE, shapes.QUAD)
    for place in random.random((count, 3)) * spread:
        scene.add_instance(first, shapes.at(place))
"""
#: Freed memory would otherwise stay at hand, beyond the reach of a limit.
MALLOC = {"MALLOC_MMAP_THRESHOLD_": "65536", "MALLOC_ARENA_MAX": "1"}
RING = "scene.add_mesh(*shapes.torus(50))"
SAVED = "saved = pickle.dumps(scene)"
#: Each with what it needs first, and the MiB that must do.
WORK = {
    "a smooth mesh": ("", "scene.add_mesh(*smooth)", 100),
    "loose triangles": ("", "scene.add_mesh(*loose)", 100),
    "a mesh that is cut": ("loose[0][:3] += 1e7", "scene.add_mesh(*loose)", 100),
    "a heightfield": ("", "scene.add_heightfield(np.broadcast_to(1.0, (3000, 3000)))", 100),
    "new vertices": ("scene.add_mesh(*loose)", "scene.set_vertices(0, loose[0][::-1])", 100),
    "a flattened copy": ("scene.add_mesh(*smooth)", "scene.add_instance(0, shear(0))", 100),
    "flattened copies": (
        f"{RING}; [scene.add_instance(0, None) for _ in range(99)]",
        "scene.set_transforms(range(100), [shear(n) for n in range(100)])",
        100,
    ),
    "instances": ("", "[scene.add_sphere(1) for _ in range(70_000)]", 120),
    "far-flung instances": ("", "crowd(10_000, 1e9)", 100),
    "the first cast": ("[scene.add_sphere(1) for _ in range(150_000)]", "scene.any(*ray)", 80),
    "an edit beside a copy": (
        "[scene.add_sphere(1) for _ in range(150_000)]; twin = copy.copy(scene)",
        "scene.remove(0)",
        150,
    ),
    "an inside test": ("scene.add_mesh(*loose)", "scene.contains([0, 0, 0])", 120),
    "a signed distance": ("scene.add_mesh(*loose)", "scene.distance([0, 0, 0], True)", 120),
    "light through a mesh": (
        "scene.add_mesh(*loose, transmittance=0.5)",
        "scene.exposure([0, 0, 0], [[1, 1, 1]])",
        120,
    ),
    "verify": ("scene.add_mesh(*smooth)", "scene.any(*ray, verify=True)", 80),
    "a fan": ("d = shapes.rays(2**20)[1]", "scene.any(pc.Fan(d[:4], d), sum_axis=1)", 200),
    "hits": (
        "scene = shapes.stack(900, backend='cpu')",
        "scene.all([[0.1, 0.2, -1]] * 500, ray[1])",
        150,
    ),
    "overlaps": ("crowd(1000)", "scene.overlaps(np.zeros((500, 3)), 999).point", 150),
    "reading a mesh back": ("scene.add_heightfield(np.ones((999, 999)))", "scene.mesh(0)", 100),
    "pickling": ("[scene.add_sphere(1) for _ in range(50_000)]", "pickle.dumps(scene)", 150),
    "a pickled mesh": (f"scene.add_mesh(*loose); {SAVED}", "pickle.loads(saved)", 120),
    "pickled shapes": (f"crowd(20_000, 1e9); {SAVED}", "pickle.loads(saved)", 150),
    "pickled copies": (
        f"{RING}; [scene.add_instance(0, shear(n)) for n in range(99)]; {SAVED}",
        "pickle.loads(saved)",
        100,
    ),
    **{
        f"a model in {kind}": (
            f"name = __file__ + '.{kind}'; trimesh.Trimesh(*loose, process=False).export(name)",
            "pc.load(name)",
            100,
        )
        for kind in ("stl", "glb", "ply")
    },
    "trimesh's engine": (
        "mesh = trimesh.Trimesh(*smooth, process=False); mesh.bounds",
        "planecast.trimesh.RayMeshIntersector(mesh, backend='cpu').contains_points([[0, 0, 0]])",
        150,
    ),
    "Open3D's scene": ("", "planecast.open3d.RaycastingScene().add_triangles(*smooth)", 100),
}


@on_linux
@pytest.mark.parametrize("name", WORK)
def test_work_is_done_or_refused_under_any_limit(python, monkeypatch, name):
    for variable, value in MALLOC.items():
        monkeypatch.setenv(variable, value)
    first, work, enough = WORK[name]
    python(f"{PRELUDE}ray = [9, 9, 9], shapes.UP\n{first}\nclimb(lambda: {work}, {enough})")


@on_linux
@pytest.mark.parametrize("verify", [False, True])
def test_one_ray_with_too_many_hits_is_refused(python, verify):
    python(f"""
        import pytest, short_of_memory
        scene = shapes.stack(10_000, backend="cpu")
        for _ in range(10_000):
            scene.add_instance(0, None)
        short_of_memory.leave(200 << 20)
        with pytest.raises(MemoryError, match="max_hits"):
            scene.all([0.1, 0.2, -1], shapes.UP, verify={verify})
    """)


@on_linux
def test_threads_leave_the_work_its_addresses(python):
    python("""
        from short_of_memory import is_done
        scene, mesh = pc.Scene(backend="cpu", threads=1024), shapes.torus(150)
        def work():
            scene.add_mesh(*mesh), scene.count(*shapes.rays(9000))
        assert [is_done(work, 2**power) for power in range(20, 32)][-4:] == [True] * 4
    """)


@on_linux
@pytest.mark.parametrize("kind", ["RLIMIT_AS", "RLIMIT_DATA"])
def test_a_refusal_gives_its_cause_and_remedy_and_changes_nothing(python, kind):
    python(f"""
        import pytest, resource, short_of_memory
        scene, mesh, in_use = shapes.stack(3, backend="cpu"), shapes.torus(700), np.empty(2**27)
        short_of_memory.leave(100 << 20, resource.{kind})
        with pytest.raises(MemoryError, match="mesh would take .* MiB left; simplify it"):
            scene.add_mesh(*mesh)
        assert scene.add_sphere(9) == 1
        assert scene.count([0.1, 0.2, -1], shapes.UP) == 4
    """)


@on_linux
@pytest.mark.parametrize(
    ("folder", "limit", "usage", "own"),
    [
        (".", "memory.max", "memory.current", "anon"),
        ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_rss"),
    ],
)
def test_a_containers_limit_counts_with_what_it_uses(tmp_path, folder, limit, usage, own):
    """The container is a folder, which only the test's own process sees as its control group."""
    alone = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = f"mount --bind {tmp_path} /sys/fs/cgroup"
    if subprocess.run(["env", *alone, mount], capture_output=True, check=False).returncode:
        pytest.skip("needs a namespace for mounts")
    (group := tmp_path / folder).mkdir(exist_ok=True)
    (group / limit).write_text(f"{400 << 20}\n")
    (group / usage).write_text(f"{399 << 20}\n")  # Cached files fill it.
    (group / "memory.stat").write_text(f"{own} {300 << 20}\n")
    script = """if True:
        import numpy as np, planecast as pc, pytest
        pc.Scene().add_heightfield(np.broadcast_to(1.0, (2000, 2000)))
        with pytest.raises(MemoryError, match="with 84.0 MiB left"):
            pc.Scene().add_heightfield(np.broadcast_to(1.0, (5000, 5000)))
    """
    subprocess.run([*alone, f'{mount} && "$0" -c "$1"', sys.executable, script], check=True)


def endless(value, *shape):
    return np.broadcast_to(value, (10**15, *shape))


@pytest.mark.parametrize(
    "call",
    [
        lambda it: it.add_mesh(SQUARE, endless([0, 1, 2], 3)),
        lambda it: it.add_mesh(endless(0.0, 3), QUAD),
        lambda it: it.add_heightfield(endless(np.int8(0), 2)),
        lambda it: it.set_vertices(0, endless(0, 3)),
        lambda it: it.set_transforms(endless(0), endless(np.eye(4), 4, 4)),
        lambda it: it.any(UP, DOWN, mask=endless(1)),
        lambda it: it.any(UP, DOWN, ignore=endless(0xFFFFFFFF)),
        lambda it: it.any(UP, DOWN, radius=endless(1.0), t_min=endless(0)),
        lambda it: it.any(UP, DOWN, radius=1, t_min=endless(1.0)),
        lambda it: it.any(UP, endless(1.0, 3), sum_axis=0, weights=endless(1.0)),
        lambda it: it.closest(UP, endless(1.0)),
        lambda it: it.overlaps(UP, endless(1.0)),
        lambda it: it.exposure(UP, endless(1.0, 3)),
        lambda it: it.exposure(UP, [UP], normals=endless(1.0, 3)),
        lambda _: pc.Fan(endless(0.0, 3), [UP]),
        lambda _: pc.Fan([UP], endless(1.0, 3)),
        lambda _: RaycastingScene().test_occlusions(endless(1.0, 6), tfar=-1),
        lambda _: RaycastingScene.create_rays_pinhole(np.eye(3), np.eye(4), 2**31, 2**31),
    ],
)
def test_a_broadcast_that_stands_for_too_much_is_refused_at_once(call):
    with pytest.raises(MemoryError, match=r"would take .* left; "):
        call(cluttered(backend="cpu"))


def test_a_file_past_a_limit_is_a_value_error_too(tmp_path):
    (tmp_path / "vast.off").write_text(f"OFF\n{2**31} 1 0\n")
    (tmp_path / "scene.json").write_text('{"shapes": [{"type": "mesh", "path": "vast.off"}]}')
    for name in "vast.off", "scene.json":
        with pytest.raises(ValueError, match=r"limited to .* memory left") as caught:
            pc.load(tmp_path / name)
        assert isinstance(caught.value, MemoryError)
