"""Times the Python package beside trimesh, Open3D and the Rust crate. README.md has the method."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np
from libraries import Array, Way, of_open3d, of_planecast, of_trimesh
from workloads import SENSORS, SUN_DIRECTIONS, Workload

#: One run's seconds, and its answers.
Run = Callable[[], tuple[float, Array]]

STRUCTURED = ["camera, ranges", "camera, nearest", "fan, ranges", "fan, summed"]
WORKS = [
    "sun",
    "nearest",
    "nearest, normals read",
    "any",
    "count",
    "all",
    "contains",
    "one ray",
    "cast_plane",
    *STRUCTURED,
]
FROM_RUST = {"nearest", "any", "count", "cast_plane", *STRUCTURED}
CALLS_OF_ONE_RAY = 2_000
#: The share of answers that may differ. Rounding at silhouettes explains far less.
MOST_DIFFERENT = 0.01


def timed(way: Way, calls: int) -> tuple[float, Array]:
    start = perf_counter()
    for _ in range(calls):
        result = way.cast()
    return (perf_counter() - start) / calls, way.answers(result)


def build_rust() -> str:
    command = (
        "cargo build --release --no-default-features --example from_rust --message-format json"
    )
    built = subprocess.run(
        command.split(), cwd=Path(__file__).parent, stdout=subprocess.PIPE, check=True
    )
    messages = map(json.loads, built.stdout.splitlines())
    return next(str(it["executable"]) for it in messages if it.get("executable"))


@contextmanager
def rust(
    program: str, load: Workload, threads: int
) -> Iterator[Callable[[str], tuple[float, Array]]]:
    """Its answer is only the number of rays that hit, or of sums that are not zero."""
    with tempfile.TemporaryDirectory() as folder:
        load.mesh.vertices.astype("f4").tofile(Path(folder, "vertices"))
        load.mesh.faces.astype("u4").tofile(Path(folder, "faces"))
        np.hstack([load.origins, load.directions]).tofile(Path(folder, "rays"))
        view, projection, viewport = load.camera
        arrays = {"view": view.T, "projection": projection.T, "viewport": viewport}
        for name, array in (arrays | {"sensors": load.sensors, "sun": load.sun}).items():
            array.tofile(Path(folder, name))
        environment, pipe = {**os.environ, "RAYON_NUM_THREADS": str(threads)}, subprocess.PIPE
        with subprocess.Popen(
            [program, folder], stdin=pipe, stdout=pipe, env=environment, text=True
        ) as process:

            def cast(name: str) -> tuple[float, Array]:
                print(name, file=process.stdin, flush=True)
                assert process.stdout is not None
                seconds, hits = process.stdout.readline().split()
                return float(seconds), np.array(int(hits))

            yield cast


def race(runs: dict[str, list[Run]], rounds: int) -> dict[str, tuple[float, Array]]:
    """All take turns, after a warm-up. Each library gets the median of its quickest way."""
    answers = {name: [run()[1] for run in ways] for name, ways in runs.items()}
    times = defaultdict(list)
    for _ in range(rounds):
        for name, ways in runs.items():
            for index, run in enumerate(ways):
                times[name, index].append(run()[0])
    best = {name: min((median(times[name, i]), i) for i in range(len(runs[name]))) for name in runs}
    return {name: (seconds, answers[name][index]) for name, (seconds, index) in best.items()}


def difference(work: str, ours: Array, theirs: Array) -> float:
    if theirs.ndim == 0:
        return float(np.count_nonzero(ours) != theirs)
    if work == "sun":
        return float(np.abs(ours - theirs).sum() / (SENSORS * SUN_DIRECTIONS))
    return float(np.mean(ours != theirs))


def measure(path: Path, program: str, options: argparse.Namespace) -> bool:
    """Prints a model's rows, and returns whether all agreed that should."""
    load, threads, agrees = Workload.of(path, options.rays), options.threads, True
    libraries = {
        "planecast": of_planecast(load, threads),
        "Open3D": of_open3d(load, threads),
        "trimesh": of_trimesh(load, threads),
    }
    verified = of_planecast(load, threads, verify=True)
    with rust(program, load, threads) as from_rust:
        for work in options.work or WORKS:
            calls = CALLS_OF_ONE_RAY if work == "one ray" else 1
            runs: dict[str, list[Run]] = {
                name: [partial(timed, way, calls) for way in ways[work]]
                for name, ways in libraries.items()
                if work in ways
            }
            if work in FROM_RUST:
                runs["Rust"] = [partial(from_rust, work)]
            if work == "nearest":
                runs["Rust, into a kept buffer"] = [partial(from_rust, "nearest_into")]
            results = race(runs, options.rounds)
            seconds, ours = results.pop("planecast")
            agrees &= np.array_equal(ours, timed(verified[work][0], 1)[1])
            for name, (their_seconds, theirs) in results.items():
                share = difference(work, ours, theirs)
                is_own_rule = work in ("count", "all", "contains") and not load.is_a_solid
                agrees &= share <= MOST_DIFFERENT or (is_own_rule and not name.startswith("Rust"))
                cells = path.name, work, f"{seconds * 1e3:.3g}", name, f"{their_seconds * 1e3:.3g}"
                print("|", " | ".join(cells), f"| {their_seconds / seconds:.2f} | {share:.3%} |")
            sys.stdout.flush()
    return agrees


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path, help="files that trimesh reads")
    parser.add_argument("--work", action="append", choices=WORKS, help="default: all of them")
    parser.add_argument("--rays", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--rust", help="a release build of from_rust.rs; default: build one")
    options = parser.parse_args()
    program = options.rust or build_rust()
    print("| Model | Work | planecast, ms | Peer | Its ms | Speed over its | Answers that differ |")
    print("|---|---|--:|---|--:|--:|--:|")
    verdicts = [measure(path, program, options) for path in options.models]
    if all(verdicts):
        return 0
    print("Some answers differ by more than rounding explains.", file=sys.stderr)
    return 3


if __name__ == "__main__":
    sys.exit(main())
