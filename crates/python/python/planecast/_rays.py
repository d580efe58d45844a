"""A cast's arguments, broadcast together and given to the engine a block at a time."""

from collections.abc import Container
from math import prod
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _filters, _memory
from ._arguments import Array, Shape, broadcast, float_rows, own_floats, vectors
from ._camera import Camera, ScreenPoints
from ._directions import MOST_KEPT, Directions, Recent
from ._fan import Fan
from ._grid import Grid
from ._pacing import TILE, Box, Pace

Kind = Literal["zip", "fan", "segments", "segment grid", "positions", "cells", "points", "pixels"]
Origins = ArrayLike | Fan | Camera | ScreenPoints
Points = ArrayLike | Grid

#: With fewer, a broadcast costs more to look into than its rays cost to make.
FEWEST_RAYS = 64
FEWEST_DIRECTIONS = 2
#: With fewer, sorting directions for one call takes longer than it saves.
FEWEST_ORIGINS = 4
#: With fewer, a fan's origins take more memory than its hits' rough points would.
FEWEST_TRACED_DIRECTIONS = 12
#: In a block, each is stored in 48 bytes and more.
MOST_ORIGINS = 2**19
#: Beyond this NumPy cannot even make views.
MOST_RAYS = 2**56


class Block(NamedTuple):
    """Twin of `Block` in `block.rs`."""

    kind: Kind
    start: int
    size: int
    first: Array | None = None
    second: Array | None = None
    filters: NDArray[np.uint32] | None = None
    camera: _core.Camera | None = None
    directions: _core.Directions | None = None
    turns: NDArray[np.float32] | None = None
    cells: _core.Grid | None = None

    @property
    def place(self) -> slice:
        """Where its results go among those of all rays."""
        return slice(self.start, self.start + self.size)


class Source(NamedTuple):
    """What rays are made from."""

    kind: Kind
    #: Up to two arrays of vectors, by their arguments' names, and then any turns of a fan.
    vectors: dict[str, Array]
    camera: Camera | None = None
    fan: Fan | None = None
    cells: Grid | None = None

    @classmethod
    def of(cls, origins: Origins, directions: ArrayLike | None) -> "Source":
        if not isinstance(origins, (Fan, Camera, ScreenPoints)):
            if directions is None:
                raise TypeError("`directions` is missing; only a fan or a camera needs none")
            starts, headings = vectors("origins", origins), vectors("directions", directions)
            return cls("zip", {"origins": starts, "directions": headings})
        if isinstance(origins, Fan):
            if directions is not None:
                raise TypeError("`directions` cannot go with a fan; name the arguments after it")
            return cls("zip", origins._vectors(), fan=origins)
        if directions is not None:
            raise TypeError("`directions` cannot go with a camera; pass `camera.points(xy)` alone")
        if isinstance(origins, Camera):
            return cls("pixels", {}, origins)
        return cls("points", {"points": origins._points}, origins._camera)

    @classmethod
    def at(cls, points: Points) -> "Source":
        if isinstance(points, Grid):
            return cls("cells", {}, cells=points)
        return cls("positions", {"points": vectors("points", points)})

    @property
    def is_points(self) -> bool:
        return self.kind in ("positions", "cells")

    @property
    def is_single(self) -> bool:
        name = "points" if self.kind == "positions" else "origins"
        return name in self.vectors and self.vectors[name].dtype.char == "f"


