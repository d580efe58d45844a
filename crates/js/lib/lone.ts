/** One ray, at once, on the CPU. */

import type * as native from "../wasm/lean.js";
import * as check from "./arguments.js";
import type { Vector, Xyz } from "./arguments.js";
import { ignored } from "./filters.js";
import type { Heap } from "./heap.js";
import type { Hit } from "./results.js";

/** Those of a batch, each for the one ray. */
export interface RaycastOptions {
  tMin?: number;
  tMax?: number;
  mask?: number;
  ignore?: number;
  cullBack?: boolean;
  touching?: boolean;
  /** Only for the first hit. */
  radius?: number;
}

/** Twins of those in `src/scenes/lone.rs`. */
export const ALL = 1;
const CULL_BACK = 2;
const TOUCHING = 4;
/** Each hit's t, shape, primitive, u, v, front, point and normal. */
const NUMBERS_IN_A_HIT = 12;

const OPTIONS = ["tMin", "tMax", "mask", "ignore", "cullBack", "touching", "radius"];

/** @internal */
export function raycast(
  [scene, heap]: [native.Scene, Heap],
  [origin, direction]: [Vector, Vector],
  options: RaycastOptions | undefined,
  flags: number,
): Hit[] {
  const [o, d] = [vector("origin", origin), vector("direction", direction)];
  const given = check.options(options, OPTIONS);
  const { tMin = 0, tMax = Infinity, radius = 0, mask = -1, ignore = -1 } = given;
  if (check.flag("cullBack", given.cullBack ?? false)) flags |= CULL_BACK;
  if (check.flag("touching", given.touching ?? false)) flags |= TOUCHING;
  // prettier-ignore
  const address = scene.raycast(
    o.x, o.y, o.z, d.x, d.y, d.z,
    check.number("tMin", tMin, 0), check.number("tMax", tMax, 0), check.number("radius", radius, 0),
    check.bits("mask", mask), ignored(ignore, scene), flags,
  );
  const [it, hits] = [heap.numbers, [] as Hit[]];
  for (let at = address / 8 + 1; hits.length < it[address / 8]; at += NUMBERS_IN_A_HIT) {
    hits.push({
      t: it[at],
      shape: it[at + 1],
      primitive: it[at + 2],
      uv: [it[at + 3], it[at + 4]],
      front: it[at + 5] === 1,
      point: [it[at + 6], it[at + 7], it[at + 8]],
      normal: [it[at + 9], it[at + 10], it[at + 11]],
    });
  }
  return hits;
}

/** As `check.rows`, but with no typed array, which would take longer to make than the ray to cast. */
function vector(name: string, value: unknown): Xyz {
  if (check.isList(value) && value.length !== 3) {
    throw check.wrongValue(name, `has ${value.length} numbers; pass 3`);
  }
  const given = value as Partial<Xyz & Record<number, number>> | null | undefined;
  const [x, y, z] = [given?.x ?? given?.[0], given?.y ?? given?.[1], given?.z ?? given?.[2]];
  if (typeof x === "number" && typeof y === "number" && typeof z === "number") return { x, y, z };
  throw check.wrongType(name, value, "three numbers");
}
