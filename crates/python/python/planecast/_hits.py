"""The results of `Scene.nearest`, `all`, `closest` and `overlaps`."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core, _memory
from ._arguments import Array, Shape
from ._camera import Camera
from ._rays import Block, Kind

#: Twin of `Record` in `record.rs`.
RECORD = np.dtype(
    {
        "names": ["t", "shape", "primitive", "uv", "hit", "front"],
        "formats": ["f4", "u4", "u4", "(2,)f4", "?", "?"],
        "itemsize": 28,
    }
)
WORDS = RECORD.itemsize // 4
#: Each block's place among the hits, and its rays.
Trails = list[tuple[slice, _core.Trail]]
#: A camera, any screen points, and the scene's `threads`. Pickles hold it.
View = tuple[Camera, Array | None, int | None]


class Unsettled(NamedTuple):
    """What a hit's points are worked out from, when they are first read."""

    #: The scene as it was.
    snapshot: _core.Snapshot
    #: Where each `t` puts its hit, in the snapshot's own words. A camera or a fan has no need.
    rough: Array | Trails

    def parts(self) -> list[tuple[slice, Array | _core.Trail]]:
        if isinstance(self.rough, list):
            return [*self.rough]
        return [(slice(None), self.rough.reshape(-1, self.snapshot.rough_words))]


class Hits:
    """What rays met, as arrays in the rays' shape.

    `hit`, `front`, `t`, `shape`, `primitive` and `uv` are strided views of the memory that the
    engine wrote, so each keeps all of it alive. Copy one to keep it alone. `point` and `spawn`
    are worked out when first read, so the hits keep alive the scene as it was.
    """

    _points: Array | None = None
    _spawns: Array | None = None
    _depths: Array | None = None
    _unsettled: Unsettled | None = None
    _view: View | None = None

    def __init__(
        self,
        shape: Shape,
        words: NDArray[np.uint32],
        unsettled: Unsettled,
        normals: Array | None,
        view: View | None = None,
    ) -> None:
        self._shape, self._words, self._normals = shape, words, normals
        self._unsettled, self._view = unsettled, view

    def _locate(self, name: str) -> Array:
        # In this order, since another thread may settle the hits meanwhile.
        unsettled, points = self._unsettled, getattr(self, name)
        if points is None:
            if unsettled is None:
                raise AttributeError("these hits were pickled without `spawn`; cast them again")
            snapshot, words = unsettled.snapshot, self._words.reshape(-1, WORDS)
            is_double = name != "_normals" and snapshot.has_double_points
            _memory.check_fits(len(words), 24 if is_double else 12)
            points = np.empty((len(words), 3), np.float64 if is_double else np.float32)
            for place, whence in unsettled.parts():
                if name == "_normals":
                    snapshot.normals((words[place], whence), points[place])
                else:
                    snapshot.points((words[place], whence), name == "_spawns", points[place])
            setattr(self, name, points)
        return np.reshape(points, (*self._shape, 3))

    def _settle(self) -> None:
        """Works out all that needs the scene, and lets go of that."""
        if self._unsettled is not None:
            _ = self.point, self.spawn, self.normal
            self._unsettled = None

    def _field(self, name: str) -> Array:
        return self._words.view(RECORD).reshape(self._shape)[name]

    @property
    def hit(self) -> NDArray[np.bool_]:
        """Whether the ray hit anything."""
        return self._field("hit")

    @property
    def front(self) -> NDArray[np.bool_]:
        """Whether it met the front face. False for a miss."""
        return self._field("front")

    @property
    def t(self) -> NDArray[np.float32]:
        """How far along the ray the hit is, in lengths of its direction. Infinite for a miss."""
        return self._field("t")

    @property
    def shape(self) -> NDArray[np.uint32]:
        """The id of the shape that was hit. 0xFFFFFFFF for a miss."""
        return self._field("shape")

    @property
    def primitive(self) -> NDArray[np.uint32]:
        """The index of the triangle, or of a box's face, and otherwise 0. 0xFFFFFFFF for a miss."""
        return self._field("primitive")

    @property
    def uv(self) -> NDArray[np.float32]:
        """The weights of a triangle's second and third vertex, or the point on a rectangle.

        Its last axis has length 2. Zero for other shapes, and for a miss.
        """
        return self._field("uv")

    @property
    def point(self) -> NDArray[np.floating[Any]]:
        """Where the hit is in the world, along a last axis of 3. NaN for a miss.

        It lies on the surface, so a ray can leave from it and `blocked` can end at it. It is
        float32 if the origins were and the scene lies near zero, and otherwise float64.
        """
        return self._locate("_points")

    @property
    def spawn(self) -> NDArray[np.floating[Any]]:
        """`point`, moved just to the side that the ray came from, and clear of a corner's walls.

        Bounce rays from here. From `point`, a ray that heads into the surface passes through it.
        """
        return self._locate("_spawns")

    @property
    def normal(self) -> NDArray[np.float32]:
        """The unit normal of the front face, along a last axis of 3. Zero for a miss.

        After a large cast it is worked out when first read, from the scene as it was then.
        """
        return self._locate("_normals")

    @property
    def depth(self) -> NDArray[np.float32]:
        """For a camera, how far the hit is from the eye along its axis. Infinite for a miss.

        That is what a depth image holds. Other rays have none, and raise `AttributeError`.
        """
        if self._view is None:
            raise AttributeError("`depth` is only for the hits of a camera; read `t`, or cast one")
        if self._depths is None:
            (camera, points, threads), (count, rays) = self._view, self._rays()
            kind: Kind = "pixels" if points is None else "points"
            block, t = Block(kind, 0, count, points, camera=camera._native()), self.t.reshape(-1)
            _memory.check_fits(len(t), 4)
            depths = np.empty(len(t), np.float32)
            _core.depths(block, rays, t, threads, depths)
            self._depths = depths.reshape(self._shape)
        return self._depths

    def _rays(self) -> tuple[int, NDArray[np.int64] | None]:
        """How many rays there were, and which each hit is of, unless each has one."""
        return self.hit.size, None

    def __bool__(self) -> bool:
        """Whether a lone ray hit. For more, NumPy asks for `hit.any()` or `hit.all()`."""
        return bool(self.hit)

    def __getstate__(self) -> dict[str, Any]:
        self._settle()
        return vars(self)

    def __repr__(self) -> str:
        return f"<planecast.Hits: {np.count_nonzero(self.hit)} of {self.hit.size} rays hit>"