class Rays:
    """Views of every argument in the whole cast's shape. Only blocks are ever copied.

    They are a *grid* if their starts vary only on the first axes, and their directions or ends only
    on the others. A block then holds each of those once.
    """

    def __init__(
        self,
        source: Source,
        filters: dict[str, Array],
        other_shapes: dict[str, Shape] | None = None,
        recent: Recent | None = None,
    ) -> None:
        if source.fan is not None:
            filters = {name: source.fan._aligned(name, it) for name, it in filters.items()}
        shapes = {name: array.shape[:-1] for name, array in source.vectors.items()}
        self.camera = source.camera
        self._camera = None if source.camera is None else source.camera._native()
        if source.kind == "pixels" and self._camera is not None:
            shapes["camera"] = self._camera.shape
        self._cells = None if source.cells is None else source.cells._native()
        if source.cells is not None:
            shapes["grid"] = source.cells.shape
        if filters or other_shapes:
            shapes |= {name: array.shape for name, array in filters.items()} | (other_shapes or {})
        self.shape, *others = set(shapes.values())
        self.kind, self._vectors, self._filters = source.kind, [*source.vectors.values()], filters
        if others:
            self.shape = broadcast(shapes)
            self._broadcast()
        for made in ("camera", "grid"):
            if shapes.get(made, self.shape) != self.shape:
                found = " and ".join(f"`{name}`" for name in shapes if name != made)
                raise ValueError(f"{found} must broadcast to the {made}'s shape, {shapes[made]}")
        self.size, self._recent = prod(self.shape), recent or Recent()
        #: For a grid, the number of leading axes that belong to its starts.
        self._grid_axes: int | None = None
        #: A fan's, unless they are too many to keep.
        self._directions: Directions | None = None
        if source.fan is not None and self.size > 0 and self._is_fan_of(source.fan):
            self._grid_axes = source.fan._origin_axes
            self._directions = source.fan._directions if self._width <= MOST_KEPT else None
        elif self.size >= FEWEST_RAYS and self.kind in ("zip", "segments"):
            self._find_grid()

    def _broadcast(self) -> None:
        if prod(self.shape) > MOST_RAYS:
            _memory.check_fits(prod(self.shape), 1)
        self._vectors = [np.broadcast_to(it, self.shape + it.shape[-1:]) for it in self._vectors]
        self._filters = {key: np.broadcast_to(it, self.shape) for key, it in self._filters.items()}

    def _is_fan_of(self, fan: Fan) -> bool:
        """It is not if a filter varies with the direction."""
        return self._is_grid(range(fan._origin_axes, len(self.shape)))

    def _is_grid(self, across: Container[int], *of_directions: Array) -> bool:
        """Whether directions or ends vary only on the axes `across`, and starts on the others."""
        starts, directions, *turns = self._vectors
        of_origins = (starts, *turns, *(self._filters.values() if self.kind == "zip" else ()))
        return not any(
            array.strides[axis] != 0 and length > 1
            for axis, length in enumerate(self.shape)
            for array in (of_origins if axis in across else (directions, *of_directions))
        )

    def _find_grid(self) -> None:
        for axes in reversed(range(len(self.shape))):
            width = prod(self.shape[axes:])
            if width >= FEWEST_DIRECTIONS and self._is_grid(range(axes, len(self.shape))):
                return self._make_grid(axes, self.size >= FEWEST_ORIGINS * width)

    def _make_grid(self, axes: int, is_needed: bool) -> None:
        self._directions = None
        if self.kind == "zip" and prod(self.shape[axes:]) <= MOST_KEPT:
            rows = self._vectors[1][(0,) * axes]
            self._directions = self._recent.find(float_rows(rows), is_needed)
        if is_needed or self.kind == "segments" or self._directions is not None:
            self._grid_axes = axes

    def fan_along(self, axis: int, *weights: Array) -> bool:
        """Makes them a fan whose directions lie along `axis`, as the last one, if that can be."""
        last, width = len(self.shape) - 1, self.shape[axis]
        if self.kind != "zip" or self.size == 0 or width < FEWEST_DIRECTIONS:
            return False
        if not self._is_grid([axis], *weights):
            return False
        if (axis, self._grid_axes) != (last, last):
            self._vectors = [np.moveaxis(it, axis, last) for it in self._vectors]
            self._filters = {key: np.moveaxis(it, axis, last) for key, it in self._filters.items()}
            self.shape = (*self.shape[:axis], *self.shape[axis + 1 :], width)
            self._make_grid(last, True)
        return True

    @property
    def _width(self) -> int:
        """The rays from each start of a grid, and otherwise 1."""
        return 1 if self._grid_axes is None else prod(self.shape[self._grid_axes :])

    @property
    def are_traced(self) -> bool:
        """Whether what makes a block is so small that its hits can keep it."""
        is_wide_fan = self._directions is not None and self._width >= FEWEST_TRACED_DIRECTIONS
        return is_wide_fan or self.kind in ("pixels", "cells")

    def screen_points(self) -> Array | None:
        """A copy of them, if that is what the rays are made from."""
        return own_floats(self._vectors[0]).reshape(-1, 2) if self.kind == "points" else None

    def whole(self, pace: Pace) -> Pace:
        """`pace`, with no block that cuts a row of a grid or a band of pixels."""
        unit = TILE * self.shape[1] if self.kind == "pixels" else self._width
        is_too_wide = self._width > MOST_KEPT
        return pace if is_too_wide else pace._replace(least=max(pace.least, unit))

    def quick(self, pace: Pace, most: int) -> Pace:
        """`pace` for rays that the engine takes together, so fast that each block's cost shows.

        A block of rays that are not stored may have up to `most`.
        """
        if self._directions is not None:
            most = max(pace.most, min(most, MOST_ORIGINS * self._width))
        elif self.kind not in ("pixels", "cells") or self._filters:
            most = pace.most
        is_quick = self._grid_axes is not None or self.kind in ("pixels", "cells")
        return pace._replace(first=min(most, pace.quick_first), most=most) if is_quick else pace

    def block(
        self, start: int, size: int, box: Box, weights: NDArray[np.float32] | None = None
    ) -> Block:
        """`weights` are those of a fan's directions."""
        kind, arrays, filters, directions = self.kind, self._vectors, self._filters, None
        if box:
            arrays = [array[box] for array in arrays]
            filters = {name: array[box] for name, array in filters.items()}
        if (axes := self._grid_axes) is not None:
            of_origins = (slice(None),) * axes + (0,) * (len(self.shape) - axes)
            across, arrays = arrays[1][(0,) * axes], [it[of_origins] for it in arrays]
            if kind == "segments":
                kind, arrays[1] = "segment grid", across
            else:
                directions = (self._directions or Directions(float_rows(across))).native(weights)
                kind, filters = "fan", {name: it[of_origins] for name, it in filters.items()}
        first = float_rows(arrays[0]) if arrays else None
        second = float_rows(arrays[1]) if len(arrays) > 1 and directions is None else None
        turns = np.ascontiguousarray(float_rows(arrays[2])) if len(arrays) > 2 else None
        packed = _filters.pack(filters) if filters else None
        made = self._camera, directions, turns, self._cells
        return Block(kind, start, size, first, second, packed, *made)
