/** Meshes whose vertices are not their geometry's: skinned, morphed, or moved by a subclass. */

import { type Matrix4, Mesh, SkinnedMesh, Vector3 } from "three";

import { type Attribute, versionOf } from "./geometry.js";
import { isBatched, isInstanced, isSkinned } from "./kinds.js";
import type { Watch } from "./watch.js";

type VertexReader = Pick<Mesh, "getVertexPosition" | "getVertexAttribute">;

/** Whether a pose may change its vertices. three.js's raycasts pose no instances. */
export function isPosable(mesh: Mesh): boolean {
  const mayDiffer = mesh.morphTargetInfluences !== undefined || !readsAs(Mesh.prototype, mesh);
  return mayDiffer && !isInstanced(mesh) && !isBatched(mesh);
}

/** Whether a pose changes them now. */
export function isPosed(mesh: Mesh): boolean {
  if (!isPosable(mesh)) return false;
  return !readsAs(Mesh.prototype, mesh) || mesh.morphTargetInfluences?.some(Boolean) === true;
}

function readsAs(prototype: VertexReader, mesh: Mesh): boolean {
  return (
    mesh.getVertexPosition === prototype.getVertexPosition &&
    mesh.getVertexAttribute === prototype.getVertexAttribute
  );
}

/** The positions of the vertices from `first` up to `end`, in the mesh's own space. */
export function posedPositions(mesh: Mesh, first: number, end: number): Float64Array {
  const [positions, position] = [new Float64Array(3 * (end - first)), new Vector3()];
  for (let vertex = first; vertex < end; vertex++) {
    mesh.getVertexPosition(vertex, position).toArray(positions, 3 * (vertex - first));
  }
  return positions;
}

/** Whether the pose may have changed since `watch` last saw it. */
export function hasNewPose(mesh: Mesh, watch: Watch): boolean {
  // There is no telling what a subclass's vertices depend on.
  if (!readsAs(isSkinned(mesh) ? SkinnedMesh.prototype : Mesh.prototype, mesh)) return true;

  const seeMatrix = (matrix: Matrix4): void => matrix.elements.forEach((it) => watch.see(it));
  const seeAttribute = (attribute: Attribute): void => {
    watch.see(attribute);
    watch.see(versionOf(attribute));
  };
  const { attributes, morphAttributes, morphTargetsRelative } = mesh.geometry;
  watch.see(morphTargetsRelative);
  morphAttributes.position?.forEach(seeAttribute);
  mesh.morphTargetInfluences?.forEach((it) => watch.see(it));
  if (isSkinned(mesh)) {
    const { bones, boneInverses } = mesh.skeleton;
    [attributes.skinIndex, attributes.skinWeight].forEach(seeAttribute);
    [mesh.bindMatrix, mesh.bindMatrixInverse, ...boneInverses].forEach(seeMatrix);
    bones.forEach((it) => seeMatrix(it.matrixWorld));
  }
  return watch.settle();
}
