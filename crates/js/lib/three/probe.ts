/**
 * Turns a tree's hits into three.js's intersections. The tree only names triangles, in float32.
 * Each is then solved again in float64 by three.js's own `Ray`, so that the numbers are its own.
 */

import { BackSide, DoubleSide, FrontSide, Matrix4, Ray, Triangle, Vector2, Vector3 } from "three";
import type { Intersection, Mesh, Raycaster, Side } from "three";

import { vertexAt } from "./geometry.js";
import { isPosed } from "./pose.js";

/** A tree is asked for this much more than `near` to `far`, so that float64 settles the ends. */
export const MARGIN = 2 ** -10;
/** Relative to its coordinates, a ray that starts this near to a plane starts on it. */
const ON_THE_PLANE = 2 ** -40;

const [normal, offset, sample] = [new Vector3(), new Vector3(), new Vector3()];
const texel = new Vector2();

/** The last element of an inverse may be off by a rounding. */
export function isAffine({ elements: m }: Matrix4): boolean {
  return m[3] === 0 && m[7] === 0 && m[11] === 0 && Math.fround(m[15]) === 1;
}

/** A ray in a mesh's own space. Call `aim`, and then `select` and `intersect` for each triangle. */
export class Probe {
  readonly ray = new Ray();
  #worldRay!: Ray;
  #mesh!: Mesh;
  readonly #matrixWorld = new Matrix4();
  readonly #inverse = new Matrix4();
  #isPosed = false;

  readonly #triangle = new Triangle();
  readonly #face = { a: 0, b: 0, c: 0 };
  #faceIndex = 0;
  #u = 0;
  #v = 0;
  /** In the mesh's space. */
  readonly #point = new Vector3();

  /** `matrixWorld` is the mesh's, or that of one of its instances. */
  aim(worldRay: Ray, mesh: Mesh, matrixWorld: Matrix4): void {
    this.#worldRay = worldRay;
    this.#mesh = mesh;
    this.#isPosed = isPosed(mesh);
    // Rays often come one after another at the same mesh.
    if (!this.#matrixWorld.equals(matrixWorld)) {
      this.#inverse.copy(this.#matrixWorld.copy(matrixWorld)).invert();
    }
    this.ray.copy(worldRay).applyMatrix4(this.#inverse);
  }

  /** The world's length of a unit along `ray`. */
  get scale(): number {
    const m = this.#matrixWorld.elements;
    const { x, y, z } = this.ray.direction;
    offset.x = m[0] * x + m[4] * y + m[8] * z;
    offset.y = m[1] * x + m[5] * y + m[9] * z;
    offset.z = m[2] * x + m[6] * y + m[10] * z;
    return offset.length();
  }

  /** Takes the triangle that starts at `corner`, and the tree's weights of its last two vertices. */
  select(corner: number, u: number, v: number): void {
    const { geometry } = this.#mesh;
    this.#readPosition((this.#face.a = vertexAt(geometry, corner)), this.#triangle.a);
    this.#readPosition((this.#face.b = vertexAt(geometry, corner + 1)), this.#triangle.b);
    this.#readPosition((this.#face.c = vertexAt(geometry, corner + 2)), this.#triangle.c);
    this.#faceIndex = Math.floor(corner / 3);
    this.#u = u;
    this.#v = v;
  }

  /** Null if a raycaster would pass over the triangle, for its side or its distance. */
  intersect(side: Side, materialIndex: number, { near, far }: Raycaster): Intersection | null {
    if (!this.#solve(side) && !this.#isAhead(side)) return null;
    const found = this.#describe(materialIndex);
    return found.distance < near || found.distance > far ? null : found;
  }

  /** For a hit that a query has taken already, by its own rules. */
  accept(side: Side, materialIndex: number): Intersection {
    if (!this.#solve(side)) this.#solve(DoubleSide);
    return this.#describe(materialIndex);
  }

  /** For a hit on a mesh that has moved since, so that the ray no longer tells where it was. */
  recall(point: Vector3, materialIndex: number): Intersection {
    this.#blend();
    const distance = this.#worldRay.origin.distanceTo(point);
    return { ...this.#describe(materialIndex), point, distance };
  }

  /**
   * Finds the point, and says whether three.js agrees that there is one. At an edge it may give the
   * ray to the next triangle, which the tree has not named. The tree's point then stands.
   */
  #solve(side: Side): boolean {
    const { a, b, c } = this.#triangle;
    const found =
      side === BackSide
        ? this.ray.intersectTriangle(c, b, a, true, this.#point)
        : this.ray.intersectTriangle(a, b, c, side === FrontSide, this.#point);
    if (!found) this.#blend();
    return found !== null;
  }

  #blend(): void {
    const { a, b, c } = this.#triangle;
    this.#point.copy(a).multiplyScalar(1 - this.#u - this.#v);
    this.#point.addScaledVector(b, this.#u).addScaledVector(c, this.#v);
  }

  /** Whether the ray has yet to reach the triangle's plane, and will on a side that counts. */
  #isAhead(side: Side): boolean {
    const { a } = this.#triangle;
    const slope = this.#triangle.getNormal(normal).dot(this.ray.direction);
    const height = offset.subVectors(this.ray.origin, a).dot(normal);
    if (Math.abs(height) <= ON_THE_PLANE * a.length() || height * slope >= 0) return false;
    return side !== (slope < 0 ? BackSide : FrontSide);
  }

  #describe(materialIndex: number): Intersection {
    const point = new Vector3().copy(this.#point).applyMatrix4(this.#matrixWorld);
    const barycoord = new Vector3();
    this.#triangle.getBarycoord(this.#point, barycoord);
    const { a, b, c } = this.#face;
    const found: Intersection = {
      distance: this.#worldRay.origin.distanceTo(point),
      point,
      object: this.#mesh,
      face: { a, b, c, normal: this.#triangle.getNormal(new Vector3()), materialIndex },
      barycoord,
      faceIndex: this.#faceIndex,
    };
    const { attributes } = this.#mesh.geometry;
    if (attributes.uv) found.uv = this.#interpolate("uv", barycoord, new Vector2(), texel);
    if (attributes.uv1) found.uv1 = this.#interpolate("uv1", barycoord, new Vector2(), texel);
    if (attributes.normal) {
      found.normal = this.#interpolate("normal", barycoord, new Vector3(), sample);
      if (found.normal.dot(this.ray.direction) > 0) found.normal.negate();
    }
    return found;
  }

  #interpolate<T extends Vector2 | Vector3>(name: string, weights: Vector3, sum: T, value: T): T {
    sum.addScaledVector(this.#read(name, this.#face.a, value), weights.x);
    sum.addScaledVector(this.#read(name, this.#face.b, value), weights.y);
    sum.addScaledVector(this.#read(name, this.#face.c, value), weights.z);
    return sum;
  }

  #readPosition(vertex: number, target: Vector3): void {
    if (this.#isPosed) this.#mesh.getVertexPosition(vertex, target);
    else target.fromBufferAttribute(this.#mesh.geometry.attributes.position, vertex);
  }

  #read(name: string, vertex: number, target: Vector2 | Vector3): Vector3 {
    const mesh = this.#mesh;
    // Older versions of three.js pose nothing but positions.
    if (this.#isPosed && mesh.getVertexAttribute) mesh.getVertexAttribute(name, vertex, target);
    else (target as Vector3).fromBufferAttribute(mesh.geometry.attributes[name], vertex);
    return target as Vector3;
  }
}
