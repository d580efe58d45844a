/** The options of the queries. */

import type { Vectors } from "./arguments.js";
import type { Backend } from "./device.js";
import type { Run } from "./results.js";

/** One for all, or one for each ray or point. With a fan, one for each origin. */
export type Each = number | ArrayLike<number>;

export interface CastOptions {
  /** In place of the scene's own. */
  backend?: Backend;
  /** Solves each ray again in float64, and rejects with a `VerificationError` if any is wrong. */
  verify?: boolean;
  /** Stops the cast, which then rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Called after each block of a cast, with the rays that are done and their total. */
  onProgress?: (done: number, total: number) => void;
  /** Called at the end, with what ran where and what `verify` found. */
  onRun?: (run: Run) => void;
}

export interface PointOptions extends CastOptions {
  /** Only shapes whose `layers` share a bit with it count. */
  mask?: Each;
  /** The id of one shape to pass through. −1 and `NO_SHAPE` stand for none. */
  ignore?: Each;
}

export interface RayOptions extends PointOptions {
  /** Hits before this are passed over. */
  tMin?: Each;
  /** So are hits beyond this. */
  tMax?: Each;
  /** Whether back faces are passed through. */
  cullBack?: boolean;
  /** Whether a ray hits the surface that it starts on, and a segment the one that it ends on. */
  touching?: boolean;
}

export interface SweepOptions extends RayOptions {
  /** Casts a sphere. `t` is then its centre's travel, and `point` its contact. */
  radius?: Each;
}

export interface HitOptions {
  /** The columns to work out. The default is `["point", "normal"]`, and `[]` is quickest. */
  include?: readonly ("point" | "normal" | "spawn" | "depth")[];
}

export interface CountOptions extends RayOptions {
  /** Takes only each shape's first hit. */
  perShape?: boolean;
}

export interface ListOptions extends HitOptions {
  /** Keeps only so many of each list's first hits. */
  maxHits?: number;
}

export interface DistanceOptions extends PointOptions {
  /** Nothing farther than this is found. */
  maxDistance?: Each;
  /** Makes the distance of a point that is inside negative. */
  signed?: boolean;
}

export interface ExposureOptions extends PointOptions {
  /** Which way each point faces, or all do. Only directions above its surface then count. */
  normals?: Vectors;
  /** One for each direction, such as the hours or the energy that it stands for. */
  weights?: Each;
  /** Whether a direction counts by its cosine with the normal, as for irradiance. */
  cosine?: boolean;
  tMax?: Each;
}
