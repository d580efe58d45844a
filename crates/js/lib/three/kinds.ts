/** Tells three.js's kinds of object apart by their flags, as three.js does. */

import type { BatchedMesh, InstancedMesh, Mesh, Object3D, SkinnedMesh } from "three";

export const isMesh = (it: Object3D): it is Mesh => (it as Mesh).isMesh === true;

export const isInstanced = (it: Object3D): it is InstancedMesh =>
  (it as InstancedMesh).isInstancedMesh === true;

export const isBatched = (it: Object3D): it is BatchedMesh =>
  (it as BatchedMesh).isBatchedMesh === true;

export const isSkinned = (it: Object3D): it is SkinnedMesh =>
  (it as SkinnedMesh).isSkinnedMesh === true;
