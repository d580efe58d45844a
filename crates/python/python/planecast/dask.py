"""Spreads a job over a cluster, on Dask's distributed scheduler."""

import pickle
import sys
import threading
import uuid
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from math import ceil
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import integer, numbers
from ._fan import Fan
from ._scene import Scene

try:
    from distributed import Client, Future, WorkerPlugin, get_worker
except ImportError as error:
    raise ImportError("planecast.dask needs Dask; install `planecast[dask]`") from error

__all__ = ["map_origins"]

#: With so many waiting, no thread stands idle, and the scheduler holds few of the origins.
_PARTS_FOR_A_THREAD = 4
_LARGEST_DEFAULT_CHUNK = 2**16


def map_origins(
    client: Client,
    scene: Scene,
    function: Callable[[Scene, Any], Any],
    origins: ArrayLike | Fan,
    chunk: int | None = None,
) -> Any:
    """Calls `function(scene, part)` for each part of `origins`, and joins the results.

    `origins` is cut along its first axis into parts of `chunk` rows, and may have any columns.
    If it is a `Fan`, so is each part. `function` returns an array, or a tuple of them, which are
    joined in order along their first axis. It must not edit the scene.

    The scene goes once to each worker, also to one that joins later, and is built there once. If a
    worker dies, the scheduler has others redo its parts.
    """
    if not isinstance(client, Client):
        raise TypeError(f"`client` is {client!r:.40}; use a `distributed.Client`")
    if not isinstance(scene, Scene):
        raise TypeError(f"`scene` is {scene!r:.40}; use a `planecast.Scene`")
    if not callable(function):
        raise TypeError(f"`function` is {function!r:.40}; use one that takes a scene and a part")
    rows = origins._origins if isinstance(origins, Fan) else numbers("origins", origins)
    cut = origins._part if isinstance(origins, Fan) else rows.__getitem__
    if rows.ndim < 2 and rows.size > 0:
        raise ValueError(f"`origins` has shape {rows.shape}; give it a row for each origin")
    window = _PARTS_FOR_A_THREAD * max(sum(client.nthreads().values()), 1)
    if chunk is None:
        chunk = min(max(ceil(len(rows) / window), 1), _LARGEST_DEFAULT_CHUNK)
    chunk = integer("chunk", chunk, 1, sys.maxsize)

    name, results = f"planecast-{uuid.uuid4().hex}", []
    waiting: deque[Future[Any]] = deque()
    try:
        client.register_plugin(_SharedScene(pickle.dumps(scene)), name=name)
        for start in range(0, max(len(rows), 1), chunk):
            part, key = cut(slice(start, start + chunk)), f"{name}-{start}"
            waiting.append(client.submit(_call, name, function, part, key=key))
            if len(waiting) > window:
                results.append(waiting.popleft().result())
                # The cluster may have grown.
                window = max(window, _PARTS_FOR_A_THREAD * sum(client.nthreads().values()))
        while waiting:
            results.append(waiting.popleft().result())
    finally:
        # Tidying up must not hide the job's own outcome.
        with suppress(Exception):
            client.cancel(list(waiting))
            client.unregister_worker_plugin(name)
    if isinstance(results[0], tuple):
        return tuple(_join(parts) for parts in zip(*results, strict=True))
    return _join(results)


class _SharedScene(WorkerPlugin):
    """The scheduler keeps a plugin, so unlike scattered data it outlives any worker."""

    def __init__(self, pickled: bytes) -> None:
        self._scene: bytes | Scene = pickled

    def setup(self, worker: object) -> None:
        self._lock = threading.Lock()

    def scene(self) -> Scene:
        """A task builds it. In `setup` that would stall the worker's heartbeat."""
        with self._lock:
            if isinstance(self._scene, bytes):
                self._scene = pickle.loads(self._scene)
            return self._scene


def _call(name: str, function: Callable[[Scene, Any], Any], part: NDArray[Any] | Fan) -> Any:
    return function(cast(_SharedScene, get_worker().plugins[name]).scene(), part)


def _join(parts: Any) -> NDArray[Any]:
    if isinstance(parts[0], list) or np.ndim(parts[0]) == 0:
        raise TypeError(
            f"`function` returned {parts[0]!r:.40}; return an array, or a tuple of them"
        )
    joined: NDArray[Any] = np.concatenate(parts)
    return joined
