# The compiled half of the package. It trusts the Python half's checks, and is not for users.

from typing import Any, Final, final

import numpy as np
from numpy.typing import NDArray

from ._arguments import Array
from ._rays import Block

__all__ = [
    "VERSION",
    "BuiltMesh",
    "Camera",
    "Cast",
    "Lists",
    "LoneRay",
    "Scene",
    "Snapshot",
    "VerificationError",
    "abandon_pools",
    "adapters",
    "doubts",
]

VERSION: Final[str]

class VerificationError(RuntimeError):
    """With `verify=True`, a ray's answer lay outside its error bound."""

def abandon_pools() -> None: ...
def doubts() -> tuple[int, int]: ...
def adapters() -> list[str]:
    """Describes each GPU that casts could run on, best first."""

@final
class BuiltMesh: ...

@final
class Scene:
    def __new__(cls, origin: list[float] | None, threads: int | None) -> Scene: ...
    @staticmethod
    def load(
        path: str, origin: list[float] | None, threads: int | None, split_objects: bool
    ) -> tuple[Scene, dict[int, str], list[str]]: ...
    def pickle(self) -> dict[str, Any]: ...
    @staticmethod
    def unpickle(pickled: dict[str, Any], threads: int | None) -> Scene: ...
    def copy(self) -> Scene: ...
    def __len__(self) -> int: ...
    def __contains__(self, id: int, /) -> bool: ...
    def ids(self) -> list[int]: ...
    @property
    def next_id(self) -> int: ...
    @property
    def origin(self) -> list[float]: ...
    def bounds(self) -> list[list[float]] | None: ...
    def get_transform(self, id: int) -> list[float]: ...
    def build_mesh(
        self, vertices: Array, faces: NDArray[np.uint32], transform: list[float] | None
    ) -> BuiltMesh: ...
    def add_mesh(
        self, built: BuiltMesh, transform: list[float] | None, layers: int, order: int
    ) -> tuple[int, bool]: ...
    def deform_mesh(self, id: int, vertices: Array) -> BuiltMesh: ...
    def set_mesh(self, id: int, built: BuiltMesh) -> None: ...
    def add_shape(
        self, kind: str, sizes: list[float], transform: list[float] | None, layers: int, order: int
    ) -> tuple[int, bool]: ...
    def add_plane(self, plane: list[float], layers: int, order: int) -> int: ...
    def add_instance(
        self, id: int, transform: list[float] | None, layers: int | None, order: int | None
    ) -> tuple[int, bool]: ...
    def set_transform(self, id: int, transform: list[float] | None) -> tuple[int, bool]: ...
    def remove(self, id: int) -> None: ...
    def lone_ray(
        self, origins: Array, directions: Array, limits: tuple[object, object, object, object]
    ) -> LoneRay | None: ...
    def snapshot(self, verify: bool) -> Snapshot: ...

@final
class LoneRay:
    def nearest(
        self, has_double_points: bool
    ) -> tuple[tuple[int, ...], NDArray[np.uint32], Array, NDArray[np.float32]]: ...
    def any(self) -> NDArray[np.bool_]: ...
    def count(self) -> NDArray[np.uint32]: ...

@final
class Snapshot:
    @property
    def origin(self) -> list[float]: ...
    @property
    def has_round_shapes(self) -> bool: ...
    def normals(self, records: NDArray[np.uint32]) -> NDArray[np.float32]: ...

@final
class Camera:
    @staticmethod
    def matrices(
        origin: list[float],
        view: list[float],
        projection: list[float],
        depth: str,
        viewport: list[float],
        scale_factor: float,
    ) -> Camera: ...
    @staticmethod
    def unity(
        origin: list[float],
        viewport: list[float],
        position: list[float],
        rotation: list[float],
        fov_degrees: float,
        orthographic_size: float | None,
        depths: tuple[float, float],
    ) -> Camera: ...
    @property
    def shape(self) -> tuple[int, int]: ...

@final
class Lists:
    def __new__(cls, has_double_points: bool, has_normals: bool, limit: int) -> Lists: ...
    def take(self) -> tuple[NDArray[np.uint32], Array, NDArray[np.float32] | None]: ...

@final
class Cast:
    def __new__(
        cls,
        snapshot: Snapshot,
        backend: str,
        limits: tuple[float, float, int],
        cull_back: bool,
        per_shape: bool,
        max_hits: int | None,
    ) -> Cast: ...
    def plane(
        self, block: Block, planes: NDArray[np.float32], exact: bool, enter: NDArray[np.float32]
    ) -> None: ...
    def nearest(
        self,
        block: Block,
        records: NDArray[np.uint32],
        points: Array,
        normals: NDArray[np.float32] | None,
    ) -> None: ...
    def any(self, block: Block, hits: NDArray[np.bool_]) -> None: ...
    def inside(self, block: Block, inside: NDArray[np.bool_]) -> None: ...
    def count(self, block: Block, counts: NDArray[np.uint32]) -> None: ...
    def sum(self, block: Block, totals: NDArray[np.float64]) -> None: ...
    def all(
        self, block: Block, lists: Lists, ends: NDArray[np.int64], truncated: NDArray[np.bool_]
    ) -> None: ...
