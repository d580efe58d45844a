/** Points that are made from their numbers. */

import * as check from "./arguments.js";
import type { Vector } from "./arguments.js";

/**
 * The centres of the cells of the box from `low` to `high`, to pass to a query in place of points
 * or origins.
 * With `shape` (nx, ny, nz), the result for cell (i, j, k) is at (i·ny + j)·nz + k.
 */
export class Grid {
  readonly low: Readonly<Float64Array>;
  readonly high: Readonly<Float64Array>;
  readonly shape: readonly number[];

  constructor(low: Vector, high: Vector, shape: Vector) {
    this.low = check.finite("low", low, 3);
    this.high = check.finite("high", high, 3);
    this.shape = Array.from(check.finite("shape", shape, 3), (it) =>
      check.integer("shape", it, 1, 2 ** 22),
    );
  }
}
