/** The part of `Scene` that holds shapes. */

import type * as native from "../wasm/lean.js";
import * as check from "./arguments.js";
import type { Matrix, Vector, Vectors } from "./arguments.js";

export interface ShapeOptions {
  /** Any affine matrix. */
  transform?: Matrix;
  /** The bits that a query's `mask` tests. The default is 1. */
  layers?: number;
  /** Of two hits at one `t`, that of the larger order comes first. */
  order?: number;
  /** Whether `cullBack` spares its back faces. */
  twoSided?: boolean;
  /** The share of light that passes through it in `exposure`, from 0 to 1. */
  transmittance?: number;
  name?: string;
}

export interface HeightfieldOptions extends ShapeOptions {
  /** Between columns and between rows, or one number for both. The default is 1. */
  spacing?: number | ArrayLike<number>;
}

export type Triple = [number, number, number];

const UNPLACED = ["layers", "order", "twoSided", "transmittance", "name"];
const PLACED = ["transform", ...UNPLACED];
/** So many warnings are remembered, and not given twice. */
const MOST_REMEMBERED = 64;

/** Each `add` method returns the new shape's id. Ids count from 0, and are never used again. */
export abstract class Shapes {
  #native: native.Scene | undefined;
  readonly #onWarning: (message: string) => void;
  readonly #warned = new Set<string>();

