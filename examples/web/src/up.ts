/** Which way is up. Few formats say, so it is guessed. */

import type { Scene } from "planecast";

import { type Bounds, centre, diagonal, extent } from "./bounds.js";
import type { Format } from "./formats.js";
import type { Vec3 } from "./vector.js";

export type Up = "y" | "z";

const AXIS = { y: 1, z: 2 } as const;
/** The rays along each side of the grid that probes for a base. */
const PROBES = 24;

/** From east, north and up to the model's own axes. East is always +x. */
export function fromCompass(up: Up, [east, north, height]: Vec3): Vec3 {
  return up === "z" ? [east, north, height] : [east, height, -north];
}

/** The first clue that favours one axis decides. */
export function guessUp(scene: Scene, bounds: Bounds, format: Format): Up {
  if (format.isUpCertain) return format.up;
  const offset = (up: Up): number => Math.abs(centre(bounds)[AXIS[up]]);
  const size = (up: Up): number => extent(bounds)[AXIS[up]];
  const base = { y: flatBase(scene, bounds, "y"), z: flatBase(scene, bounds, "z") };
  const clues: ((up: Up, north: Up) => boolean)[] = [
    // On a map, northings dwarf both the heights and the model.
    (up, north) => offset(north) > 20 * Math.max(offset(up), diagonal(bounds)),
    // What is made to stand has a flat base.
    (up, north) => base[up] > Math.max(0.05, 2 * base[north]),
    // Terrain is far wider than it is high.
    (up, north) => 4 * size(up) < Math.min(size(north), extent(bounds)[0]),
  ];
  for (const favours of clues) {
    if (favours("y", "z")) return "y";
    if (favours("z", "y")) return "z";
  }
  return format.up;
}

/** The share of the bounds' floor on which a level surface rests, if this axis is up. */
function flatBase(scene: Scene, bounds: Bounds, up: Up): number {
  const [axis, across] = [AXIS[up], 3 - AXIS[up]];
  const [size, upwards] = [extent(bounds), fromCompass(up, [0, 0, 1])];
  const margin = diagonal(bounds) / 50;
  let resting = 0;
  for (let probe = 0; probe < PROBES ** 2; probe++) {
    const origin = [...bounds.min];
    origin[0] += (size[0] * ((probe % PROBES) + 0.5)) / PROBES;
    origin[across] += (size[across] * (Math.floor(probe / PROBES) + 0.5)) / PROBES;
    origin[axis] -= margin;
    const hit = scene.raycast(origin, upwards, { tMax: 2 * margin });
    if (hit && Math.abs(hit.normal[axis]) > 0.99) resting++;
  }
  return resting / PROBES ** 2;
}
