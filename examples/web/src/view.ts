/** A pinhole camera. The picture, the picks and the outline all go through it, so they agree. */

import { Camera } from "planecast";

import { type Vec3, add, cross, dot, normalize, radians, scale, sub } from "./vector.js";

/** A place in the picture, in CSS pixels from the top left. */
export type Pixel = readonly [x: number, y: number];

export type Size = readonly [width: number, height: number];

/** An eye's axes. It looks along −`back`. */
export interface Basis {
  right: Vec3;
  up: Vec3;
  back: Vec3;
}

/** A band of the picture, in shares of its height. */
export interface Band {
  top: number;
  height: number;
}

/** The tangent of half the field of view, across the picture's shorter side. */
const SPREAD = Math.tan(radians(35) / 2);

/** The tangents of half the horizontal and half the vertical field of view. */
export function spreads([width, height]: Size): Size {
  const unit = SPREAD / Math.min(width, height);
  return [width * unit, height * unit];
}

export function basisOf(back: Vec3, zenith: Vec3): Basis {
  const right = normalize(cross(zenith, back));
  return { right, up: cross(back, right), back };
}

export class View {
  readonly eye: Vec3;
  readonly #spreads: Size;

  constructor(
    target: Vec3,
    readonly distance: number,
    readonly basis: Basis,
    readonly size: Size,
  ) {
    this.eye = add(target, scale(basis.back, distance));
    this.#spreads = spreads(size);
  }

  /** The direction through a pixel. A step along it is a step in depth. */
  through([x, y]: Pixel): Vec3 {
    const [{ right, up, back }, [width, height]] = [this.basis, this.size];
    const across = scale(right, ((2 * x) / width - 1) * this.#spreads[0]);
    const upwards = scale(up, (1 - (2 * y) / height) * this.#spreads[1]);
    return sub(add(across, upwards), back);
  }

  /** A point's x, y and w in clip space. It is in the picture if neither |x| nor |y| exceeds w. */
  toClip(point: Vec3): Vec3 {
    const [{ right, up, back }, [wide, high]] = [this.basis, this.#spreads];
    const offset = sub(point, this.eye);
    return [dot(offset, right) / wide, dot(offset, up) / high, -dot(offset, back)];
  }

  toPixel([x, y, w]: Vec3): Pixel {
    return [((1 + x / w) * this.size[0]) / 2, ((1 - y / w) * this.size[1]) / 2];
  }

  /** So many rays across the picture, or across a band of it. */
  camera([columns, rows]: Size, { top, height }: Band = { top: 0, height: 1 }): Camera {
    const axes = [this.basis.right, this.basis.up, this.basis.back];
    const rotation = [0, 1, 2].flatMap((column) => [...axes.map((it) => it[column]), 0]);
    const view = [...rotation, ...axes.map((it) => -dot(it, this.eye)), 1];
    const [[wide, high], middle] = [this.#spreads, 1 - 2 * top - height];
    // prettier-ignore
    const projection = [
      1 / wide, 0, 0, 0,
      0, 1 / (high * height), 0, 0,
      0, middle / height, 0, -1,
      0, 0, 1e-6 * this.distance, 0,
    ];
    return Camera.matrices(view, projection, columns, rows, "reversed");
  }
}
