/** The part of `Scene` that answers questions about batches. */

import type { Source } from "../wasm/lean.js";
import * as check from "./arguments.js";
import type { Vectors } from "./arguments.js";
import type { Camera, ScreenPoints } from "./camera.js";
import { Casting } from "./casting.js";
import { Fan } from "./fan.js";
import type { Grid } from "./grid.js";
import type * as given from "./options.js";
import type { ClosestPoints, HitLists, Hits, Overlaps, Sums } from "./results.js";
import { equation } from "./shapes.js";
import { ofPoints, ofRays, owners, paired } from "./sources.js";
import { asHits } from "./table.js";

const CAST = ["backend", "verify", "signal", "onProgress", "onRun"];
const POINT = ["mask", "ignore", ...CAST];
const RAY = ["tMin", "tMax", "cullBack", "touching", ...POINT];
const SWEEP = ["radius", ...RAY];
const DISTANCE = ["maxDistance", "signed", ...POINT];

/** What stands in for origins and directions. */
export type Bundle = Fan | Camera | ScreenPoints;

/** Origins and directions, either of which may be one for all, or what stands in for both. */
export type RayArguments<Options> =
  [origins: Points, directions: Vectors, options?: Options] | [rays: Bundle, options?: Options];

export type Points = Vectors | Grid;

export interface BlockedOptions extends given.SweepOptions {
  /** Joins each of `a` with each of `b`. With M of those, result i·M + j is from a's ith to b's jth. */
  everyPair?: boolean;
}

export interface PlaneOptions extends given.CastOptions {
  /** Whether a GPU must give the CPU's bits, which are Unity's. */
  exact?: boolean;
}

/**
 * Directions are used as given, so `t` counts their lengths. A ray that is not finite hits nothing,
 * and none hits the surface that it starts on. A cast sees the scene and the arrays as they were at
 * the call.
 */
export abstract class Queries extends Casting {
  /**
   * A mirror counts its updates here.
   * @internal
   */
  epoch = 0;
  /**
   * By the `shape` of some hits, the epoch at which they were asked for.
   * @internal
   */
  readonly epochs = new WeakMap<object, number>();

  /** Each ray's first hit. */
  async nearest(...rays: RayArguments<given.SweepOptions & given.HitOptions>): Promise<Hits> {
    return this.#hits("nearest", ...cast(rays, ["include", ...SWEEP]));
  }

  /** Only the `t` of each ray's first hit, or infinity. */
  async ranges(...rays: RayArguments<given.SweepOptions>): Promise<Float32Array<ArrayBuffer>> {
    return this.#values("range", ...cast(rays, SWEEP));
  }

  /** 1 for each ray that hits anything, and otherwise 0. It is the fastest query. */
  async any(...rays: RayArguments<given.SweepOptions>): Promise<Uint8Array<ArrayBuffer>> {
    return this.#values("any", ...cast(rays, SWEEP));
  }

  /** How many hits `all` would list for each ray. A shared edge or vertex counts once. */
  async count(...rays: RayArguments<given.CountOptions>): Promise<Uint32Array<ArrayBuffer>> {
    return this.#values("count", ...cast(rays, ["perShape", ...RAY]));
  }

  /** Every hit of each ray, nearest first. */
  async all(...rays: RayArguments<given.CountOptions & given.ListOptions>): Promise<HitLists> {
    return this.#hits("all", ...cast(rays, ["maxHits", "perShape", "include", ...RAY]));
  }

  /** `any`, added up for each origin of a fan. No ray's own answer is kept. */
  async sum(fan: Fan, options?: given.SweepOptions): Promise<Sums> {
    if (!(fan instanceof Fan)) throw check.wrongType("fan", fan, "a Fan");
    const own = { ...check.options(options, SWEEP), sum: true };
    return (await this.ask({ name: "any", source: fan.source, options: own })) as unknown as Sums;
  }