  /** @internal */
  protected constructor(scene: native.Scene, onWarning: (message: string) => void) {
    [this.#native, this.#onWarning] = [scene, onWarning];
  }

  /** @internal */
  get native(): native.Scene {
    if (this.#native) return this.#native;
    throw new TypeError("the `scene` has been disposed of; create another");
  }

  /** @internal */
  warn(message: string): void {
    if (this.#warned.has(message)) return;
    if (this.#warned.size < MOST_REMEMBERED) this.#warned.add(message);
    this.#onWarning(message);
  }

  /** @internal */
  protected passOnWarnings<T>(result: T): T {
    this.native.take_warnings().forEach((it) => this.warn(it));
    return result;
  }

  /** Frees its memory now, and not when it is collected. Casts that have begun still finish. */
  dispose(): void {
    this.#native?.free();
    this.#native = undefined;
  }

  /**
   * Adds triangles, and builds their tree. With no `indices`, each three positions are a triangle.
   * Seen from its front, a triangle's corners run anticlockwise. The arrays are copied.
   */
  addMesh(positions: Vectors, indices?: Vectors | null, options?: ShapeOptions): number {
    const vertices = check.rows("positions", positions, 3);
    const count = vertices.length / 3;
    if ((indices ?? null) === null && count % 3 !== 0) {
      throw check.wrongValue("positions", `are ${count}; pass 3 for each triangle, or \`indices\``);
    }
    const corners = indices ?? new Uint32Array(count).map((_, at) => at);
    const triangles = check.indices("indices", corners, 3, count);
    return this.passOnWarnings(this.native.add_mesh(vertices, triangles, settings(options)));
  }

  /**
   * Adds terrain that faces +z. The vertex of row i and column j is at
   * (j·sx, i·sy, heights[i·columns + j]). A height that is NaN makes a hole.
   */
  addHeightfield(
    heights: ArrayLike<number>,
    columns: number,
    options?: HeightfieldOptions,
  ): number {
    const { spacing = 1, ...rest } = check.options(options, ["spacing", ...PLACED]);
    const samples = check.rows("heights", heights, 1);
    if (samples.length % check.integer("columns", columns, 2, 2 ** 31) !== 0) {
      throw check.wrongValue("heights", `are ${samples.length}; pass whole rows of ${columns}`);
    }
    const steps = check.finite("spacing", check.isList(spacing) ? spacing : [spacing, spacing], 2);
    return this.passOnWarnings(
      this.native.add_heightfield(samples, columns, steps, settings(rest)),
    );
  }

  /** Adds shape `id` again, elsewhere, with its settings but for those given. A mesh is not copied. */
  addInstance(id: number, transform: Matrix, options?: Omit<ShapeOptions, "transform">): number {
    const own = { ...settings(options, UNPLACED), transform: check.matrix("transform", transform) };
    return this.native.add_instance(check.shapeId("id", id), own);
  }

  /** Adds the endless plane [nx, ny, nz, d], where n·x + d = 0. Its front faces along n. */
  addPlane(plane: ArrayLike<number>, options?: Omit<ShapeOptions, "transform">): number {
    return this.native.add_shape("plane", equation(plane), settings(options, UNPLACED));
  }

  /** Adds a rectangle [width, height], centred in its xy plane. Its front faces −z. */
  addRect(size: ArrayLike<number>, options?: ShapeOptions): number {
    return this.native.add_shape("rect", sizes("size", size, 2), settings(options));
  }

  addSphere(radius: number, options?: ShapeOptions): number {
    const numbers = Float64Array.of(check.number("radius", radius, 0));
    return this.native.add_shape("sphere", numbers, settings(options));
  }

  /** Adds a capsule along its y axis. `height` is from tip to tip. */
  addCapsule(radius: number, height: number, options?: ShapeOptions): number {
    const numbers = [check.number("radius", radius, 0), check.number("height", height, 0)];
    return this.native.add_shape("capsule", Float64Array.from(numbers), settings(options));
  }

  /** Adds a box of these whole lengths. A hit's `primitive` is 0 to 5 for −x, +x, −y, +y, −z and +z. */
  addBox(size: Vector, options?: ShapeOptions): number {
    return this.native.add_shape("box", sizes("size", size, 3), settings(options));
  }

  /** Column-major. */
  getTransform(id: number): Float64Array {
    return this.native.transform(check.shapeId("id", id));
  }

  setTransform(id: number, transform: Matrix): void {
    const ids = Uint32Array.of(check.shapeId("id", id));
    this.native.set_transforms(ids, check.matrix("transform", transform));
  }

  /** Moves many shapes, by 16 numbers or a matrix for each. If one move is refused, none is made. */
  setTransforms(ids: ArrayLike<number>, transforms: ArrayLike<number> | readonly Matrix[]): void {
    const shapes = check.indices("ids", ids, 1, check.NO_SHAPE);
    const numbers = check.rows("transforms", transforms, 16);
    if (numbers.length !== 16 * shapes.length) {
      const problem = `are ${numbers.length / 16}; pass ${shapes.length}, which is one for each id`;
      throw check.wrongValue("transforms", problem);
    }
    this.native.set_transforms(shapes, new Float64Array(numbers));
  }

  /** Deforms a mesh, far sooner than it could be built. Its other instances do not change. */
  setVertices(id: number, positions: Vectors): void {
    this.native.set_vertices(check.shapeId("id", id), check.rows("positions", positions, 3));
    this.passOnWarnings(undefined);
  }

  /** With 0, nothing hits it. */
  setLayers(id: number, layers: number): void {
    this.native.set_layers(check.shapeId("id", id), check.bits("layers", layers));
  }

  setTransmittance(id: number, transmittance: number): void {
    const share = check.number("transmittance", transmittance);
    this.native.set_transmittance(check.shapeId("id", id), share);
  }

  /** No other id changes. */
  remove(id: number): void {
    this.native.remove(check.shapeId("id", id));
  }

  /** The number of shapes. */
  get size(): number {
    return this.native.size();
  }

  /** Each instance counts. */
  get triangleCount(): number {
    return this.native.triangle_count();
  }

  /** The corners of the box around all shapes but planes, if there are any. */
  get bounds(): { min: Triple; max: Triple } | null {
    const it = this.native.bounds();
    return it ? { min: [it[0], it[1], it[2]], max: [it[3], it[4], it[5]] } : null;
  }

  has(id: number): boolean {
    return typeof id === "number" && id >>> 0 === id && this.native.has(id);
  }

  ids(): Uint32Array {
    return this.native.ids();
  }

  /** That from its options or its file, if it has one. A file's may hold any text. */
  name(id: number): string | null {
    return this.native.name(check.shapeId("id", id)) ?? null;
  }

  /** A copy of a mesh, in the world. If it is mirrored, the last two corners of each triangle swap. */
  mesh(id: number): { positions: Float64Array; indices: Uint32Array } {
    const [positions, indices] = this.native.mesh(check.shapeId("id", id));
    return { positions, indices };
  }

  /** The three corners of a hit's triangle, as `mesh` has them, or null if it hit no triangle. */
  triangle(id: number, primitive: number): Float64Array | null {
    const numbers = [check.shapeId("id", id), check.shapeId("primitive", primitive)] as const;
    return this.native.triangle(...numbers) ?? null;
  }
}

function settings(options: ShapeOptions | undefined, known = PLACED): native.Settings {
  const { transform, layers, order, twoSided, transmittance, name } = check.options(options, known);
  return {
    transform: check.optional(check.matrix, "transform", transform),
    layers: check.optional(check.bits, "layers", layers),
    order: order === undefined ? order : check.integer("order", order, -(2 ** 31), 2 ** 31 - 1),
    twoSided: check.optional(check.flag, "twoSided", twoSided),
    transmittance: check.optional(check.number, "transmittance", transmittance),
    name: check.optional(check.text, "name", name),
  };
}

function sizes(name: string, value: unknown, length: number): Float64Array {
  return check.finite(name, value, length).map((it) => check.number(name, it, 0));
}

/** @internal */
export function equation(plane: unknown): Float64Array {
  const numbers = check.finite("plane", plane, 4);
  if (numbers.subarray(0, 3).some(Math.fround)) return numbers;
  throw check.wrongValue("plane", "has a zero normal; use [nx, ny, nz, d] with some direction");
}
