/** From a query's arguments to the module's description of its rays or points. */

import type { Source } from "../wasm/lean.js";
import * as check from "./arguments.js";
import { Camera, ScreenPoints } from "./camera.js";
import { Fan } from "./fan.js";
import { Grid } from "./grid.js";

/** The rays of `(origins, directions, options)` or of `(bundle, options)`, and the options. */
export function ofRays<T>(first: unknown, second: unknown, third?: T): [Source, T | undefined] {
  if (first instanceof Fan || first instanceof Camera || first instanceof ScreenPoints) {
    return [first.source, second as T];
  }
  return [paired("rays", ["origins", first], ["directions", second]), third];
}

export function paired(
  kind: "rays" | "segments" | "pairs",
  [firstName, first]: [string, unknown],
  [secondName, second]: [string, unknown],
): Source {
  const starts = ofPoints(first, firstName);
  const [count, towards] = [owners(starts), check.rows(secondName, second, 3)];
  if (kind !== "pairs" && count !== 1) {
    check.checkCount(secondName, towards.length / 3, count, `of \`${firstName}\``);
  }
  return { ...starts, kind, towards };
}

export function ofPoints(points: unknown, name = "points"): Source {
  return points instanceof Grid
    ? { kind: "points", grid: Float64Array.of(...points.low, ...points.high, ...points.shape) }
    : { kind: "points", starts: check.rows(name, points, 3) };
}

/** How many rays or points there are, or origins of a fan. A filter has one item for each. */
export function owners({ kind, starts, towards, grid, camera }: Source): number {
  const first = grid ? grid[6] * grid[7] * grid[8] : (starts?.length ?? 0) / 3;
  const second = (towards?.length ?? 0) / 3;
  if (kind === "pixels" && camera) return camera[32] * camera[33];
  if (kind === "pairs") return first * second;
  return first === 1 && (kind === "rays" || kind === "segments") ? second : first;
}
