/** What the queries give. It is all plain data, which outlives its scene and needs no disposing. */

/** What rays met. Each array has an item for each ray, or a flat pair or triple. */
export interface Hits {
  /** The number of items. */
  readonly length: number;
  /** 1 for a hit, and 0 for a miss. */
  readonly hit: Uint8Array<ArrayBuffer>;
  /** How far along the ray it is, in lengths of the direction. Infinite for a miss. */
  readonly t: Float32Array<ArrayBuffer>;
  /** The shape's id. `NO_SHAPE` for a miss. */
  readonly shape: Uint32Array<ArrayBuffer>;
  /** The index of the triangle, or of a box's face, and otherwise 0. `NO_SHAPE` for a miss. */
  readonly primitive: Uint32Array<ArrayBuffer>;
  /** The weights of a triangle's second and third vertex, or the point on a rectangle. */
  readonly uv: Float32Array<ArrayBuffer>;
  /** 1 if it met the front face. */
  readonly front: Uint8Array<ArrayBuffer>;
  /** Where it is, on the surface, so that another ray can start there. NaN for a miss. */
  readonly point: Float64Array<ArrayBuffer>;
  /** The unit normal of the front face. Zero for a miss. */
  readonly normal: Float32Array<ArrayBuffer>;
  /** If `include` names it: `point`, moved just to the side that the ray came from, for bounces. */
  readonly spawn: Float64Array<ArrayBuffer>;
  /** If `include` names it: how far it is from a camera's eye, along its axis. */
  readonly depth: Float32Array<ArrayBuffer>;
}

/** Every hit of every ray: ray after ray, and each one's nearest first. */
export interface HitLists extends Hits {
  /** Ray i has the items from `offsets[i]` up to `offsets[i + 1]`. */
  readonly offsets: Uint32Array<ArrayBuffer>;
  /** For each hit, the number of its ray. */
  readonly ray: Uint32Array<ArrayBuffer>;
  /** For each ray, 1 if `maxHits` cut its list short. */
  readonly truncated: Uint8Array<ArrayBuffer>;
}

export interface ClosestPoints extends Hits {
  /** Another name for `t`. Infinite where nothing was found. */
  readonly distance: Float32Array<ArrayBuffer>;
}

/** The shapes near each point, nearest first. `ray` gives the number of the point. */
export interface Overlaps extends HitLists, ClosestPoints {}

/** For each origin of a fan, how many of its rays hit, and the sum of their weights. */
export interface Sums {
  readonly hits: Uint32Array<ArrayBuffer>;
  readonly weight: Float32Array<ArrayBuffer>;
}

/** What one ray met. The fields are those of `Hits`. */
export interface Hit {
  t: number;
  shape: number;
  primitive: number;
  uv: [number, number];
  front: boolean;
  point: [number, number, number];
  normal: [number, number, number];
}

/** What ran where. A ray counts once for each part of a far-flung scene that it is cast at. */
export interface Run {
  gpuRays: number;
  cpuRays: number;
  /** Why the CPU cast rays that were meant for the GPU, if it did. */
  fallback?: string;
  /** With `verify`. */
  report?: Report;
}

export interface Report {
  passed: boolean;
  rays: number;
  wrong: number;
  /** The verdict in words, with the first wrong rays. */
  text: string;
}

/** With `verify`, an answer lay outside its error bound. */
export class VerificationError extends Error {
  override readonly name = "VerificationError";

  constructor(readonly report: Report) {
    super(report.text);
  }
}
