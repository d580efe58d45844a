/** Parts a query's options into the settings that its rays share, and the filters of each. */

import type * as native from "../wasm/lean.js";
import * as check from "./arguments.js";
import { owners } from "./sources.js";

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
      const id = ignored(value, scene);
      if (id !== check.NO_SHAPE) filtered.ignore = Float64Array.of(id);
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
