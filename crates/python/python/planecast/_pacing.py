"""Cuts a cast into blocks that each take a moment, so that it can be watched and interrupted."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from functools import partial
from math import prod
from time import perf_counter
from typing import NamedTuple, TypeVar

from . import _core
from ._arguments import Shape, flag

T = TypeVar("T")
Box = tuple[slice, ...]

SECONDS_FOR_A_BLOCK = 0.1
GROWTH = 64
#: The most that a ray takes while its block is converted and cast.
BYTES_FOR_A_RAY = 256
#: The engine takes pixels in tiles of up to this many rows.
TILE = 32


class Pace(NamedTuple):
    """The rays in a block."""

    #: So many are cast before any has been timed.
    first: int = 2**12
    least: int = 2**6
    #: It bounds the memory that converting a block takes.
    most: int = 2**20
    #: So many are first tried on the calling thread.
    few: int = 2**10
    #: What `first` becomes for a camera or a fan. It holds a full HD picture.
    quick_first: int = 2**21


def run(shape: Shape, pace: Pace, progress: bool, cast: Callable[[int, int, Box], None]) -> None:
    """Calls `cast` with the start, size and box of each block of an array of `shape`, in order."""
    start, total = 0, prod(shape)
    if not flag("progress", progress) and 0 < total <= pace.few:
        return _promptly(partial(cast, 0, total, ()))
    most = min(pace.most, _core.memory_left() // BYTES_FOR_A_RAY)
    budget = max(pace.least, min(pace.first, most))
    with _bar(total, progress) as advance:
        while start < total:
            (size, box), began = _next_box(shape, start, budget), perf_counter()
            (_promptly if size <= pace.few else interruptibly)(partial(cast, start, size, box))
            fitting = int(size * SECONDS_FOR_A_BLOCK / max(perf_counter() - began, 1e-6))
            budget = max(pace.least, min(fitting, budget * GROWTH, most))
            start += size
            advance(size)


def _next_box(shape: Shape, start: int, budget: int) -> tuple[int, Box]:
    """The largest run of up to `budget` items from `start` on that slices can select."""
    box: list[slice] = []
    for axis, length in enumerate(shape):
        inner = prod(shape[axis + 1 :])
        index = start // inner % length
        if inner <= budget and start % inner == 0:
            count = budget // inner
            count = length - index if count >= length - index else count - count % TILE or count
            return count * inner, (*box, slice(index, index + count))
        box.append(slice(index, index + 1))
    return 1, ()


def _promptly(cast: Callable[[], None]) -> None:
    """`cast` may be begun twice, so it must keep nothing until the engine has answered."""
    if not _core.is_done_soon(cast):
        interruptibly(cast, is_a_small_cast=True)


def interruptibly(work: Callable[[], T], is_a_small_cast: bool = False) -> T:
    """Does `work` on another thread if this is the one that Ctrl-C interrupts.

    Python acts on a signal only between its own instructions, and rays may turn out far heavier
    than the last ones. An interrupted cast or read stops. The build of a tree runs to its end, and
    its result is dropped.
    """
    watch = _core.Watch(is_a_small_cast)
    if threading.current_thread() is not threading.main_thread():
        return watch.run(work)
    outcome: Future[T] = Future()

    def work_out() -> None:
        outcome.set_running_or_notify_cancel()
        try:
            outcome.set_result(watch.run(work))
        except BaseException as error:  # noqa: BLE001 (the caller raises it)
            outcome.set_exception(error)

    thread = threading.Thread(target=work_out, name="planecast", daemon=True)
    try:
        if not _start(thread):
            return watch.run(work)
        while thread.is_alive():
            thread.join(SECONDS_FOR_A_BLOCK)  # On Windows, an endless wait is deaf to Ctrl-C.
    except BaseException:
        watch.cancel()
        if outcome.running() and not wait([outcome], SECONDS_FOR_A_BLOCK).done:
            _core.abandon_pools()
        raise
    return outcome.result()


def _start(thread: threading.Thread) -> bool:
    try:
        thread.start()
    except RuntimeError:  # There may be no memory for its stack.
        return False
    return True


@contextmanager
def _bar(total: int, is_wanted: bool) -> Iterator[Callable[[int], object]]:
    if is_wanted:
        try:
            from tqdm.auto import tqdm
        except ImportError:
            pass
        else:
            with tqdm(total=total, unit="ray", unit_scale=True) as bar:
                yield bar.update
            return
    yield lambda _: None