class HitLists(Hits):
    """Every hit of every ray, as flat arrays: ray after ray, and each ray's by `t`.

    Rays are numbered as `ravel` would, so `np.unravel_index` gives their places.
    """

    def __init__(
        self,
        words: NDArray[np.uint32],
        unsettled: Unsettled,
        normals: Array | None,
        offsets: NDArray[np.int64],
        truncated: NDArray[np.bool_],
        view: View | None,
    ) -> None:
        super().__init__((len(words),), words, unsettled, normals, view)
        self._offsets, self._truncated = offsets, truncated

    @property
    def offsets(self) -> NDArray[np.int64]:
        """Ray `i`'s hits are those from `offsets[i]` up to `offsets[i + 1]`."""
        return self._offsets

    @property
    def truncated(self) -> NDArray[np.bool_]:
        """For each ray, in the rays' shape, whether `max_hits` cut its list short."""
        return self._truncated

    @cached_property
    def ray(self) -> NDArray[np.int64]:
        """For each hit, the number of its ray."""
        _memory.check_fits(len(self._words) + 2 * self._truncated.size, 8)
        return np.repeat(np.arange(self._truncated.size, dtype=np.int64), np.diff(self._offsets))

    def _rays(self) -> tuple[int, NDArray[np.int64] | None]:
        return self._truncated.size, self.ray

    def __len__(self) -> int:
        """The number of hits."""
        return len(self._words)

    def __bool__(self) -> bool:
        return len(self) > 0

    def __repr__(self) -> str:
        return f"<planecast.HitLists: {len(self._words)} hits of {self._truncated.size} rays>"


class ClosestPoints(Hits):
    """What `Scene.closest` found, as arrays in the points' shape. The fields are those of `Hits`.

    `normal` is that of the surface's front, and `front` is whether the point lies on that side.
    """

    @property
    def distance(self) -> NDArray[np.float32]:
        """How far the closest point is. Infinite where none was found."""
        return self.t

    def __repr__(self) -> str:
        found = np.count_nonzero(self.hit)
        return f"<planecast.ClosestPoints: found for {found} of {self.hit.size} points>"


class Overlaps(HitLists):
    """What `Scene.overlaps` found, as flat arrays: point after point, and each one's nearest first.

    Point `i`'s are those from `offsets[i]` up to `offsets[i + 1]`, and `ray` gives each its `i`.
    `point` is where the shape's surface is closest.
    """

    @property
    def distance(self) -> NDArray[np.float32]:
        """How far the shape is. It is 0 from within a sphere, a capsule or a box."""
        return self.t

    def __repr__(self) -> str:
        return f"<planecast.Overlaps: {len(self)} of {self._truncated.size} points>"
