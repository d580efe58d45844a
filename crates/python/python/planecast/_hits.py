"""The results of `Scene.nearest` and `Scene.all`."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arguments import Array, Shape

#: Twin of `Record` in `record.rs`.
RECORD = np.dtype(
    {
        "names": ["t", "shape", "primitive", "uv", "hit", "front"],
        "formats": ["f4", "u4", "u4", "(2,)f4", "?", "?"],
        "itemsize": 28,
    }
)
WORDS = RECORD.itemsize // 4


class Unsettled(NamedTuple):
    """What a hit's points are worked out from, when they are first read."""

    #: The scene as it was.
    snapshot: _core.Snapshot
    #: Where each `t` puts its hit, in the snapshot's own words.
    rough: Array


class Hits:
    """What rays met, as arrays in the rays' shape.

    `hit`, `front`, `t`, `shape`, `primitive` and `uv` are strided views of the memory that the
    engine wrote, so each keeps all of it alive. Copy one to keep it alone. `point` and `spawn`
    are worked out when first read, so the hits keep alive the scene as it was.
    """

    _points: Array | None = None
    _spawns: Array | None = None
    _unsettled: Unsettled | None = None

    def __init__(
        self,
        shape: Shape,
        words: NDArray[np.uint32],
        unsettled: Unsettled,
        normals: Array | None,
    ) -> None:
        self._shape, self._words, self._normals = shape, words, normals
        self._unsettled = unsettled

    def _locate(self, name: str) -> Array:
        # In this order, since another thread may settle the hits meanwhile.
        unsettled, points = self._unsettled, getattr(self, name)
        if points is None:
            if unsettled is None:
                raise AttributeError("these hits were pickled without `spawn`; cast them again")
            snapshot, rough = unsettled
            hits = self._words.reshape(-1, WORDS), rough.reshape(-1, snapshot.rough_words)
            is_double = name != "_normals" and snapshot.has_double_points
            points = np.empty((len(hits[0]), 3), np.float64 if is_double else np.float32)
            if name == "_normals":
                snapshot.normals(hits, points)
            else:
                snapshot.points(hits, name == "_spawns", points)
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
    ) -> None:
        super().__init__((len(words),), words, unsettled, normals)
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
        return np.repeat(np.arange(self._truncated.size, dtype=np.int64), np.diff(self._offsets))

    def __len__(self) -> int:
        """The number of hits."""
        return len(self._words)

    def __bool__(self) -> bool:
        return len(self) > 0

    def __repr__(self) -> str:
        return f"<planecast.HitLists: {len(self._words)} hits of {self._truncated.size} rays>"
