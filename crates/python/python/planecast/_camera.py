"""Cameras, whose rays are made where they are cast."""

from math import inf, radians, tan
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arguments import Array, columns, exactly, finite, integer, vectors

MOST_PIXELS = 65_535
#: An orthographic projection needs a far plane.
FARTHEST = 1e24


class Camera:
    """Makes a ray for each pixel, or for points of the screen. Start with a class method.

    Pass it to a query in place of origins and directions, and the results are images of shape
    (height, width), top row first. Rays have length 1, and run from the near plane to the far one.

    >>> import planecast as pc
    >>> scene = pc.Scene()
    >>> ball = scene.add_sphere(1.0)
    >>> camera = pc.Camera.look_at([0, -5, 0], [0, 0, 0], 640, 480)
    >>> scene.any(camera).shape
    (480, 640)
    >>> scene.nearest(camera.points([[320, 240], [0, 0]])).t.round(4)
    array([ 4., inf], dtype=float32)
    """

    _kind: str
    _settings: tuple[Any, ...]

    def __init__(self) -> None:
        raise TypeError("make a camera with `Camera.look_at`, `pinhole`, `matrices` or `unity`")

    @classmethod
    def _of(cls, kind: str, *settings: object) -> "Camera":
        camera = object.__new__(cls)
        camera._kind, camera._settings = kind, settings
        camera._native()
        return camera

    def _native(self) -> _core.Camera:
        make = _core.Camera.unity if self._kind == "unity" else _core.Camera.matrices
        return make(*self._settings)

    @classmethod
    def look_at(
        cls,
        eye: ArrayLike,
        target: ArrayLike,
        width: int,
        height: int,
        *,
        up: ArrayLike = (0, 0, 1),
        fov_degrees: float = 60.0,
        orthographic_size: float | None = None,
        near: float | None = None,
        far: float = inf,
    ) -> "Camera":
        """A camera at `eye` in a right-handed world. Screen point (0, 0) is at the top left.

        `fov_degrees` is the vertical field of view. With `orthographic_size`, which is half the
        height of the view, the rays are parallel instead. By default, `near` is 1e-8 of the way
        to `target`.
        """
        position = finite("eye", eye, 3)
        forward = finite("target", target, 3) - position
        right = np.cross(forward, finite("up", up, 3))
        if not right.any():
            raise ValueError(
                "`up` must point across the line from `eye` to a different `target`; "
                "to look straight down, pass `up=[0, 1, 0]`"
            )
        near = 1e-8 * float(np.linalg.norm(forward)) if near is None else near
        axes = np.array([right, np.cross(forward, right), forward])
        view = np.eye(4)
        view[:3, :3] = axes / np.linalg.norm(axes, axis=1, keepdims=True)
        view[:3, 3] = view[:3, :3] @ -position
        _, _, width, height = viewport = _viewport(width, height)
        if orthographic_size is None:
            if not 0 < finite("fov_degrees", fov_degrees) < 180:
                raise ValueError(f"`fov_degrees` is {fov_degrees}; use an angle between 0 and 180")
            focus = height / 2 / tan(radians(fov_degrees) / 2)
            intrinsics = np.array([[focus, 0, width / 2], [0, focus, height / 2], [0, 0, 1]])
            return cls.pinhole(intrinsics, view, width, height, near=near, far=far)
        size, (near, far) = _positive("orthographic_size", orthographic_size), _depths(near, far)
        span = min(far, FARTHEST) - near
        projection = np.diag([height / width / size, -1 / size, 1 / span, 1])
        projection[2, 3] = -near / span
        return cls.matrices(view, projection, viewport, depth="standard")

    @classmethod
    def pinhole(
        cls,
        intrinsics: ArrayLike,
        extrinsics: ArrayLike,
        width: int,
        height: int,
        *,
        near: float = 1e-6,
        far: float = inf,
    ) -> "Camera":
        """A calibrated camera, as Open3D describes one: x is right, y is down and z is forward.

        `intrinsics` is 3 × 3, and `extrinsics` is 4 × 4, from the world to the camera. The first
        pixel's centre is at (0.5, 0.5), so add 0.5 to a principal point from OpenCV.
        """
        calibration, view = (
            finite("intrinsics", intrinsics, 3, 3),
            finite("extrinsics", extrinsics, 4, 4),
        )
        if calibration[2].tolist() != [0, 0, 1] or np.linalg.det(calibration) == 0:
            raise ValueError(
                "`intrinsics` must be [[fx, s, cx], [0, fy, cy], [0, 0, 1]], fx·fy ≠ 0"
            )
        if not np.allclose(view[3], [0, 0, 0, 1]) or np.linalg.matrix_rank(view[:3, :3]) < 3:
            raise ValueError("`extrinsics` must have an inverse, and end in the row 0, 0, 0, 1")
        _, _, width, height = viewport = _viewport(width, height)
        near, far = _depths(_positive("near", near), far)
        projection = np.zeros((4, 4))
        projection[:2, :3] = [[2 / width, 0, -1], [0, -2 / height, 1]] @ calibration
        projection[2, 2:] = -near / (far - near), near / (1 - near / far)
        projection[3, 2] = 1
        return cls.matrices(view, projection, viewport, depth="reversed")

    @classmethod
    def matrices(
        cls,
        view: ArrayLike,
        projection: ArrayLike,
        viewport: ArrayLike,
        *,
        depth: Literal["standard", "reversed", "opengl"],
        scale_factor: float = 1.0,
    ) -> "Camera":
        """A renderer's camera, from 4 × 4 matrices that multiply column vectors.

        `viewport` is (x, y, width, height) in pixels from the top left. `depth` says where the
        projection puts the near plane: at 0, at 1 or at −1. `scale_factor` is the pixels in one
        unit of a screen point.
        """
        return cls._of(
            "matrices",
            columns("view", finite("view", view, 4, 4)),
            columns("projection", finite("projection", projection, 4, 4)),
            str(depth),
            finite("viewport", viewport, 4).tolist(),
            _positive("scale_factor", scale_factor),
        )

    @classmethod
    def unity(
        cls,
        viewport: ArrayLike,
        *,
        position: ArrayLike = (0, 0, 0),
        rotation: ArrayLike = (0, 0, 0, 1),
        fov_degrees: float = 60.0,
        orthographic_size: float | None = None,
        near: float = 0.3,
        far: float = 1000.0,
    ) -> "Camera":
        """A camera with Unity's settings and defaults. Screen point (0, 0) is at the bottom left.

        `viewport` is (x, y, width, height), and `rotation` a quaternion (x, y, z, w).
        """
        return cls._of(
            "unity",
            finite("viewport", viewport, 4).tolist(),
            finite("position", position, 3).tolist(),
            finite("rotation", rotation, 4).tolist(),
            float(finite("fov_degrees", fov_degrees)),
            None
            if orthographic_size is None
            else _positive("orthographic_size", orthographic_size),
            _depths(near, far),
        )

    @property
    def shape(self) -> tuple[int, int]:
        """The height and the width of its images."""
        return self._native().shape

    def points(self, points: ArrayLike) -> "ScreenPoints":
        """The rays through screen points of shape (..., 2), to pass to a query.

        In a scene, a point outside the viewport hits nothing.
        """
        return ScreenPoints(self, vectors("points", points, 2))

    def __repr__(self) -> str:
        return f"<planecast.Camera: {self.shape[1]} × {self.shape[0]}>"


class ScreenPoints:
    """Some of a camera's rays, from `Camera.points`."""

    def __init__(self, camera: Camera, points: Array) -> None:
        self._camera, self._points = camera, points


def _viewport(width: int, height: int) -> tuple[int, int, int, int]:
    return 0, 0, integer("width", width, 1, MOST_PIXELS), integer("height", height, 1, MOST_PIXELS)


def _positive(name: str, value: float) -> float:
    if finite(name, value) <= 0:
        raise ValueError(f"`{name}` is {value}; use a number above 0")
    return float(value)


def _depths(near: float, far: float) -> tuple[float, float]:
    if not exactly("far", far) > finite("near", near):
        raise ValueError(f"`far` is {far}; put it beyond `near`, which is {near}")
    return float(near), float(far)
