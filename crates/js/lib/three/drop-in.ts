/** What users of three-mesh-bvh put on three.js's prototypes, under the names that they know. */

import { BatchedMesh, Line, Matrix4, Mesh, Points, InstancedMesh, SkinnedMesh } from "three";
import type { BufferGeometry, Intersection, Object3D, Raycaster } from "three";

import * as check from "../arguments.js";
import { BoundsTree } from "./bounds-tree.js";
import { isBatched, isInstanced, isMesh } from "./kinds.js";
import { drawsWholeTriangles, pick } from "./pick.js";
import { isPosed } from "./pose.js";
import { isAffine } from "./probe.js";

declare module "three" {
  interface BufferGeometry {
    boundsTree?: BoundsTree | null;
    computeBoundsTree: typeof computeBoundsTree;
    disposeBoundsTree: typeof disposeBoundsTree;
  }

  interface BatchedMesh {
    computeBoundsTree: typeof computeBatchedBoundsTree;
    disposeBoundsTree: typeof disposeBatchedBoundsTree;
  }

  interface Raycaster {
    /** Whether `acceleratedRaycast` gives only the first hit of each mesh or instance. */
    firstHitOnly?: boolean;
  }
}

/** three-mesh-bvh's options. They are all ignored. */
export type BoundsTreeOptions = object;

/** three-mesh-bvh's strategies, for such options. */
export const [CENTER, AVERAGE, SAH] = [0, 1, 2];

/** three.js's own raycasts, before any is replaced. Subclasses come first. */
const ORIGINALS = [BatchedMesh, InstancedMesh, SkinnedMesh, Mesh, Line, Points].map((kind) => ({
  kind,
  // eslint-disable-next-line @typescript-eslint/unbound-method -- it is called with an object
  raycast: kind.prototype.raycast,
}));

const instanceMatrix = new Matrix4();

/** For `BufferGeometry.prototype`. Builds a tree, and leaves the geometry's arrays as they are. */
export function computeBoundsTree(this: BufferGeometry, options?: BoundsTreeOptions): BoundsTree;
export function computeBoundsTree(this: BufferGeometry): BoundsTree {
  disposeBoundsTree.call(this);
  return (this.boundsTree = new BoundsTree(this));
}

/** For `BufferGeometry.prototype`. Frees the tree, so that three.js casts at the geometry again. */
export function disposeBoundsTree(this: BufferGeometry): void {
  if (!this?.isBufferGeometry)
    throw check.wrongType("this", this, "a BufferGeometry, as in `geometry.computeBoundsTree()`");
  if (this.boundsTree instanceof BoundsTree) this.boundsTree.free();
  this.boundsTree = null;
}

/** For `BatchedMesh.prototype`. It does nothing: three.js casts at a batch, or a `Mirror` does. */
export const computeBatchedBoundsTree: (
  id?: number,
  options?: BoundsTreeOptions,
) => void = () => {};

/** For `BatchedMesh.prototype`. It does nothing. */
export const disposeBatchedBoundsTree: (id?: number) => void = () => {};

/** For `Mesh.prototype.raycast`. Whatever a tree cannot answer goes to three.js's own raycast. */
export function acceleratedRaycast(
  this: Object3D,
  raycaster: Raycaster,
  intersects: Intersection[],
): void {
  const tree = treeFor(this);
  if (!tree) {
    const original = ORIGINALS.find(({ kind }) => this instanceof kind);
    if (!original) throw check.wrongType("this", this, "a Mesh, a Line or Points");
    original.raycast.call(this, raycaster, intersects);
  } else if (isInstanced(this)) {
    pickInstances(tree, this, raycaster, intersects);
  } else {
    pick(tree, this as Mesh, this.matrixWorld, raycaster, intersects);
  }
}

/**
 * Whether an object has three.js's raycast, or this one, or that of its class's prototype.
 * @internal
 */
export function hasUsualRaycast(object: Object3D): boolean {
  if (object.raycast === acceleratedRaycast) return true;
  return ORIGINALS.some(
    ({ kind, raycast }) => object.raycast === raycast || object.raycast === kind.prototype.raycast,
  );
}

function treeFor(object: Object3D): BoundsTree | null {
  if (!isMesh(object) || isBatched(object)) return null;
  const tree = object.geometry.boundsTree;
  if (!(tree instanceof BoundsTree) || tree.geometry !== object.geometry || !object.material) {
    return null;
  }
  const suits = !isPosed(object) && isAffine(object.matrixWorld) && drawsWholeTriangles(object);
  return suits && tree.refresh() ? tree : null;
}

function pickInstances(
  tree: BoundsTree,
  mesh: InstancedMesh,
  raycaster: Raycaster,
  found: Intersection[],
): void {
  for (let instanceId = 0; instanceId < mesh.count; instanceId++) {
    const before = found.length;
    mesh.getMatrixAt(instanceId, instanceMatrix);
    pick(tree, mesh, instanceMatrix.premultiply(mesh.matrixWorld), raycaster, found);
    for (let at = before; at < found.length; at++) found[at].instanceId = instanceId;
  }
}
