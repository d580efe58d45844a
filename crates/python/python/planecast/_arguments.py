"""Checks of what users pass. Each error names the argument."""

import operator
import warnings
from collections.abc import Mapping
from itertools import zip_longest
from typing import Any, Literal, SupportsIndex, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _memory

Array = NDArray[Any]
Shape = tuple[int, ...]
Backend = Literal["auto", "cpu", "gpu"]

ALL_LAYERS = 0xFFFFFFFF
NO_SHAPE = 0xFFFFFFFF


def numbers(name: str, value: object, whole: bool = False) -> Array:
    """`value` as an array of real or whole numbers. An array is not copied, unless it is masked."""
    if isinstance(value, np.ma.MaskedArray) and np.ma.is_masked(value):
        if whole:
            raise ValueError(f"`{name}` has masked items; fill them, or leave them out")
        array = _as_floats(numbers(name, value.data), copy=True)
        array[value.mask] = np.nan
        return array
    try:
        array = np.asarray(value)
    except (TypeError, ValueError) as error:
        raise ValueError(f"`{name}` is no array of numbers: {error}") from None
    if array.dtype.kind in ("iu" if whole else "fiu"):
        return array
    if array.size == 0:
        return np.empty(array.shape, np.int64)
    found = f"{value!r:.40}" if array.ndim == 0 else f"an array of {array.dtype}"
    raise TypeError(f"`{name}` is {found}; use {'integers' if whole else 'real numbers'}")


def _as_floats(array: Array, copy: bool) -> Array:
    """Small integers stay exact in float32, at half the memory."""
    floats = np.float32 if np.can_cast(array.dtype, np.float32) else np.float64
    if not copy and array.dtype == floats and array.flags.aligned:
        return array
    _memory.check_copy(array, floats().itemsize)
    return array.astype(floats)


def unrepeated(array: Array) -> Array:
    """It without the repeats of a broadcast, which could take hours to search."""
    if 0 not in array.strides:
        return array
    return array[tuple(slice(None if stride else 1) for stride in array.strides)]


def extremes(integers: Array) -> tuple[int, int]:
    """The least and the greatest of them and 0."""
    distinct = unrepeated(integers)
    return int(distinct.min(initial=0)), int(distinct.max(initial=0))


def vectors(name: str, value: object, width: int = 3, whole: bool = False) -> Array:
    """An array of shape (..., width)."""
    array = numbers(name, value, whole)
    if array.shape[-1:] == (width,):
        return array
    if array.shape == (0,):
        return array.reshape(0, width)
    raise ValueError(f"`{name}` has shape {array.shape}; its last axis must have length {width}")


def table(name: str, value: object, whole: bool = False) -> Array:
    """An array of shape (n, 3)."""
    array = vectors(name, value, 3, whole)
    if array.ndim != 2:
        raise ValueError(f"`{name}` has shape {array.shape}; use shape (n, 3)")
    return array


def grid(name: str, value: object) -> Array:
    """An array of shape (rows, columns) that `_core` can read."""
    array = numbers(name, value)
    if array.ndim != 2:
        problem = f"has shape {array.shape}; use one band, of shape (rows, columns)"
        raise ValueError(f"`{name}` {problem}")
    return _as_floats(array, copy=False)


def exactly(name: str, value: object, *shape: int) -> NDArray[np.float64]:
    """A small array of one shape, or with none given a number."""
    array = numbers(name, value)
    if array.shape != shape:
        wanted = f"shape {shape}" if shape else "one number"
        raise ValueError(f"`{name}` has shape {array.shape}; use {wanted}")
    if shape and array.dtype.char == "f":
        largest = float(np.abs(array).max(initial=0, where=np.isfinite(array)))
        if doubt := _core.doubt_of_single(f"the numbers of `{name}`", largest):
            warnings.warn(doubt, RuntimeWarning, stacklevel=4)
    return array.astype(np.float64)


def finite(name: str, value: object, *shape: int) -> NDArray[np.float64]:
    array = exactly(name, value, *shape)
    if not np.isfinite(array).all():
        raise ValueError(f"`{name}` is {array.tolist()}; use finite numbers")
    return array


def columns(name: str, matrix: ArrayLike | None) -> list[float] | None:
    """A 4 × 4 matrix in the engine's order."""
    return None if matrix is None else exactly(name, matrix, 4, 4).T.ravel().tolist()


def many_columns(name: str, matrices: ArrayLike, count: int) -> NDArray[np.float64]:
    """So many of those, each as a row."""
    array = numbers(name, matrices)
    _memory.check_copy(array, 24)
    array = exactly(name, array.reshape(0, 4, 4) if array.shape == (0,) else array, count, 4, 4)
    return np.ascontiguousarray(array.swapaxes(1, 2)).reshape(-1, 16)


def integer(name: str, value: SupportsIndex, least: int, most: int) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"`{name}` is {value!r:.40}; use an integer") from None
    if not least <= number <= most:
        raise ValueError(f"`{name}` is {number}; use one from {least} to {most}")
    return number


def bits(name: str, value: SupportsIndex) -> int:
    """32 bits. They may come as a negative number, such as `~4`."""
    return integer(name, value, -(2**31), ALL_LAYERS) & ALL_LAYERS


def flag(name: str, value: object) -> bool:
    if not isinstance(value, (bool, np.bool_, int)):
        raise TypeError(f"`{name}` is {value!r:.40}; use True or False")
    return bool(value)


def check_backend(backend: Backend) -> Backend:
    if not isinstance(backend, str) or backend not in get_args(Backend):
        raise ValueError(f'`backend` is {backend!r:.40}; use "auto", "cpu" or "gpu"')
    return backend


def check_threads(threads: SupportsIndex | None) -> int | None:
    return None if threads is None else integer("threads", threads, 1, _core.MOST_THREADS)


def broadcast(shapes: Mapping[str, Shape]) -> Shape:
    """The shape of a cast whose arguments have these, without their vectors' own axis."""
    joint: list[int] = []
    for lengths in zip_longest(*map(reversed, shapes.values()), fillvalue=1):
        distinct = set(lengths) - {1} or {1}
        if len(distinct) > 1:
            found = ", ".join(f"`{name}` {shape}" for name, shape in shapes.items())
            raise ValueError(
                f"the rays' shapes do not broadcast: {found}; for each of the first with each of "
                f"the second, pass `{next(iter(shapes))}[:, None]`"
            )
        joint.insert(0, distinct.pop())
    return tuple(joint)


def float_rows(array: Array) -> Array:
    """Vectors as the two axes of native floats that `_core` reads, copied only if they must be."""
    if array.dtype.char not in "fd" or not (array.dtype.isnative and array.flags.aligned):
        array = _memory.packed(array, np.float64)
    return array.reshape(-1, array.shape[-1])


def own_floats(array: Array) -> Array:
    """A packed copy, as floats that `_core` reads."""
    floats = np.dtype(np.float32 if array.dtype == np.float32 else np.float64)
    _memory.check_copy(array, floats.itemsize)
    return array.astype(floats, order="C")
