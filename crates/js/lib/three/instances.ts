/** Where a mesh is drawn: once, or once for each instance. */

import { type BatchedMesh, Matrix4, type Mesh } from "three";

import type { Range } from "./groups.js";
import { isBatched, isInstanced } from "./kinds.js";

/** `matrixWorld` is lent for the call. Instances that draw the same triangles share a `drawRange`. */
type Visit = (index: number, matrixWorld: Matrix4, drawRange: Range, isShown: boolean) => void;

const matrix = new Matrix4();

export function forEachInstance(mesh: Mesh, visit: Visit): void {
  if (isBatched(mesh)) {
    forEachOfBatch(mesh, visit);
  } else if (isInstanced(mesh)) {
    for (let index = 0; index < Math.min(mesh.count, mesh.instanceMatrix.count); index++) {
      mesh.getMatrixAt(index, matrix);
      visit(index, matrix.premultiply(mesh.matrixWorld), mesh.geometry.drawRange, true);
    }
  } else {
    visit(0, mesh.matrixWorld, mesh.geometry.drawRange, true);
  }
}

function forEachOfBatch(batch: BatchedMesh, visit: Visit): void {
  const ranges: Range[] = [];
  for (
    let index = 0, left = batch.instanceCount;
    left > 0 && index < batch.maxInstanceCount;
    index++
  ) {
    const geometryId = geometryIdAt(batch, index);
    if (geometryId < 0) continue;
    left--;
    ranges[geometryId] ??= batch.getGeometryRangeAt(geometryId) as Range;
    batch.getMatrixAt(index, matrix).premultiply(batch.matrixWorld);
    visit(index, matrix, ranges[geometryId], batch.getVisibleAt(index));
  }
}

/** −1 for a deleted instance, which a batch tells of only by throwing. */
function geometryIdAt(batch: BatchedMesh, index: number): number {
  try {
    return batch.getGeometryIdAt(index);
  } catch {
    return -1;
  }
}
