/** Where the eye is: on a sphere about a target. */

import { centre, corners, diagonal, extent } from "./bounds.js";
import type { Model } from "./model.js";
import { fromCompass } from "./up.js";
import { type Vec3, add, clamp, dot, lerp, radians, scale, sub } from "./vector.js";
import { type Basis, type Size, View, basisOf, spreads } from "./view.js";

/** From the south-east, to see both lit and shaded walls. Yaw runs anticlockwise from the south. */
const HOME = { yaw: radians(30), pitch: radians(35) };
/** At the poles there would be no telling which way is right. */
const STEEPEST = radians(89);
const [NEAREST, FARTHEST] = [1e-4, 10];
const MARGIN = 1.06;

export class Orbit {
  #yaw = HOME.yaw;
  #pitch = HOME.pitch;
  /** The distance, as a multiple of that at which the model fits. So it fits any window. */
  #reach = 1;
  #target: Vec3;
  /** The first target. */
  readonly #home: Vec3;

  constructor(private readonly model: Model) {
    // Seen from above, what is near hangs low, so a look at the very centre would waste the top.
    const zenith = fromCompass(model.up, [0, 0, 1]);
    const drop = Math.min(diagonal(model.bounds) / 12, dot(extent(model.bounds), zenith) / 2);
    this.#target = this.#home = sub(centre(model.bounds), scale(zenith, drop));
  }

  view(size: Size): View {
    const basis = this.#basis(this.#yaw, this.#pitch);
    return new View(this.#target, this.#reach * this.#fit(size), basis, size);
  }

  turn(yaw: number, pitch: number): void {
    this.#yaw += yaw;
    this.#pitch = clamp(this.#pitch + pitch, -STEEPEST, STEEPEST);
  }

  pan(offset: Vec3): void {
    this.#target = add(this.#target, offset);
  }

  /** Divides the distance to `pivot`, which keeps its place in the picture and is never passed. */
  zoom(factor: number, pivot = this.#target): void {
    const reach = clamp(this.#reach / factor, NEAREST, FARTHEST);
    this.#target = lerp(pivot, this.#target, reach / this.#reach);
    this.#reach = reach;
  }

  #basis(yaw: number, pitch: number): Basis {
    const level = Math.cos(pitch);
    const back: Vec3 = [level * Math.sin(yaw), -level * Math.cos(yaw), Math.sin(pitch)];
    return basisOf(fromCompass(this.model.up, back), fromCompass(this.model.up, [0, 0, 1]));
  }

  /** The least distance at which the home view has every corner of the bounds. */
  #fit(size: Size): number {
    const [{ right, up, back }, [wide, high]] = [this.#basis(HOME.yaw, HOME.pitch), spreads(size)];
    const distances = corners(this.model.bounds).map((corner) => {
      const it = sub(corner, this.#home);
      const depth = Math.max(Math.abs(dot(it, right)) / wide, Math.abs(dot(it, up)) / high);
      return dot(it, back) + MARGIN * depth;
    });
    return Math.max(...distances);
  }
}
