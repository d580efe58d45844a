"""Fans: every origin with every direction."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core, _memory
from ._arguments import Array, Shape, own_floats, vectors
from ._directions import Directions

#: The floats of the engine's `FanOrigin`.
TURN = 12


class Fan:
    """Every origin with every direction, as for a lidar or a sky. The rays are never stored.

    Pass it to a query in place of origins and directions. The results have shape (N, M), and an
    `ignore`, `mask`, `t_min` or `t_max` of shape (N,) goes with the origins.

    Args:
        origins: Points of shape (N, 3).
        directions: Vectors of shape (M, 3), used as given. `t` counts their lengths.
        normals: Each origin's directions take the shortest turn from +z to its normal.
        rotations: Or they are turned by its quaternion (x, y, z, w).

    Origins broadcast with their normals or rotations, which may have any length but zero. Origins
    and directions may each have more axes or fewer, and the results have those of both in turn.
    All are copied. Keep a fan, or make the next one with `at`, and its directions are prepared
    only once.

    >>> import planecast as pc
    >>> scene = pc.Scene()
    >>> ground = scene.add_plane([0, 0, 1, 0])
    >>> lidar = pc.Fan([[0, 0, 1], [0, 0, 2]], [[0, 0, -1], [0, 0, 1]])
    >>> scene.ranges(lidar, t_max=[9, 1]).tolist()
    [[1.0, inf], [inf, inf]]
    >>> scene.ranges(lidar.at([[0, 0, 3]], rotations=[1, 0, 0, 0])).tolist()
    [[inf, 3.0]]
    """

    def __init__(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        normals: ArrayLike | None = None,
        rotations: ArrayLike | None = None,
    ) -> None:
        self._headings = own_floats(vectors("directions", directions))
        self._directions = Directions(self._headings.reshape(-1, 3))
        self._place(origins, normals, rotations)

    def _place(
        self, origins: ArrayLike, normals: ArrayLike | None, rotations: ArrayLike | None
    ) -> None:
        self._origins = own_floats(vectors("origins", origins))
        #: The normals or the rotations, by their argument's name.
        self._facing: dict[str, Array] = {}
        self._turns: Array | None = None
        if normals is not None and rotations is not None:
            raise ValueError("`normals` cannot go with `rotations`; pass one of them")
        for name, value, width in ("normals", normals, 3), ("rotations", rotations, 4):
            if value is not None:
                self._turn(name, vectors(name, value, width))

    def _turn(self, name: str, given: Array, role: str | None = None) -> None:
        """With the `role` "sensors", a normal may be zero."""
        try:
            shape = np.broadcast_shapes(self._origins.shape[:-1], given.shape[:-1])
        except ValueError:
            wanted = (*self._origins.shape[:-1], given.shape[-1])
            problem = f"has shape {given.shape}; use {wanted}, which is one for each origin"
            raise ValueError(f"`{name}` {problem}") from None
        _memory.check_copy(given, 4 + 4 * TURN // 3)
        with np.errstate(over="ignore"):
            rounded = given.astype(np.float32, order="C")
        turns = np.empty((*given.shape[:-1], TURN), np.float32)
        _core.turns(role or name, rounded.reshape(-1, given.shape[-1]), turns.reshape(-1, TURN))
        self._origins, self._facing[name], self._turns = (
            np.broadcast_to(it, (*shape, it.shape[-1])) for it in (self._origins, rounded, turns)
        )

    def at(
        self,
        origins: ArrayLike,
        normals: ArrayLike | None = None,
        rotations: ArrayLike | None = None,
    ) -> "Fan":
        """A fan of the same directions from other origins, which are turned only as given here.

        The two share all that has been prepared of the directions, on a GPU too.
        """
        fan = object.__new__(type(self))
        vars(fan).update(vars(self))
        fan._place(origins, normals, rotations)
        return fan

    @property
    def shape(self) -> Shape:
        """That of its results."""
        return self._origins.shape[:-1] + self._headings.shape[:-1]

    @property
    def _origin_axes(self) -> int:
        return self._origins.ndim - 1

    def _part(self, rows: slice) -> "Fan":
        return self.at(self._origins[rows], **{key: it[rows] for key, it in self._facing.items()})

    def _vectors(self) -> dict[str, Array]:
        """Its origins, its directions and any turns, as arrays that broadcast."""
        spread = (..., *[None] * (self._headings.ndim - 1), slice(None))
        turns = {} if self._turns is None else {"turns": self._turns[spread]}
        return {"origins": self._origins[spread], "directions": self._headings, **turns}

    def _aligned(self, name: str, array: Array, own_axes: int = 0) -> Array:
        """An argument that is given for each origin or each ray, with the axes of the results."""
        axes, shape = self._origin_axes, self.shape
        given, own = array.shape[: array.ndim - own_axes], array.shape[array.ndim - own_axes :]
        aligned = given
        if len(given) <= axes:
            aligned = (1,) * (axes - len(given)) + given + (1,) * (len(shape) - axes)
        if len(aligned) != len(shape) or any(
            it not in (1, length) for it, length in zip(aligned, shape, strict=True)
        ):
            raise ValueError(
                f"`{name}` has shape {array.shape}; with this fan use {shape[:axes] + own} for one "
                f"with each origin, or {(1,) * axes + shape[axes:] + own} with each direction"
            )
        return array.reshape(aligned + own)

    def __reduce__(self) -> tuple[Any, ...]:
        facing = map(self._facing.get, ("normals", "rotations"))
        return Fan, (self._origins, self._headings, *facing)

    def __repr__(self) -> str:
        return f"<planecast.Fan of shape {self.shape}>"
