/** A tree of three.js objects as a `Scene`, and that scene's hits as three.js's intersections. */

import { Vector3 } from "three";
import type { Intersection, Mesh, Object3D, Ray, Raycaster } from "three";

import * as check from "../arguments.js";
import type { Hit, Hits } from "../results.js";
import { Scene, type SceneOptions } from "../scene.js";
import { hasUsualRaycast } from "./drop-in.js";
import { isInstanced, isMesh } from "./kinds.js";
import { MARGIN, Probe } from "./probe.js";
import { Replica, type Shape, type Source } from "./replica.js";
import { type Span, isFlipped, locate } from "./spans.js";

export interface MirrorOptions extends SceneOptions {
  /** Leaves out objects and materials that are not `visible`. By default they are hit, as by a `Raycaster`. */
  visibleOnly?: boolean;
  /** Asked of each object at each update. True leaves it out, with its descendants. */
  exclude?: (object: Object3D) => boolean;
}

const OPTIONS = ["visibleOnly", "exclude", "backend", "origin", "onWarning"];

/**
 * The meshes under an object, in the world, as a `Raycaster` sees them. A shape has its object's
 * `layers`. A query honours the `side` of materials if it has `cullBack`.
 */
export class Mirror {
  readonly #replica: Replica;
  readonly #probe = new Probe();

  private constructor(
    readonly root: Object3D,
    /** For every query. Shapes may be added to it, but those of the mirror are changed by `update` alone. */
    readonly scene: Scene,
    private readonly visibleOnly: boolean,
    private readonly exclude: MirrorOptions["exclude"],
  ) {
    if (!scene) throw new TypeError("make a `mirror` with `await Mirror.create(root)`");
    this.#replica = new Replica(scene, visibleOnly);
  }

  static async create(root: Object3D, options?: MirrorOptions): Promise<Mirror> {
    if (!root?.isObject3D) throw check.wrongType("root", root, "an Object3D");
    const { visibleOnly = false, exclude, ...rest } = check.options(options, OPTIONS);
    const own = [
      check.flag("visibleOnly", visibleOnly),
      check.callback("exclude", exclude),
    ] as const;
    const mirror = new Mirror(root, await Scene.create(rest), ...own);
    try {
      mirror.update();
    } catch (error) {
      mirror.dispose();
      throw error;
    }
    return mirror;
  }

  /**
   * Updates the objects' world matrices, and follows all that has changed. A shape keeps its id while
   * it moves or hides, but may get another when its triangles change. A mesh that cannot be mirrored,
   * such as one with a NaN vertex, is a `RangeError` once all the others have been followed.
   */
  update(): void {
    // It throws after `dispose`, even if nothing has changed.
    void this.scene.native;
    this.root.updateWorldMatrix(true, false);
    // A skinned mesh updates its bind matrix only in this.
    this.root.updateMatrixWorld(true);
    let isVisible = true;
    this.root.traverseAncestors((it) => (isVisible &&= it.visible));
    const faults: Error[] = [];
    try {
      this.#visit(this.root, isVisible, faults);
    } finally {
      this.#replica.finish();
    }
    if (faults.length > 0) throw faults[0];
  }

  /** What a hit's shape stands for. Null for a miss, and for any shape that is not the mirror's. */
  sourceOf(shape: number): Source | null {
    return this.#replica.shapes.get(check.shapeId("shape", shape))?.source ?? null;
  }

