/** The options of the queries, and what the module is told of them. */

import type * as native from "../wasm/lean.js";
import * as check from "./arguments.js";
import type { Vectors } from "./arguments.js";
import type { Backend } from "./device.js";
import type { Run } from "./results.js";
import { owners } from "./sources.js";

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

export const CAST = ["backend", "verify", "signal", "onProgress", "onRun"];
export const POINT = ["mask", "ignore", ...CAST];
export const RAY = ["tMin", "tMax", "cullBack", "touching", ...POINT];
export const SWEEP = ["radius", ...RAY];
export const DISTANCE = ["maxDistance", "signed", ...POINT];

const SWITCHES = ["cullBack", "touching", "perShape", "signed", "cosine", "sum"];
/** Each option that may differ between rays, and the filter that then carries it. */
const FILTERS = {
  tMin: "tMin",
  tMax: "tMax",
  maxDistance: "tMax",
  radius: "radius",
  mask: "mask",
  ignore: "ignore",
} as const;
const LEAST_RADIUS = 2 ** -126;

/** The settings that all rays share, as names and values in turn, and the source with the others. */
export function split(
  given: Record<string, unknown>,
  source: native.Source,
  scene: native.Scene,
): [string[], native.Source] {
  const [settings, filtered] = [[] as string[], { ...source }];
  const share = (name: string, value: number | boolean): void => {
    settings.push(
      name.replace(/[A-Z]/, (it) => `_${it.toLowerCase()}`),
      String(value),
    );
  };
  for (const name of SWITCHES) if (check.optional(check.flag, name, given[name])) share(name, true);
  if (given.maxHits !== undefined) {
    share("maxHits", check.integer("maxHits", given.maxHits, 1, check.NO_SHAPE));
  }
  for (const [name, filter] of Object.entries(FILTERS)) {
    const value = given[name];
    if (value === undefined) continue;
    if (check.isList(value)) {
      const values = (filtered[filter] = Float64Array.from(check.rows(name, value, 1)));
      check.checkCount(name, values.length, owners(source), "ray, point or origin of a fan");
      checkEach(name, values, scene);
    } else if (name === "ignore") {
      filtered.ignore = Float64Array.of(ignored(value, scene));
    } else {
      share(name, name === "mask" ? check.bits(name, value) : check.number(name, value, 0));
    }
  }
  if (filtered.radius) {
    if (given.tMin) throw check.wrongValue("tMin", "cannot go with a list of `radius`; drop it");
    // Each ray narrows the largest. All are spheres, even if all are 0.
    share(
      "radius",
      filtered.radius.reduce((a, b) => Math.max(a, b), LEAST_RADIUS),
    );
  }
  return [settings, filtered];
}

/** The id of the one shape to ignore, or `NO_SHAPE`. */
export function ignored(value: unknown, scene: native.Scene): number {
  const id = check.integer("ignore", value, -1, check.NO_SHAPE) >>> 0;
  if (id === check.NO_SHAPE || scene.has(id)) return id;
  throw check.wrongValue("ignore", `is ${id}, which is no id of this scene; use -1 for none`);
}

/** A ray whose own range is empty or NaN just hits nothing, so ranges need no check. */
function checkEach(name: string, values: Float64Array, scene: native.Scene): void {
  if (name === "mask") values.forEach((it) => check.bits(name, it));
  if (name === "radius" || name === "maxDistance")
    values.forEach((it) => check.number(name, it, 0));
  if (name !== "ignore") return;
  // Old hits may name shapes that have been removed since.
  const last = scene.next_id() - 1;
  values.forEach((it) => it === check.NO_SHAPE || check.integer(name, it, -1, last));
}
