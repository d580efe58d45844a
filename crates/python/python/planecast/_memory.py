"""Refuses arrays that cannot fit. Linux would grant their memory, and then kill the process."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core

#: Less than this is not worth a check.
LITTLE = 2**20


def check(needed: int, what: str, remedy: str) -> None:
    if needed > LITTLE:
        _core.check_memory(min(needed, 2**127), what, remedy)


def check_fits(count: int, bytes_each: int) -> None:
    """For the results of a cast."""
    if count * bytes_each > LITTLE:
        remedy = "cast fewer rays at once, or have `any` sum them by `sum_axis`"
        check(count * bytes_each, f"{count:,} results", remedy)


def check_copy(array: NDArray[Any], bytes_each: int) -> None:
    """For work that takes so much for each number. A broadcast array may stand for any amount."""
    if array.size * bytes_each > LITTLE:
        what = f"a copy of an array of shape {array.shape}"
        check(array.size * bytes_each, what, "pass a part of it at a time")


def packed(array: NDArray[Any], dtype: DTypeLike) -> NDArray[Any]:
    """It as an aligned array of `dtype` in C's order, copied only if it must be."""
    if array.dtype == dtype and array.flags.c_contiguous and array.flags.aligned:
        return array
    check_copy(array, np.dtype(dtype).itemsize)
    return array.astype(dtype, order="C")
