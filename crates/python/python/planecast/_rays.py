"""A cast's arguments, broadcast together and given to the engine a block at a time."""

from math import prod
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _filters, _memory
from ._arguments import Array, Shape, broadcast, float_rows, vectors
from ._camera import Camera, ScreenPoints
from ._pacing import Box

Kind = Literal["zip", "fan", "segments", "positions", "points", "pixels"]
Origins = ArrayLike | Camera | ScreenPoints

#: With fewer, a fan costs more to set up than its rays cost to make.
FEWEST_ORIGINS, FEWEST_DIRECTIONS = 4, 16
#: Beyond this NumPy cannot even make views.
MOST_RAYS = 2**56


class Block(NamedTuple):
    """Twin of `Block` in `block.rs`."""

    kind: Kind
    start: int
    size: int
    first: Array | None
    second: Array | None
    filters: NDArray[np.uint32] | None
    camera: _core.Camera | None
    weights: NDArray[np.float32] | None = None

    @property
    def place(self) -> slice:
        """Where its results go among those of all rays."""
        return slice(self.start, self.start + self.size)


class Source(NamedTuple):
    """What rays are made from."""

    kind: Kind
    #: Up to two arrays of vectors, by their arguments' names.
    vectors: dict[str, Array]
    camera: Camera | None = None

    @classmethod
    def of(cls, origins: Origins, directions: ArrayLike | None) -> "Source":
        if not isinstance(origins, (Camera, ScreenPoints)):
            if directions is None:
                raise TypeError("`directions` is missing; only a camera's rays need none")
            starts, headings = vectors("origins", origins), vectors("directions", directions)
            return cls("zip", {"origins": starts, "directions": headings})
        if directions is not None:
            raise TypeError("`directions` cannot go with a camera; pass `camera.points(xy)` alone")
        if isinstance(origins, Camera):
            return cls("pixels", {}, origins)
        return cls("points", {"points": origins._points}, origins._camera)

    @property
    def is_single(self) -> bool:
        return self.kind == "zip" and self.vectors["origins"].dtype.char == "f"


class Rays:
    """Views of every argument in the whole cast's shape. Only blocks are ever copied."""

    def __init__(
        self,
        source: Source,
        filters: dict[str, Array],
        other_shapes: dict[str, Shape] | None = None,
    ) -> None:
        shapes = {name: array.shape[:-1] for name, array in source.vectors.items()}
        self._camera = None if source.camera is None else source.camera._native()
        if source.kind == "pixels" and self._camera is not None:
            shapes["camera"] = self._camera.shape
        if filters or other_shapes:
            shapes |= {name: array.shape for name, array in filters.items()} | (other_shapes or {})
        self.shape, *others = set(shapes.values())
        self.kind, self._vectors, self._filters = source.kind, [*source.vectors.values()], filters
        if others:
            self.shape = broadcast(shapes)
            self._broadcast()
        if shapes.get("camera", self.shape) != self.shape:
            found = " and ".join(f"`{name}`" for name in shapes if name != "camera")
            raise ValueError(f"{found} must broadcast to the camera's shape, {shapes['camera']}")
        self.size = prod(self.shape)
        #: For a fan, the number of leading axes that belong to its origins.
        self._fan_axes = (
            self._find_fan() if self.size >= FEWEST_ORIGINS * FEWEST_DIRECTIONS else None
        )

    def _broadcast(self) -> None:
        if prod(self.shape) > MOST_RAYS:
            _memory.check_fits(prod(self.shape), 1)
        self._vectors = [np.broadcast_to(it, self.shape + it.shape[-1:]) for it in self._vectors]
        self._filters = {key: np.broadcast_to(it, self.shape) for key, it in self._filters.items()}

    def _find_fan(self) -> int | None:
        for axes in range(1, len(self.shape)):
            if prod(self.shape[:axes]) >= FEWEST_ORIGINS and self._is_fan(axes):
                return axes
        return None

    def _is_fan(self, axes: int, *of_directions: Array) -> bool:
        """Whether origins and filters vary only on the first `axes`, and directions after them."""
        if self.kind != "zip" or prod(self.shape[axes:]) < FEWEST_DIRECTIONS:
            return False
        origins, directions = self._vectors
        of_origins = (origins, *self._filters.values())
        return not any(
            array.strides[axis] != 0 and length > 1
            for axis, length in enumerate(self.shape)
            for array in ((directions, *of_directions) if axis < axes else of_origins)
        )

    def move_to_end(self, axis: int) -> None:
        """Makes `axis` the last. Pixels cannot be taken in another order."""
        last = len(self.shape) - 1
        self._vectors = [np.moveaxis(it, axis, last) for it in self._vectors]
        self._filters = {key: np.moveaxis(it, axis, last) for key, it in self._filters.items()}
        self.shape = (*self.shape[:axis], *self.shape[axis + 1 :], self.shape[axis])
        self._fan_axes = self._find_fan()

    def fan_out_last_axis(self, weights: Array) -> bool:
        """Makes each block a fan whose directions lie along the last axis alone, if that can be."""
        is_fan = self._is_fan(len(self.shape) - 1, weights)
        if is_fan:
            self._fan_axes = len(self.shape) - 1
        return is_fan

    def block(self, start: int, size: int, box: Box) -> Block:
        kind, arrays, filters = self.kind, self._vectors, self._filters
        if box:
            arrays = [array[box] for array in arrays]
            filters = {name: array[box] for name, array in filters.items()}
        if (axes := self._fan_axes) is not None:
            of_origins = (slice(None),) * axes + (0,) * (len(self.shape) - axes)
            kind, arrays = "fan", [arrays[0][of_origins], arrays[1][(0,) * axes]]
            filters = {name: array[of_origins] for name, array in filters.items()}
        first, second, *_ = *map(float_rows, arrays), None, None
        packed = _filters.pack(filters) if filters else None
        return Block(kind, start, size, first, second, packed, self._camera)
