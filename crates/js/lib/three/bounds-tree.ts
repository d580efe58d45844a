/** The tree of one geometry, for single rays. */

import { Box3, type BufferGeometry, type Matrix4, type Ray, Sphere, Vector3 } from "three";

import start, { Tree } from "../../wasm/picks.js";
import { Heap } from "../heap.js";
import { load } from "../loading.js";
import { GeometryWatch, cornerCount, positionsOf } from "./geometry.js";

const url = (): URL => new URL("../../wasm/picks_bg.wasm", import.meta.url);

/**
 * It is awaited here, since `computeBoundsTree` cannot wait.
 * @internal
 */
export const heap = new Heap(await load("picks", start, url));

/** Well above float32's error within a mesh, as a share of its diagonal. */
const SLACK = 2 ** -16;

const offset = new Vector3();

/** What `computeBoundsTree` leaves in `geometry.boundsTree`. It follows each `needsUpdate`. */
export class BoundsTree {
  readonly #watch = new GeometryWatch();
  #tree: Tree | undefined;
  #isRead = false;
  /** Around the mesh, with `#slack` to spare. */
  readonly #box = new Box3();
  readonly #sphere = new Sphere();
  #slack = 0;
  #isUsable = false;
  #hasWarned = false;

  /** @internal */
  constructor(readonly geometry: BufferGeometry) {
    this.refresh();
  }

  /** Reads the positions again now. After `needsUpdate`, the next ray would do so anyway. */
  refit(): void {
    this.refresh(true);
  }

  /**
   * Follows the geometry. False if that has no triangles, or numbers that no tree can hold.
   * @internal
   */
  refresh(mustRefit = false): boolean {
    const need = this.#watch.needs(this.geometry);
    if (need === "rebuild") this.free();
    if (need || mustRefit || !this.#isRead) this.#read();
    return this.#isUsable;
  }

  /**
   * Frees its memory. A ray would build it again, since a disposed geometry may still be used.
   * @internal
   */
  readonly free = (): void => {
    this.geometry.removeEventListener("dispose", this.free);
    this.#tree?.free();
    [this.#tree, this.#isRead] = [undefined, false];
  };

  /**
   * False if a ray of the world surely misses. Most do, and this needs no inverse.
   * @internal
   */
  mayMeet({ origin, direction }: Ray, matrixWorld: Matrix4): boolean {
    const { center, radius } = this.#sphere;
    const m = matrixWorld.elements;
    // Unlike the largest scale on an axis, this bounds the stretch of a shear too.
    let stretch = 0;
    for (let at = 0; at < 12; at++) stretch += m[at] * m[at];
    offset.copy(center).applyMatrix4(matrixWorld).sub(origin).cross(direction);
    return offset.lengthSq() <= radius * radius * stretch * direction.lengthSq();
  }

  /**
   * Where in `heap.numbers` the count of hits is, or −1 for none. Hits just beyond the range may be
   * among them. `refresh` must have said yes.
   * @internal
   */
  cast(
    { origin, direction }: Ray,
    near: number,
    far: number,
    cullsBack: boolean,
    wantsAll: boolean,
  ): number {
    // A ray that starts at the box loses least to float32.
    const { min, max } = this.#box;
    span.enter = Math.max(near, 0) - this.#slack;
    span.exit = far + this.#slack;
    clip(origin.x, direction.x, min.x, max.x);
    clip(origin.y, direction.y, min.y, max.y);
    clip(origin.z, direction.z, min.z, max.z);
    const { enter, exit } = span;
    if (!(enter < exit)) return -1;
    // prettier-ignore
    return this.#tree!.cast(
      origin.x + enter * direction.x, origin.y + enter * direction.y, origin.z + enter * direction.z,
      direction.x, direction.y, direction.z, exit - enter, cullsBack, wantsAll,
    ) / Float64Array.BYTES_PER_ELEMENT;
  }

  #read(): void {
    const { geometry } = this;
    geometry.addEventListener("dispose", this.free);
    [this.#isRead, this.#isUsable] = [true, false];
    if (cornerCount(geometry) < 3) return;
    try {
      const positions = positionsOf(geometry, 0, geometry.attributes.position.count);
      if (this.#tree) this.#tree.refit(positions);
      else this.#tree = new Tree(positions, indicesOf(geometry));
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      if (!this.#hasWarned)
        console.warn(`planecast: three.js casts at a geometry, since ${error.message}`);
      this.#hasWarned = true;
      return;
    }
    const [bounds, { min, max }] = [this.#tree.bounds(), this.#box];
    this.#slack = SLACK * min.fromArray(bounds).distanceTo(max.fromArray(bounds, 3));
    this.#box.expandByScalar(this.#slack);
    this.#box.getBoundingSphere(this.#sphere);
    this.#isUsable = true;
  }
}

function indicesOf(geometry: BufferGeometry): Uint32Array {
  const indices = new Uint32Array(3 * Math.floor(cornerCount(geometry) / 3));
  if (geometry.index) indices.set(geometry.index.array.subarray(0, indices.length));
  else for (let at = 0; at < indices.length; at++) indices[at] = at;
  return indices;
}

/** The stretch of a ray that `clip` has left. */
const span = { enter: 0, exit: Infinity };

/** Narrows `span` to one slab of a box. A ray that is NaN is left with none. */
function clip(origin: number, direction: number, min: number, max: number): void {
  const toMin = (min - origin) / direction;
  const toMax = (max - origin) / direction;
  span.enter = Math.max(span.enter, Math.min(toMin, toMax));
  span.exit = Math.min(span.exit, Math.max(toMin, toMax));
}