  /**
   * The shapes of an object and its descendants, or of one instance of an `InstancedMesh` or a
   * `BatchedMesh`. A mesh has two if only some of its materials are double-sided.
   */
  shapesOf(object: Object3D, instance?: number): number[] {
    if (!object?.isObject3D) throw check.wrongType("object", object, "an Object3D");
    const [index, objects] = [
      check.optional(check.shapeId, "instance", instance),
      [] as Object3D[],
    ];
    if (index === undefined) object.traverse((it) => objects.push(it));
    else objects.push(object);
    return objects.flatMap((it) => this.#replica.shapesOf(it as Mesh, index)).map((it) => it.id);
  }

  /** three.js's number for a hit's triangle. It is `primitive`, unless the shape skips triangles. */
  faceIndexOf(shape: number, primitive: number): number {
    const [, corner] = triangleOf(this.#shape("shape", shape), primitive);
    return Math.floor(corner / 3);
  }

  /** A row of `nearest` or `all`, or null for a miss. `ray` is the row's. */
  intersectionAt(hits: Hits, row: number, ray: Ray): Intersection | null {
    if (!hits?.shape || !hits.uv) throw check.wrongType("hits", hits, "the result of a query");
    check.integer("row", row, 0, hits.length - 1);
    if (!isRay(ray)) throw check.wrongType("ray", ray, "a Ray");
    if (!hits.hit[row]) return null;
    const shape = this.#shape(`hits.shape[${row}]`, hits.shape[row]);
    const span = this.#select(ray, shape, hits.primitive[row], hits.uv.subarray(2 * row));
    // A render loop may update while a batch is awaited.
    const hasMoved = shape.epoch >= (this.scene.epochs.get(hits.shape) ?? Infinity);
    const found = hasMoved
      ? this.#probe.recall(new Vector3().fromArray(hits.point, 3 * row), span.materialIndex)
      : this.#probe.accept(span.side, span.materialIndex);
    return { ...found, ...shape.source };
  }

  /**
   * As `raycaster.intersectObject(root)`, but through one tree of all the meshes. With
   * `firstHitOnly`, it gives the first hit of them all.
   */
  intersect(raycaster: Raycaster): Intersection[] {
    if (!isRay(raycaster?.ray)) throw check.wrongType("raycaster", raycaster, "a Raycaster");
    const { ray, near, far, layers, firstHitOnly } = raycaster;
    const direction = ray.direction.clone().normalize();
    const options = {
      tMin: Math.max(check.number("raycaster.near", near), 0) * (1 - MARGIN),
      tMax: Math.max(check.number("raycaster.far", far), 0) * (1 + MARGIN),
      mask: layers.mask,
      cullBack: true,
      touching: true,
    };
    const refine = (hit: Hit): Intersection[] => {
      const shape = this.#replica.shapes.get(hit.shape);
      if (!shape) return [];
      const span = this.#select(ray, shape, hit.primitive, hit.uv);
      const found = this.#probe.intersect(span.side, span.materialIndex, raycaster);
      return found ? [Object.assign(found, shape.source)] : [];
    };
    if (options.tMin > options.tMax) return [];
    if (firstHitOnly) {
      const hit = this.scene.raycast(ray.origin, direction, options);
      const first = hit ? refine(hit) : [];
      if (!hit || first.length > 0) return first;
    }
    const all = this.scene.raycastAll(ray.origin, direction, options).flatMap(refine);
    return all.sort((a, b) => a.distance - b.distance).slice(0, firstHitOnly ? 1 : undefined);
  }

  /** Frees the scene. The objects are left as they are. */
  dispose(): void {
    this.scene.dispose();
  }

  #visit(object: Object3D, isParentVisible: boolean, faults: Error[]): void {
    if (this.exclude?.(object)) {
      if (object === this.root)
        this.scene.warn("the mirror is empty, since `exclude` names its root");
      return;
    }
    const isVisible = isParentVisible && object.visible;
    try {
      this.#follow(object, isVisible || !this.visibleOnly ? object.layers.mask : 0);
    } catch (cause) {
      if (!(cause instanceof RangeError)) throw cause;
      const name = `${object.type} ${JSON.stringify(object.name)}`;
      faults.push(check.wrongValue("root", `holds a faulty ${name}: ${cause.message}`));
    }
    for (const child of object.children) this.#visit(child, isVisible, faults);
  }

  #follow(object: Object3D, layers: number): void {
    if (isMesh(object) && hasUsualRaycast(object)) {
      if (isInstanced(object) && object.morphTexture) {
        this.scene.warn("a mirror ignores the morph targets of instances, as a Raycaster does");
      }
      this.#replica.follow(object, layers);
    } else if ("geometry" in object && layers !== 0) {
      const reason = isMesh(object) ? "has a `raycast` of its own" : "is not a mesh";
      const remedy = "to hear no more of it, leave it out with `exclude`";
      this.scene.warn(`a mirror skips a ${object.type}, which ${reason}; ${remedy}`);
    }
  }

  #shape(name: string, id: number): Shape {
    const shape = this.#replica.shapes.get(check.shapeId(name, id));
    if (shape) return shape;
    throw check.wrongValue(name, `is ${id}, which is not or no longer a shape of this mirror`);
  }

  /** Readies the probe for a hit. */
  #select(ray: Ray, shape: Shape, primitive: number, uv: ArrayLike<number>): Span {
    const [span, corner] = triangleOf(shape, primitive);
    const [u, v] = isFlipped(span) ? [uv[1], uv[0]] : [uv[0], uv[1]];
    this.#probe.aim(ray, shape.source.object, shape.matrixWorld);
    this.#probe.select(corner, u, v);
    return span;
  }
}

function triangleOf({ id, part }: Shape, primitive: number): [Span, number] {
  const found = locate(part.spans, check.shapeId("primitive", primitive));
  if (found) return found;
  throw check.wrongValue("primitive", `is ${primitive}, which is no triangle of shape ${id}`);
}

function isRay(ray: Ray | undefined): boolean {
  return ray?.origin?.isVector3 === true && ray.direction?.isVector3 === true;
}
