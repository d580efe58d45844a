/** Fans: every origin with every direction. */

import type { Source } from "../wasm/lean.js";
import * as check from "./arguments.js";
import type { Vectors } from "./arguments.js";

/** Each has one row for all origins, or one for each. Pass at most one of them. */
export interface Turns {
  /** An origin's directions take the shortest turn from +z to its normal. */
  normals?: Vectors;
  /** Or they are turned by its quaternion (x, y, z, w). */
  rotations?: Vectors;
}

export interface FanOptions extends Turns {
  /** One for each direction, for `scene.sum`. */
  weights?: number | ArrayLike<number>;
}

let fansMade = 0;

/**
 * Every origin with every direction, as for a lidar or a sky, to pass to a query in place of origins
 * and directions. Its rays are never stored. With M directions, ray i·M + j is origin i's jth.
 *
 * It copies its arrays. Keep it, or make the next with `at`, and its directions are sorted only once.
 */
export class Fan {
  #source: Source;

  /** Directions are used as given, so `t` counts their lengths. */
  constructor(origins: Vectors, directions: Vectors, options?: FanOptions) {
    const { weights, ...turns } = check.options(options, ["normals", "rotations", "weights"]);
    const towards = check.rows("directions", directions, 3).slice();
    const shared: Source = { kind: "fan", key: ++fansMade, towards };
    if (weights !== undefined) {
      shared.weights = check.spread("weights", weights, [towards.length / 3, 1], "direction");
    }
    this.#source = placed(shared, origins, turns);
  }

  /** The same directions from other origins, which are turned only as given here. */
  at(origins: Vectors, turns?: Turns): Fan {
    const fan = new Fan([], []);
    fan.#source = placed(this.#source, origins, check.options(turns, ["normals", "rotations"]));
    return fan;
  }

  /** @internal */
  get source(): Source {
    return this.#source;
  }
}

function placed(shared: Source, origins: Vectors, turns: Turns): Source {
  const starts = check.rows("origins", origins, 3).slice();
  const each = (name: keyof Turns, width: number): Float32Array | undefined =>
    turns[name] === undefined
      ? undefined
      : check.spread(name, turns[name], [starts.length / 3, width], "origin");
  return { ...shared, starts, normals: each("normals", 3), rotations: each("rotations", 4) };
}
