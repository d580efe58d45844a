"""Scenes: making, editing, loading and pickling them."""

import os
import warnings
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import partial
from numbers import Integral
from typing import Any, Literal, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _memory, _pickles
from ._arguments import (
    NO_SHAPE,
    Backend,
    bits,
    check_backend,
    check_threads,
    columns,
    exactly,
    extremes,
    finite,
    flag,
    float_rows,
    grid,
    integer,
    many_columns,
    numbers,
    table,
)
from ._light import Light
from ._pacing import interruptibly
from ._proximity import Proximity

Origin = Literal["auto", "none"] | ArrayLike | None

#: A mesh of up to this many rows is built too soon for Ctrl-C to matter.
FEW_ROWS = 2**16


class FileTooLargeError(MemoryError, ValueError):
    """A file is past a limit, which may be the memory's or the format's."""


class Scene(Proximity, Light):
    """Shapes to cast rays at. Everything goes in and comes out in world coordinates.

    Args:
        origin: The point that is subtracted in float64 before anything is rounded to float32.
            "auto" takes one near each group of shapes that lies far away, as in map coordinates.
            "none" subtracts nothing.
        backend: "auto" uses a GPU where one is faster. "gpu" insists on one, and "cpu" opens none.
        threads: How many each call uses. The default is `OMP_NUM_THREADS`, or one for each core.

    Each `add_` method returns the new shape's id. Ids count from 0, and are never used again.
    A `transform` is an affine 4 × 4 matrix with the translation in its last column. `layers` are
    the bits that a query's `mask` tests, and of two hits at one `t` the larger `order` comes first.
    `transmittance` is the share of light that passes through, which only `exposure` heeds.

    Threads may cast and edit at once: a cast sees the scene as it was when the cast began. A scene
    can be copied, pickled, and used after a fork.
    """

    def __init__(
        self, origin: Origin = "auto", backend: Backend = "auto", threads: int | None = None
    ) -> None:
        self._backend, self._threads = check_backend(backend), check_threads(threads)
        self._native = _core.Scene(_position(origin), self._threads)

    def add_mesh(
        self,
        vertices: ArrayLike,
        faces: ArrayLike,
        transform: ArrayLike | None = None,
        layers: int = 1,
        order: int = 0,
        transmittance: float = 0.0,
    ) -> int:
        """Adds triangles: `faces` (m, 3) indexes `vertices` (n, 3). Both are copied.

        The front of a face [a, b, c] is the side that (b − a) × (c − a) points to.
        """
        points, corners = table("vertices", vertices), table("faces", faces, whole=True)
        settings = _settings(transform, layers, order, transmittance)

        def build() -> _core.BuiltMesh:
            for index in (corners.min(), corners.max()) if corners.size else ():
                if not 0 <= index < len(points):
                    raise ValueError(
                        f"`faces` holds {index}, but there are {len(points)} vertices; "
                        "count them from 0"
                    )
            indices = _memory.packed(corners, np.uint32)
            return self._native.build_mesh(float_rows(points), indices, settings[0])

        if (rows := max(len(points), len(corners))) > FEW_ROWS:
            _core.check_mesh(len(points), len(corners))
        mesh = _build(rows, build)
        return self._to_edit.add_mesh(mesh, settings)

    def add_heightfield(
        self,
        heights: ArrayLike,
        spacing: ArrayLike = (1, 1),
        transform: ArrayLike | None = None,
        layers: int = 1,
        order: int = 0,
        transmittance: float = 0.0,
    ) -> int:
        """Adds terrain: the mesh whose vertex [i, j] is at (j·sx, i·sy, heights[i, j]), facing up.

        It takes under 6 bytes a cell. NaN and masked heights are holes. `spacing` is (sx, sy), or
        one number for both. If the first row is the northmost, sy is negative.

        Cell (i, j) is cut from [i, j] to [i + 1, j + 1] into the primitive
        2·(i·(columns − 1) + j), which has [i, j + 1], and the next.

        >>> import planecast as pc
        >>> scene = pc.Scene()
        >>> slope = scene.add_heightfield([[0, 1, 2], [0, 1, 2]], spacing=10)
        >>> hits = scene.nearest([[15, 2, 9]], [0, 0, -1])
        >>> hits.t.tolist(), hits.primitive.tolist()
        ([7.5], [2])
        """
        samples, settings = (
            grid("heights", heights),
            _settings(transform, layers, order, transmittance),
        )
        if np.size(spacing) in (6, 9):
            raise ValueError(
                "`spacing` seems to be a raster's geotransform; load its file with `load`, or pass "
                "(t.a, t.e), and a `transform` to the centre of its first pixel"
            )
        steps = finite("spacing", [spacing] * 2 if np.ndim(spacing) == 0 else spacing, 2).tolist()
        field = _build(samples.size, lambda: self._native.build_heightfield(samples, steps))
        return self._to_edit.add_mesh(field, settings)

    def add_instance(
        self,
        id: SupportsIndex,
        transform: ArrayLike | None,
        layers: int | None = None,
        order: int | None = None,
        transmittance: float | None = None,
    ) -> int:
        """Adds shape `id` again, with `transform` in place of its own. A mesh is stored only once.

        It has that shape's `layers`, `order` and `transmittance`, unless others are given.
        """
        return self._to_edit.add_instance(
            _id(id), _settings(transform, layers, order, transmittance)
        )

    def add_plane(
        self, plane: ArrayLike, *, layers: int = 1, order: int = 0, transmittance: float = 0.0
    ) -> int:
        """Adds the endless plane [nx, ny, nz, d], where n·x + d = 0. Its front faces along n."""
        equation = finite("plane", plane, 4).tolist()
        if max(map(abs, equation[:3])) < float(np.finfo(np.float32).tiny):
            raise ValueError("`plane` has a zero normal; use [nx, ny, nz, d] with some direction")
        return self._to_edit.add_shape(
            "plane", equation, _settings(None, layers, order, transmittance)
        )

    def add_rect(
        self,
        size: ArrayLike,
        transform: ArrayLike | None = None,
        layers: int = 1,
        order: int = 0,
        transmittance: float = 0.0,
    ) -> int:
        """Adds a rectangle (width, height), centred in its xy plane. Its front faces −z."""
        return self._to_edit.add_shape(
            "rect", _sizes("size", size, 2), _settings(transform, layers, order, transmittance)
        )

    def add_sphere(
        self,
        radius: float,
        transform: ArrayLike | None = None,
        layers: int = 1,
        order: int = 0,
        transmittance: float = 0.0,
    ) -> int:
        """Adds an exact sphere around its own zero."""
        return self._to_edit.add_shape(
            "sphere", _sizes("radius", radius), _settings(transform, layers, order, transmittance)
        )

    def add_capsule(
        self,
        radius: float,
        height: float,
        transform: ArrayLike | None = None,
        layers: int = 1,
        order: int = 0,
        transmittance: float = 0.0,
    ) -> int:
        """Adds an exact capsule along its own y axis. `height` is from tip to tip."""
        sizes = _sizes("radius", radius) + _sizes("height", height)
        return self._to_edit.add_shape(
            "capsule", sizes, _settings(transform, layers, order, transmittance)
        )

    def add_box(
        self,
        size: ArrayLike,
        transform: ArrayLike | None = None,
        layers: int = 1,
        order: int = 0,
        transmittance: float = 0.0,
    ) -> int:
        """Adds a box around its own zero, whose `size` is its whole length on each axis.

        A hit's `primitive` is its face: 0 to 5 for −x, +x, −y, +y, −z and +z.
        """
        return self._to_edit.add_shape(
            "box", _sizes("size", size, 3), _settings(transform, layers, order, transmittance)
        )

    def get_transform(self, id: SupportsIndex) -> NDArray[np.float64]:
        """A shape's transform. A loaded glTF node has its own."""
        return np.array(self._native.get_transform(_id(id))).reshape(4, 4).T

    def set_transform(self, id: SupportsIndex, transform: ArrayLike | None) -> None:
        """Replaces a shape's transform. To add to it, pass `move @ get_transform(id)`."""
        self._to_edit.set_transform(_id(id), columns("transform", transform))

    def set_transforms(self, ids: ArrayLike, matrices: ArrayLike) -> None:
        """Replaces the transforms of the shapes `ids` (n,) with `matrices` (n, 4, 4).

        If any is refused, none is replaced. Of two for one shape, the later holds.
        """
        shapes = numbers("ids", ids, whole=True)
        if shapes.ndim != 1:
            raise ValueError(f"`ids` has shape {shapes.shape}; use a list of ids, of shape (n,)")
        for extreme in extremes(shapes):
            integer("ids", extreme, 0, NO_SHAPE)
        rows = many_columns("matrices", matrices, len(shapes))
        self._to_edit.set_transforms(shapes.astype(np.uint32), rows)

    def set_layers(self, id: SupportsIndex, layers: int) -> None:
        """Replaces the bits of a shape that a query's `mask` tests. With 0, nothing hits it."""
        self._to_edit.set_layers(_id(id), bits("layers", layers))

    def set_transmittance(self, id: SupportsIndex, value: float) -> None:
        """Replaces the share of light, from 0 to 1, that passes through a shape in `exposure`."""
        self._to_edit.set_transmittance(_id(id), _transmittance(value))

    def mesh(self, id: SupportsIndex) -> tuple[NDArray[np.float64], NDArray[np.uint32]]:
        """A copy of a mesh's `vertices` (n, 3) in the world, and of its `faces` (m, 3).

        A hit's `primitive` indexes the faces. The vertices have the precision that they are cast
        with. If the transform mirrors, each face has its last two corners swapped, so that its
        front is that of its hits, and their `uv` then weighs its third and its second corner.
        A heightfield gives its whole mesh, with NaN for the vertices that are missing.

        >>> import numpy as np, planecast as pc
        >>> scene = pc.Scene()
        >>> sail = scene.add_mesh(np.eye(3), [[0, 1, 2]], np.diag([2, 2, 2, 1]))
        >>> vertices, faces = scene.mesh(sail)
        >>> vertices[faces[0]].tolist()
        [[2.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 2.0]]
        """
        vertices, faces = self._native.mesh(_id(id))
        return vertices.reshape(-1, 3), faces.reshape(-1, 3)

    def heightfield(
        self, id: SupportsIndex
    ) -> tuple[NDArray[np.float32], NDArray[np.float64], NDArray[np.float64]]:
        """A copy of a heightfield's `heights`, with the `spacing` and `transform` that place them.

        They are the arguments of `add_heightfield`. A raster's transform puts it on the map.
        Heights that are far from zero for their relief are measured from the transform's z.
        """
        heights, spacing, zero = self._native.heightfield(_id(id))
        transform = self.get_transform(id)
        transform[:3, 3] += transform[:3, :3] @ zero
        return heights, np.array(spacing), transform

    def set_vertices(self, id: SupportsIndex, vertices: ArrayLike) -> None:
        """Deforms a mesh, far sooner than it could be built. Its other instances do not change."""
        id, points = _id(id), table("vertices", vertices)
        mesh = _build(len(points), lambda: self._native.deform_mesh(id, float_rows(points)))
        self._to_edit.set_mesh(id, mesh)

    def remove(self, id: SupportsIndex) -> None:
        """Takes a shape out. No other id changes."""
        self._to_edit.remove(_id(id))

    @property
    def origin(self) -> NDArray[np.float64]:
        """The point that is subtracted before rounding, for the group that holds most shapes."""
        return np.array(self._native.origin)

    @property
    def bounds(self) -> NDArray[np.float64] | None:
        """The least and the greatest corner around all shapes but planes, if there are any."""
        corners = self._native.bounds()
        return None if corners is None else np.array(corners)

    @property
    def names(self) -> dict[int, str]:
        """The names that the shapes of a loaded file have there, by id."""
        return self._native.names()

    @property
    def backend(self) -> Backend:
        """Where casts run. It can be changed."""
        return self._backend

    @backend.setter
    def backend(self, backend: Backend) -> None:
        self._backend = check_backend(backend)

    def __len__(self) -> int:
        return len(self._native)

    def __iter__(self) -> Iterator[int]:
        return iter(self._native.ids())

    def __contains__(self, id: object) -> bool:
        return isinstance(id, Integral) and 0 <= int(id) < NO_SHAPE and int(id) in self._native

    def __repr__(self) -> str:
        return f"<planecast.Scene: {len(self)} shapes, backend {self._backend!r}>"

    def __copy__(self) -> "Scene":
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _native=self._native.copy(self._threads))
        vars(twin).pop("_borrowers", None)
        vars(twin).pop("_recent", None)
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> "Scene":
        twin = memo[id(self)] = self.__copy__()
        vars(twin).update(deepcopy(self._attributes(), memo))
        return twin

    def _attributes(self) -> dict[str, Any]:
        """Those that a user or a subclass has set."""
        own = "_backend", "_threads", "_native", "_borrowers", "_recent"
        return {name: value for name, value in vars(self).items() if name not in own}

    def __getstate__(self) -> dict[str, Any]:
        return {
            "version": _pickles.VERSION,
            "backend": self._backend,
            "threads": self._threads,
            "attributes": self._attributes(),
            "world": self._native.save(),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = _pickles.migrated(state)
        backend, threads = check_backend(state["backend"]), check_threads(state["threads"])
        vars(self).update(state["attributes"], _backend=backend, _threads=threads)
        json, arrays = state["world"]
        self._native = interruptibly(partial(_core.Scene.restore, json, arrays, self._threads))


def load(
    path: str | os.PathLike[str],
    origin: Origin = "auto",
    backend: Backend = "auto",
    threads: int | None = None,
    *,
    split_objects: bool = False,
) -> Scene:
    """Reads a .gltf, .glb, .obj, .off, .ply or .stl model, a .tif or .asc raster, or a scene file.

    Each node of a glTF model becomes a shape, as does each object of an OBJ with `split_objects`.
    Any other model becomes one, and a raster a heightfield at its map coordinates. The other
    arguments are those of `Scene`.

    Raises `OSError` if the file cannot be read, and `ValueError` if it is damaged. One that is
    too large for the memory that is left is a `MemoryError`.
    """
    if not isinstance(path, (str, bytes, os.PathLike)):
        raise TypeError(f"`path` is {path!r:.40}; use a file's name")
    scene = Scene(origin, backend, threads)
    settings = _position(origin), scene._threads, flag("split_objects", split_objects)
    read = partial(_core.Scene.load, os.fsdecode(path), *settings)
    try:
        scene._native, doubts = interruptibly(read)
    except MemoryError as error:
        raise FileTooLargeError(*error.args) from None
    for doubt in doubts:
        warnings.warn(doubt, stacklevel=2)
    return scene


def _position(origin: Origin) -> list[float] | None:
    """None is for an automatic one."""
    if origin is not None and not isinstance(origin, str):
        position: list[float] = finite("origin", origin, 3).tolist()
        return position
    if origin not in ("auto", "none", None):
        raise ValueError(f'`origin` is {origin!r:.40}; use "auto", "none" or a point')
    return None if origin == "auto" else [0.0, 0.0, 0.0]


def _id(id: SupportsIndex) -> int:
    return integer("id", id, 0, NO_SHAPE)


def _settings(
    transform: ArrayLike | None, layers: int | None, order: int | None, transmittance: float | None
) -> tuple[list[float] | None, int | None, int | None, float | None]:
    return (
        columns("transform", transform),
        None if layers is None else bits("layers", layers),
        None if order is None else integer("order", order, -(2**31), 2**31 - 1),
        None if transmittance is None else _transmittance(transmittance),
    )


def _transmittance(value: float) -> float:
    return float(exactly("transmittance", value))


def _sizes(name: str, value: ArrayLike, *shape: int) -> list[float]:
    sizes: list[float] = finite(name, value, *shape).ravel().tolist()
    if min(sizes) < 0:
        raise ValueError(f"`{name}` holds {min(sizes)}; use 0 or more")
    return sizes


def _build(rows: int, build: Callable[[], _core.BuiltMesh]) -> _core.BuiltMesh:
    mesh = build() if rows <= FEW_ROWS else interruptibly(build)
    if mesh.doubt is not None:
        warnings.warn(mesh.doubt, RuntimeWarning, stacklevel=3)
    return mesh
