/** Cameras, whose rays are made where they are cast. */

import type { Source } from "../wasm/lean.js";
import * as check from "./arguments.js";
import type { Matrix, Vector } from "./arguments.js";

/** Where a projection puts the near plane: at 0 as in WebGPU, at 1, or at −1 as in WebGL. */
export type Depth = "standard" | "reversed" | "opengl";

export interface LookAtOptions {
  /** The default is +y. */
  up?: Vector;
  /** The vertical field of view. The default is 60. */
  fovDegrees?: number;
  /** Half the height of the view. With it, the rays are parallel. */
  orthographicSize?: number;
  /** The default is 1e-8 of the way to the target. */
  near?: number;
  far?: number;
}

const MOST_PIXELS = 65_535;
/** An orthographic projection needs a far plane. */
const FARTHEST = 1e24;

type Triple = ArrayLike<number>;

const dot = (a: Triple, b: Triple): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a: Triple, b: Triple): number[] =>
  [1, 2, 0].map((i) => a[i] * b[(i + 1) % 3] - a[(i + 1) % 3] * b[i]);
const unit = (a: number[]): number[] => a.map((it) => it / Math.hypot(...a));

/**
 * A ray for each pixel, to pass to a query in place of origins and directions. Results come row by
 * row from the top left. Rays have length 1, and run from the near plane to the far one.
 */
export class Camera {
  /** @internal */
  readonly source: Source;

  private constructor(
    /** From the world to the camera, column-major. */
    readonly view: Readonly<Float64Array>,
    readonly projection: Readonly<Float64Array>,
    readonly width: number,
    readonly height: number,
    depth: Depth,
  ) {
    if (!depth) throw new TypeError("make a `camera` with `Camera.lookAt` or `Camera.matrices`");
    const camera = Float64Array.of(...view, ...projection, width, height);
    this.source = { kind: "pixels", camera, depth };
  }

  /** A renderer's camera. For three.js's, there is `cameraOf` in `planecast/three`. */
  static matrices(
    view: Matrix,
    projection: Matrix,
    width: number,
    height: number,
    depth: Depth,
  ): Camera {
    return new Camera(
      check.matrix("view", view),
      check.matrix("projection", projection),
      check.integer("width", width, 1, MOST_PIXELS),
      check.integer("height", height, 1, MOST_PIXELS),
      check.oneOf("depth", depth, ["standard", "reversed", "opengl"]),
    );
  }

  /** A camera at `eye`, in a right-handed world. It looks along its own −z. */
  static lookAt(
    eye: Vector,
    target: Vector,
    width: number,
    height: number,
    options?: LookAtOptions,
  ): Camera {
    const given = check.options(options, ["up", "fovDegrees", "orthographicSize", "near", "far"]);
    const from = check.finite("eye", eye, 3);
    const back = Array.from(check.finite("target", target, 3), (it, axis) => from[axis] - it);
    if (!back.some(Boolean)) throw check.wrongValue("target", "is at `eye`; move one of them");
    const right = cross(check.finite("up", given.up ?? [0, 1, 0], 3), back);
    if (!right.some(Boolean)) {
      const remedy = "to look straight down, pass another, such as [0, 0, -1]";
      throw check.wrongValue(
        "up",
        `must point across the line from \`eye\` to \`target\`; ${remedy}`,
      );
    }
    const axes = [right, cross(back, right), back].map(unit);
    const columns = [0, 1, 2].flatMap((column) => [...axes.map((it) => it[column]), 0]);
    const view = [...columns, ...axes.map((it) => -dot(it, from)), 1];

    const aspect = check.positive("width", width) / check.positive("height", height);
    const near = check.positive("near", given.near ?? 1e-8 * Math.hypot(...back));
    const far = check.number("far", given.far ?? Infinity);
    if (far <= near) throw check.wrongValue("far", `is ${far}; put it beyond \`near\`, at ${near}`);
    const projection = new Float64Array(16);
    let focus;
    if (given.orthographicSize === undefined) {
      const degrees = check.positive("fovDegrees", given.fovDegrees ?? 60);
      if (degrees >= 180) throw check.wrongValue("fovDegrees", `is ${degrees}; use less than 180`);
      focus = 1 / Math.tan((degrees * Math.PI) / 360);
      projection.set([near / (far - near), -1, 0, 0, near / (1 - near / far)], 10);
    } else {
      const span = Math.min(far, FARTHEST) - near;
      focus = 1 / check.positive("orthographicSize", given.orthographicSize);
      projection.set([-1 / span, 0, 0, 0, -near / span, 1], 10);
    }
    [projection[0], projection[5]] = [focus / aspect, focus];
    const depth = given.orthographicSize === undefined ? "reversed" : "standard";
    return Camera.matrices(view, projection, width, height, depth);
  }

  /** The rays through flat pairs of x and y, in pixels from the top left. */
  points(points: ArrayLike<number> | readonly ArrayLike<number>[]): ScreenPoints {
    const pairs = check.rows("points", points, 2);
    const starts = new Float64Array(pairs.length * 1.5);
    pairs.forEach((it, at) => (starts[at + (at >> 1)] = it));
    return new ScreenPoints({ ...this.source, kind: "screen", starts });
  }
}

/** Some of a camera's rays, from `camera.points`. One outside the picture hits nothing. */
export class ScreenPoints {
  readonly #source: Source;

  /** @internal */
  constructor(source: Source) {
    this.#source = source;
  }

  /** @internal */
  get source(): Source {
    return this.#source;
  }
}