  /** 1 where a surface lies between `a` and `b`. One that either end lies on does not count. */
  async blocked(a: Points, b: Vectors, options?: BlockedOptions): Promise<Uint8Array<ArrayBuffer>> {
    const own = check.options(options, ["everyPair", ...SWEEP]);
    const kind = check.flag("everyPair", own.everyPair ?? false) ? "pairs" : "segments";
    return this.#values("any", paired(kind, ["a", a], ["b", b]), own);
  }

  /** 1 for each point that is inside a mesh, a sphere, a capsule or a box. A mesh may have holes. */
  async contains(points: Points, options?: given.PointOptions): Promise<Uint8Array<ArrayBuffer>> {
    return this.#values("inside", ofPoints(points), check.options(options, POINT));
  }

  /** The closest point of any surface to each point. */
  async closest(
    points: Points,
    options?: given.DistanceOptions & given.HitOptions,
  ): Promise<ClosestPoints> {
    const own = check.options(options, ["include", ...DISTANCE]);
    return this.#hits("closest", ofPoints(points), own);
  }

  /** Only the distance of each closest point, or infinity. */
  async distance(
    points: Points,
    options?: given.DistanceOptions,
  ): Promise<Float32Array<ArrayBuffer>> {
    return this.#values("distance", ofPoints(points), check.options(options, DISTANCE));
  }

  /** Each shape within `radius` of each point. A mesh is a surface, and other shapes are solid. */
  async overlaps(
    points: Points,
    radius: given.Each,
    options?: given.PointOptions & given.ListOptions,
  ): Promise<Overlaps> {
    if (radius === undefined) throw check.wrongType("radius", radius, "a number");
    const own = { ...check.options(options, ["maxHits", "include", ...POINT]), radius };
    return this.#hits("overlaps", ofPoints(points), own);
  }

  /**
   * The light that reaches each point: weight × facing × transmitted, summed over `directions`.
   * Those point towards the light, and have any length. A point may lie on its surface.
   */
  async exposure(
    points: Points,
    directions: Vectors,
    options?: given.ExposureOptions,
  ): Promise<Float32Array<ArrayBuffer>> {
    const own = check.options(options, ["normals", "weights", "cosine", "tMax", ...POINT]);
    const towards = check.rows("directions", directions, 3);
    const source: Source = { ...ofPoints(points), kind: "sky", towards };
    if (own.normals !== undefined) {
      source.normals = check.spread("normals", own.normals, [owners(source), 3], "point");
    } else if (own.cosine) {
      throw check.wrongValue("cosine", "needs `normals`; for level ground, pass the way up");
    }
    if (own.weights !== undefined) {
      source.weights = check.spread("weights", own.weights, [towards.length / 3, 1], "direction");
    }
    return this.#values("exposure", source, own);
  }

  /**
   * Where each ray meets the plane [nx, ny, nz, d], as the `enter` of Unity's `Plane.Raycast`: above 0
   * for a hit. The scene's shapes play no part.
   */
  async castPlane(
    plane: ArrayLike<number>,
    ...rays: RayArguments<PlaneOptions>
  ): Promise<Float32Array<ArrayBuffer>> {
    const [source, options] = cast(rays, ["exact", ...CAST]);
    const name = check.flag("exact", options.exact ?? false) ? "exact" : "fast";
    const { values } = await this.ask({ name, source, options, plane: equation(plane) });
    return values as Float32Array<ArrayBuffer>;
  }

  async #values<T>(name: string, source: Source, options: object): Promise<T> {
    return (await this.ask({ name, source, options: { ...options } })).values as T;
  }

  async #hits<T>(name: string, source: Source, options: object): Promise<T> {
    const { epoch } = this;
    const columns = await this.ask({ name, source, options: { ...options }, hasHits: true });
    this.epochs.set(columns.shape, epoch);
    return asHits(columns, source.kind === "points");
  }
}

function cast<T extends object>(rays: RayArguments<T>, known: string[]): [Source, Partial<T>] {
  const [source, options] = ofRays<T>(rays[0], rays[1], rays[2]);
  return [source, check.options(options, known)];
}
